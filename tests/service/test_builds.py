import re
import shutil
import sys
from pathlib import Path

import pytest

from lab.errors import LabError
from lab.service.catalog import builds, corpora
from lab.service.catalog.builds import BuildRequest
from lab.service.catalog.corpora import CorpusRequest
from lab.service.jobs import lists
from lab.service.measure import fleet
from lab.service.nightly import bisections, schedules
from lab.service.ops import startup
from lab.service.results import history
from lab.service.triage import alerts
from lab.store.database import engine
from lab.subjects.protocol.pairs import Stopwatch
from lab.web.app import create_app
from tests.java import compile_java
from tests.jdks import jdk25
from tests.needs import require
from tests.scripted.fixtures import ScriptedLab, only_sqlite

EXAMPLE = Path(__file__).parents[2] / "examples/gcc_sizes.py"
RESOURCES = Path(__file__).parents[2] / "lab/corpora/programs/Resources.java"
C_SOURCE = "int sum(int *v, int n) { int s = 0; for (int i = 0; i < n; i++) s += v[i]; return s; }\n"
SUMS = """public class Sums {
    static void add(byte[] to, byte[] from) { for (int i = 0; i < to.length; i++) to[i] += from[i]; }
    public static void main(String[] none) {
        byte[] to = new byte[4096], from = new byte[4096];
        for (int i = 0; i < 20000; i++) add(to, from);
    }
}"""


@pytest.fixture
def gcc(scripted_lab, tmp_path):
    """The path of a registered copy of the example."""
    compiler = require(shutil.which("nm") and shutil.which("gcc"), "needs gcc")
    script = Path(shutil.copy(EXAMPLE, tmp_path))
    (folder := tmp_path / "sources/deep").mkdir(parents=True)
    (folder / "sum.c").write_text(C_SOURCE + "int one(void) { return 1; }\n")
    scripted_lab.call(corpora.add, CorpusRequest("c", [folder.parent], files=True))
    command = [sys.executable, str(script), compiler]
    scripted_lab.call(builds.register, BuildRequest(subject="gcc", name="system", command=command))
    return script


def test_a_stranger_s_compiler_is_judged_by_its_own_metrics(scripted_lab, gcc):
    report = scripted_lab.compare(subject="gcc", corpora=["c"], flags=["-O3"], base_flags=["-Os"])
    assert (report.verdict, report.patch) == ("regression", "gcc/system -O3")
    assert {name: each.unit for name, each in report.metrics.items()} == {
        "function_size": "bytes",
        "file_size": "bytes",
    }
    assert "sum in deep/sum.c" in [each.case for each in report.changes if each.verdict == "regression"]
    assert len(scripted_lab.call(alerts.unresolved)) == 1


@only_sqlite
def test_a_filter_chooses_among_parts(scripted_lab, gcc):
    sides = {"subject": "gcc", "corpora": ["c"], "flags": ["-O3"], "base_flags": ["-Os"]}
    assert scripted_lab.compare(method="one", **sides).cases.compared == 1
    assert scripted_lab.compare(method="deep/*", **sides).cases.compared == 3
    assert scripted_lab.compare(method="nothing", **sides).verdict == "error"


@only_sqlite
def test_a_job_waits_for_a_worker_that_has_its_build_and_says_so(scripted_lab, gcc):
    request = {"subject": "gcc", "corpora": ["c"], "flags": ["-O2"]}
    job = scripted_lab.submit(**request)
    away = gcc.rename(gcc.with_name("away"))
    scripted_lab.call(fleet.heartbeat, "lacking", 1)
    assert scripted_lab.work() == 0
    assert scripted_lab.report(job).progress.activity == "Waiting, since no worker that is up has gcc/system"
    with pytest.raises(LabError, match="No worker has gcc/system"):
        scripted_lab.submit(**request)

    gcc.write_text("# Made again.")
    scripted_lab.call(fleet.heartbeat, "lacking", 1)
    assert scripted_lab.report(job).progress.activity.endswith("gcc/system as it was when submitted")

    away.rename(gcc)
    scripted_lab.call(fleet.heartbeat, "having", 1)
    gcc.rename(away)
    second = scripted_lab.submit(**request)  # From a machine that lacks it.
    away.rename(gcc)
    scripted_lab.work()
    assert scripted_lab.report(job).status == scripted_lab.report(second).status == "done"


@only_sqlite
def test_a_build_made_again_in_place_is_a_new_patch_each_night(scripted_lab, gcc):
    request = schedules.ScheduleRequest(name="gcc", subject="gcc", corpora=["c"], flags=["-Os"])
    schedule = scripted_lab.call(schedules.save, request)

    def night():
        job = scripted_lab.call(schedules.run_now, schedule.id)
        scripted_lab.work()
        return scripted_lab.report(job.id).verdict

    assert [night(), night()] == ["inconclusive", "unchanged"]
    gcc.write_text(gcc.read_text().replace("*flags,", '*flags, "-O0",'))
    assert night() == "regression"
    assert not scripted_lab.call(lambda session: bisections.is_possible(lists.recent(session).items[0]))
    first, _, last = (point.totals["file_size"] for point in scripted_lab.call(history.series, "gcc", "c"))
    assert first < last


@only_sqlite
def test_what_cannot_be_registered_or_measured_is_refused(scripted_lab, gcc, tmp_path):
    for request, cause in [
        ({"subject": "jit", "command": ["/bin/true"]}, "built-in"),
        ({"subject": "cc", "command": ["cc"]}, "absolute path"),
        ({"subject": "cc"}, "is a command"),
        ({"subject": "hotspot", "folder": str(tmp_path)}, "no bin/java"),
    ]:
        with pytest.raises(LabError, match=cause):
            scripted_lab.call(builds.register, BuildRequest(name="b", **request))
    for request, cause in [
        ({"subject": "clang"}, "no subject 'clang'. This lab has: jit, gcc"),
        ({"subject": "gcc", "rev": "14"}, "no build '14'. It has: system"),
        ({"subject": "gcc"}, "nothing to be compared with"),
        ({"subject": "gcc", "diff": "--- a"}, "Only the built-in JIT and compilers from git take a diff"),
        ({"corpora": ["c"]}, "jit needs classes"),
    ]:
        with pytest.raises(LabError, match=cause):
            scripted_lab.submit(**request)


@only_sqlite
def test_smaller_code_that_is_slower_on_hotspot_is_a_regression(lab_environment, monkeypatch):
    lab, flags = ScriptedLab(), ["-XX:-UseSuperWord", "-XX:LoopUnrollLimit=0"]
    startup.prepare()
    lab.call(corpora.add, CorpusRequest("sums", [compile_java(SUMS)], mains=["Sums"]))
    lab.call(builds.register, BuildRequest(subject="hotspot", name="25", folder=str(jdk25().home)))
    untimed = lab.compare(subject="hotspot", corpora=["sums"], flags=flags)
    assert untimed.headline.endswith("The code is smaller, and its speed was not judged.")
    really = Stopwatch.time_pair

    def time_pair(stopwatch, cases, *rest):
        """The JVMs are timed once. The verdict is of made-up times; `make bench` has real ones."""
        if not timed:
            timed.extend(really(stopwatch, cases, *rest)["Sums"]["run_time"])
        return {"Sums": {"run_time": (1, 1.2)}}

    timed = []
    monkeypatch.setattr(Stopwatch, "time_pair", time_pair)
    monkeypatch.setenv("LAB_TIMING_SECONDS", "3000")
    slower = lab.compare(subject="hotspot", corpora=["sums"], flags=flags)
    assert slower.headline.startswith("Regression: run time +20.0%")
    assert len(timed) == 2
    engine().dispose()


@only_sqlite
def test_the_lab_finds_what_pruning_handlers_gave_hotspot_and_is_quiet_otherwise(lab_environment):
    lab, home = ScriptedLab(), str(jdk25().home)
    startup.prepare()
    classes = compile_java(RESOURCES.read_text())
    lab.call(corpora.add, CorpusRequest("resources", [classes], mains=["programs.Resources"]))
    for name in ("twin", "25"):
        lab.call(builds.register, BuildRequest(subject="hotspot", name=name, folder=home))
    sides = {"subject": "hotspot", "corpora": ["resources"], "rev": "25"}

    assert lab.compare(base="twin", **sides).verdict == "unchanged"
    assert not lab.call(alerts.unresolved)

    report = lab.compare(flags=["-XX:-ProfileExceptionHandlers"], **sides)
    assert report.verdict == "regression"
    its_losses = {
        each.metric
        for each in report.changes
        if (each.case, each.verdict) == ("programs/Resources.use(I)I in programs/Resources", "regression")
    }
    assert its_losses == {"code_size", "handlers_pruned", "allocations_eliminated"}

    page, case = create_app().test_client(), {"name": "programs/Resources.use(I)I in programs/Resources"}
    page.get(f"/jobs/{report.job}/case", query_string=case)
    lab.work()
    shown = page.get(f"/jobs/{report.job}/case", query_string=case).text
    assert re.search(r'class="removed" *>does not allocate programs.Resources\$Resource', shown)
    assert re.search(r'class="added" *>\w+ +call +ADDRESS<span[^>]*> ; runtime_call .*new_instance', shown)

    assert "Unrecognized VM option 'Nonsense'" in lab.compare(flags=["-XX:+Nonsense"], **sides).error
    engine().dispose()

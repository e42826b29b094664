"""A compiler whose own work, and that of its programs, can be turned up."""

import pytest

from lab.analysis.experiment import Findings
from lab.service.catalog import corpora, repositories
from lab.service.triage import alerts
from lab.subjects.protocol import counting
from lab.subjects.sandbox import counters
from lab.web.app import create_app
from tests.from_git.conftest import CONFIG, register
from tests.needs import require
from tests.scripted.fixtures import only_sqlite

pytestmark = only_sqlite

# Its "object file" is a copy of one that the build made.
DRIVER = r"""
#include <stdio.h>
#include <unistd.h>
__attribute__((noinline)) void scan(void) { for (volatile int i = 0; i < 2000000; i++); }
__attribute__((noinline)) void allocate(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(int count, char **words) {
    scan(), allocate();
    if (!vfork()) execl("/bin/cp", "cp", words[1], words[2], NULL);
    wait(0);
}
"""
# It spins until it has used the CPU time asked for, so its time is the same however busy the machine is.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int count, char **words) {
    long turns = count > 1 ? atol(words[1]) : 0;
    for (volatile long i = 0; i < 1 * turns; i = clock());
    puts("done");
    return 0;
}
"""


@pytest.fixture
def driver(scripted_lab, tiny, tmp_path, monkeypatch):
    (tiny.root / "driver.c").write_text(DRIVER)
    (tiny.root / "program.c").write_text(PROGRAM)
    tiny.commit("Write a driver")
    config = CONFIG.replace("./make.sh", "gcc -w driver.c -o cc && gcc -c program.c")
    register(
        scripted_lab,
        tiny.root,
        config.replace("{flags} {source} {output}", "{build}/program.o {output} {source}"),
    )
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")

    def compare(old, new, file, **files):
        (folder := tmp_path / "one").mkdir(exist_ok=True)
        for name, text in {"tiny": "", **files}.items():
            (folder / f"a.{name}").write_text(text)
        scripted_lab.call(corpora.add, corpora.CorpusRequest("one", [folder], files=True))
        return scripted_lab.compare(subject="tiny", corpora=["one"], diff=tiny.diff(old, new, file))

    return compare


def test_a_compiler_is_counted_once_and_the_function_that_grew_is_named(driver, monkeypatch):
    require(counters.version("valgrind"), "needs valgrind")
    monkeypatch.setenv("LAB_COUNTER", "valgrind")
    counted, count = [], counting.count
    monkeypatch.setattr(counting, "count", lambda *given: counted.append(given) or count(*given))

    neutral = driver("#include <stdio.h>", "#include <stdio.h> // A remark.", "driver.c")
    assert (neutral.verdict, neutral.metrics["compile_time"].verdict) == ("unchanged", "unchanged")
    slower = driver("i < 1000000", "i < 1075000", "driver.c")
    timing = slower.metrics["compile_time"].timing
    assert (slower.verdict, timing.pairs, len(counted)) == ("regression", 0, 3)
    assert 0.02 < timing.change < 0.025
    assert slower.headline.endswith("(in instructions). The added work is in cc (100%): allocate (100%).")
    assert "instructions counted by valgrind" in create_app().test_client().get(f"/jobs/{slower.job}").text


@pytest.fixture
def quick_to_compile(monkeypatch):
    """Leaves `compile_time` unjudged."""
    monkeypatch.setattr("lab.service.measure.stages.timing.Timing.judge", lambda *_: Findings([], []))


@pytest.mark.usefixtures("quick_to_compile")
@pytest.mark.slow
def test_a_program_is_timed_if_its_code_differs_and_it_runs_long_enough(driver):
    same = driver("#include <stdio.h>", "#include <stdio.h> // A remark.", "program.c", expected="done")
    assert (same.metrics["run_time"].verdict, same.metrics["run_time"].timing, same.gaps) == (
        "unchanged",
        None,
        [],
    )
    short = driver("i < 1 *", "i < 8 *", "program.c", expected="done")
    assert short.metrics["run_time"].verdict == "inconclusive"
    assert [gap.text for gap in short.gaps] == ["Too short to judge: run time in 1 case, namely a."]
    assert short.headline.endswith("Too short to judge: run time in 1 case.")
    slower = driver("i < 1 *", "i < 2 *", "program.c", expected="done", args="25000\n")
    assert (slower.metrics["run_time"].verdict, slower.gaps) == ("regression", [])


def test_output_that_varies_under_the_baseline_blames_no_patch_but_another_ending_does(
    scripted_lab, tiny, driver, monkeypatch
):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "0")
    tiny.edit('puts("done")', 'unsigned x; getentropy(&x, 4); printf("%u", x)', "program.c")
    tiny.commit("Print a random number")
    register(scripted_lab, tiny.root, registered(scripted_lab) + 'programs = ["*"]')
    for old, new in (
        ("long i = 0", "long i = 1"),
        ("#include <stdio.h>", "#include <stdio.h> // The same code."),
    ):
        report = driver(old, new, "program.c")
        assert (report.cases.failed, [gap.kind for gap in report.gaps]) == (0, ["varying"])
        assert "The output of 1 program varies under the baseline" in report.headline
        assert scripted_lab.call(alerts.unresolved) == []
    assert driver("return 0", "return 1", "program.c").cases.failed == 1


def registered(lab):
    return lab.call(repositories.every)[0].config

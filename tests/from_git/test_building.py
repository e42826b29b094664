import os
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lab.errors import LabError
from lab.service.catalog import builds, repositories
from lab.service.measure import fleet, leases, made_builds
from lab.service.ops import retention
from lab.service.ops.worker import work_once
from lab.store.columns import utcnow
from lab.store.models import MadeBuild, Shard
from lab.subjects import building
from lab.subjects.sandbox.confinement import Isolation, isolation
from lab.web.app import create_app
from tests.from_git.conftest import CONFIG, Tiny, register
from tests.scripted.fixtures import COMPILER, only_postgresql, only_sqlite
from tests.servers import wait_until

TINY = {"subject": "tiny", "corpora": ["sums"]}


@pytest.fixture
def builds_made(monkeypatch):
    made, make = [], building.make
    monkeypatch.setattr(building, "make", lambda tree, *rest: (made.append(tree), make(tree, *rest))[1])
    return made


def test_a_commit_is_built_once_and_each_function_is_compared(scripted_lab, tiny, builds_made):
    tiny.write("Pad", more=100)
    jobs = [scripted_lab.submit(**TINY), scripted_lab.submit(**TINY, flags=["-Ofat"])]
    with ThreadPoolExecutor(3) as workers:
        while not all(scripted_lab.report(job).ended for job in jobs):
            list(workers.map(lambda _: scripted_lab.work(), range(3)))
    grown, flagged = map(scripted_lab.report, jobs)
    assert (grown.verdict, flagged.verdict, len(builds_made)) == ("regression", "unchanged", 2)
    assert grown.notices == ["The baseline is the first parent, since the commit is on develop."]
    assert {it.case for it in grown.changes if it.metric == "code_size"} == {
        "one in deep/a.tiny",
        "answer in deep/a.tiny",
        "one in b.tiny",
    }
    assert {"compile_time", "run_time"} <= grown.metrics.keys()


def test_while_one_worker_builds_no_other_takes_the_same_build(scripted_lab, tiny):
    scripted_lab.submit(**TINY, flags=["-Ofat"])
    offers = fleet.offered_here()
    assert [bool(scripted_lab.call(leases.claim, name, offers)) for name in ("one", "other")] == [True, False]


@only_sqlite
def test_a_miscompile_and_a_file_that_stops_compiling_are_failures(scripted_lab, tiny):
    wrong = scripted_lab.compare(**TINY, diff=tiny.diff('return " $2 ";', 'return 1 + " $2 ";'))
    assert (wrong.changes[0].case, wrong.changes[0].status) == ("deep/a", "wrong")
    assert wrong.changes[0].reason == r"line 1 of its output is '43\n', not '42\n'"
    broken = scripted_lab.compare(**TINY, diff=tiny.diff("NF != 2", "NR == 2"))
    assert (broken.cases.failed, "line 2 is no function" in broken.changes[0].reason) == (2, True)


@only_sqlite
def test_a_side_that_does_not_build_is_named_with_the_build_s_own_words(scripted_lab, tiny):
    diff = tiny.diff("chmod +x", "echo 'cc.in:3: no such word' >&2; exit 3; chmod +x", "make.sh")
    report = scripted_lab.compare(**TINY, diff=diff)
    assert (report.verdict, report.headline) == ("error", "The patch does not build.")
    assert report.error == "The build exited with code 3.\nMaking cc\ncc.in:3: no such word"
    tiny.edit("chmod +x", "false; chmod +x", "make.sh")
    tiny.commit("Break the build")
    assert scripted_lab.compare(**TINY, rev="HEAD~1", base="HEAD").headline == "The baseline does not build."


@only_sqlite
@pytest.mark.parametrize(
    ("limit", "command", "message"),
    [
        ("build_seconds = 1", "sleep 60", "more than its 1 build_seconds"),
        ("disk_megabytes = 2", "head -c 5000000 /dev/zero > big; sleep 60", "more than its 2 disk_megabytes"),
        ("build_megabytes = 200", f"{sys.executable} -c 'bytearray(2**29)'", "MemoryError"),
    ],
)
def test_a_build_has_limits_and_one_that_was_cut_off_is_not_kept(scripted_lab, tiny, limit, command, message):
    register(scripted_lab, tiny.root, f"{CONFIG}{limit}\n".replace("./make.sh", f"./make.sh; {command}"))
    assert message in scripted_lab.compare(**TINY, flags=["-Ofat"]).error
    assert not scripted_lab.call(lambda session: session.scalars(select(MadeBuild)).all())
    assert not [*building.tree_of("any").parents[1].glob("*.build/tree")]


@only_sqlite
def test_a_build_script_reaches_neither_the_network_nor_the_lab_s_files(scripted_lab, tiny, tmp_path):
    if isolation() is Isolation.NONE:
        pytest.skip("this host has no sandbox")
    (secret := tmp_path / "secret").write_text("the password")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}); print('connected')"
        script = f'{sys.executable} -c "{connect}" 2>&- || true; cat {secret}; chmod +x'
        error = scripted_lab.compare(**TINY, diff=tiny.diff("chmod +x", script, "make.sh")).error
    assert (str(secret) in error, "the password" in error, "connected" in error) == (True, False, False)


@only_sqlite
def test_the_log_streams_to_the_job_s_page(scripted_lab, tiny):
    job = scripted_lab.submit(**TINY, diff=tiny.diff("chmod +x", "sleep 600; chmod +x", "make.sh"))
    browser = create_app().test_client()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(work_once, "test")
        try:
            wait_until(lambda: "Making cc" in browser.get(f"/jobs/{job}").text, "the log")
            scripted_lab.call(fleet.heartbeat, "test", 1)
            assert scripted_lab.report(job).progress.activity == "Building"
        finally:
            scripted_lab.call(lambda session: session.query(Shard).delete())


@only_postgresql
def test_another_worker_needs_neither_the_repository_nor_a_build_of_its_own(
    scripted_lab, tiny, builds_made, tmp_path, monkeypatch
):
    job = scripted_lab.submit(**TINY, flags=["-Ofat"])
    shutil.rmtree(tiny.root)
    assert work_once("first")
    shutil.rmtree(tmp_path / "home")
    monkeypatch.setenv("LAB_HOME", str(tmp_path / "elsewhere"))
    scripted_lab.work()
    assert (scripted_lab.report(job).verdict, len(builds_made)) == ("regression", 1)


@only_sqlite
def test_builds_are_evicted_by_age_and_size_and_made_again_for_a_case_s_page(scripted_lab, tiny, monkeypatch):
    def stored():
        retention.tidy()
        return scripted_lab.call(lambda session: session.query(MadeBuild).count())

    def change(**values):
        scripted_lab.call(lambda session: session.execute(update(MadeBuild).values(values)))

    tiny.write("Pad", more=1)
    scripted_lab.compare(**TINY)
    assert stored() == 2
    monkeypatch.setenv("LAB_BUILD_MEGABYTES", "3")
    change(size=2 * 2**20)
    assert stored() == 1
    change(used_at=utcnow() - made_builds.UNUSED - timedelta(days=1))
    assert stored() == 0

    for folder in building.tree_of("any").parents[1].glob("*.build"):
        (folder / "complete").unlink()  # As if its unpacking had been cut off.
        (folder / "tree/cc").write_text("")
    browser, page = create_app().test_client(), "/jobs/1/case?name=answer in deep/a.tiny"
    browser.get(page)
    assert scripted_lab.work() == 2
    assert "0 lines removed, 1 added" in browser.get(page).text
    assert "not deterministic" not in browser.get(page).text


def test_a_worker_s_own_copies_are_evicted_by_size(lab_environment, monkeypatch):
    monkeypatch.setenv("LAB_BUILD_MEGABYTES", "1")
    trees = [building.tree_of(name) for name in ("oldest", "older", "in use")]
    for hours, tree in zip((5, 3, 0), trees, strict=True):
        tree.mkdir(parents=True)
        tree.with_name("complete").write_text(str(400_000))
        os.utime(tree.parent, (then := time.time() - 3600 * hours, then))
    building._evict(trees[0].parents[1])
    assert [tree.exists() for tree in trees] == [False, True, True]


@only_sqlite
def test_another_toolchain_or_configuration_builds_and_measures_again(
    scripted_lab, tiny, tmp_path, builds_made
):
    (tool := tmp_path / "tool").write_text("one")
    counts = []
    for config, content in (
        ("", "one"),
        ("", "one"),
        (f'tools = ["{tool}"]', "one"),
        (f'tools = ["{tool}"]', "two"),
    ):
        tool.write_text(content)
        register(scripted_lab, tiny.root, CONFIG + config)
        scripted_lab.compare(**TINY, base="HEAD", method="b.tiny")
        counts.append(len(builds_made))
    assert counts == [1, 1, 2, 3]


@only_sqlite
@pytest.mark.parametrize("as_url", [False, True])
def test_a_submodule_is_part_of_the_source_and_takes_a_diff(scripted_lab, tiny, tmp_path, as_url):
    (padding := Tiny(tmp_path / "common")).root.mkdir()
    padding.git("init", "--quiet")
    (padding.root / "base.txt").write_text("100\n")
    padding.commit("Share the padding")
    tiny.git("rm", "--quiet", "-r", "padding")
    tiny.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../common", "padding")
    tiny.commit("Take it from a submodule")
    register(scripted_lab, f"file://{tiny.root}" if as_url else tiny.root)
    assert scripted_lab.compare(**TINY).headline.startswith("No exact difference")
    diff = "--- a/padding/base.txt\n+++ b/padding/base.txt\n@@ -1 +1 @@\n-100\n+300\n"
    assert scripted_lab.compare(**TINY, diff=diff).verdict == "regression"


@only_sqlite
def test_a_command_that_speaks_the_protocol_is_asked_for_what_its_hello_offers(scripted_lab, tiny):
    shutil.copytree(COMPILER, tiny.root / "scripted", ignore=shutil.ignore_patterns("__pycache__"))
    tiny.commit("Say nothing")
    tiny.edit('["call"]', '["profile", "explain"]', "scripted/tuning.py")
    tiny.commit("Offer more")
    command = f"command = '{sys.executable} -m scripted.subject'\nenvironment.PYTHONPATH = '{{build}}'"
    register(scripted_lab, tiny.root, command)
    report = scripted_lab.compare(subject="tiny")
    assert "Only the patch reports pruning rate" in report.headline, "it alone has profiled the program"
    create_app().test_client().get("/jobs/1/case?name=p/Util.small()V")
    assert scripted_lab.work() == 1


@only_sqlite
def test_a_jdk_that_the_build_makes_is_measured_as_hotspot(scripted_lab, tiny):
    (tiny.root / "java").write_text('#!/bin/sh\necho "Unrecognized VM option" >&2\nexit 1\n')
    tiny.commit("Write a JVM")
    build = "install -D java out/linux/jdk/bin/java"
    for folder, error in (
        ("out/*/jdk", "java does not start: Unrecognized"),
        ("{build}/jdk", "made no jdk/bin/java"),
    ):
        register(scripted_lab, tiny.root, f'build = "{build}"\njdk = "{folder}"\nkeep = ["out"]')
        assert error in scripted_lab.compare(subject="tiny", flags=["-Xint"]).error


@only_sqlite
def test_each_mistake_gets_one_message_that_names_it(scripted_lab, tiny, tmp_path):
    for old, new, message in [
        ("build =", "biuld =", "unknown key 'biuld'. Did you mean build"),
        ('["*.tiny"]', '"*.tiny"', "key sources is wrong: Input should be a valid list"),
        ('sources = ["*.tiny"]', "", "key compile needs the key sources"),
        ("{source} ", "", "key compile lacks {source}"),
        ("{object}", "{object} {libs}", "key link has {libs}, and may only have"),
        ("link =", "command =", "one of the keys compile, command and jdk. It has compile and command"),
        ("./make.sh", " ", "key build has an empty"),
        ("./make.sh", "sh\xa0make.sh", "key build has a no-break space"),
        ('"./make.sh"', "./make.sh", r"not TOML: .*line 2"),
        ("\nlink", "\ntools = ['opt']\nlink", "key tools needs absolute paths"),
    ]:
        with pytest.raises(LabError, match=message):
            register(scripted_lab, tiny.root, CONFIG.replace(old, new))
    for repository, name, message in [
        (tmp_path / "sums", "other", "is not a git repository"),
        (tiny.root / "padding", "other", "is not a git repository"),
        ("--upload-pack=x", "other", "neither an absolute path nor a URL"),
        (f"file://user:secret@{tmp_path}/none", "other", r"^Cannot fetch (?!.*secret)"),
        (tiny.root, "hotspot", "taken by a subject of another kind"),
    ]:
        with pytest.raises(LabError, match=message):
            register(scripted_lab, repository, name=name)
    with pytest.raises(LabError, match="taken by a subject of another kind"):
        scripted_lab.call(
            builds.register, builds.BuildRequest(subject="tiny", name="1", command=["/bin/true"])
        )
    for request, message in [
        ({"corpora": []}, "programs holds classes, and tiny needs files"),
        ({"rev": "nowhere"}, "Unknown revision 'nowhere': tiny has no such"),
        (
            {"diff": tiny.diff("NF != 2", "NF > 2").replace("NF != 2", "NF < 2")},
            "does not apply: patch failed: cc.in",
        ),
    ]:
        with pytest.raises(LabError, match=message):
            scripted_lab.submit(**TINY | request)
    register(scripted_lab, tiny.root, "\ufeff" + CONFIG.replace("{flags} ", "").replace("\n", "\r\n"))
    with pytest.raises(LabError, match="takes no flags"):
        scripted_lab.submit(**TINY, flags=["-Ofat"])
    scripted_lab.call(repositories.remove, "tiny")
    with pytest.raises(LabError, match="no subject 'tiny'"):
        scripted_lab.submit(**TINY)

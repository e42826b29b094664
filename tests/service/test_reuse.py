"""A stored result is used again only while all that could change it is the same."""

import errno
import os
import sys
import tempfile
from unittest.mock import Mock

import pytest
from sqlalchemy import update

from lab.service.catalog import builds
from lab.service.catalog.builds import BuildRequest
from lab.service.jobs import submission
from lab.service.measure import fleet, runs
from lab.service.triage import alerts
from lab.store.models import Shard, Worker
from lab.subjects.kinds import jit
from lab.subjects.kinds.jdk import HotSpot
from tests.scripted.fixtures import only_sqlite
from tests.service.test_extending import ECHO

pytestmark = only_sqlite
SMALL = {"flags": ["-XX:Rounds=2"], "method": "*.small"}


def is_reused(lab, **request):
    job = lab.submit(**request)
    was_done = lab.report(job).ended
    lab.work()
    assert lab.report(job).status == "done"
    return was_done


def without_waiting(lab):
    while lab.work():
        lab.call(lambda session: session.execute(update(Shard).values(lease_expires_at=None)))


def test_another_version_of_the_scoring_measures_again(scripted_lab, monkeypatch):
    assert [is_reused(scripted_lab, **SMALL) for _ in range(2)] == [False, True]
    monkeypatch.setattr(runs, "scoring_version", lambda: "a later one")
    assert not is_reused(scripted_lab, **SMALL)


def test_a_run_of_workers_that_interpret_is_not_one_of_workers_that_run_native_code(
    scripted_lab, monkeypatch
):
    for machine in ("aarch64", "x86_64"):
        monkeypatch.setattr(jit, "platform", Mock(machine=Mock(return_value=machine)))
        scripted_lab.call(fleet.heartbeat, "only", 1)
        assert [is_reused(scripted_lab, **SMALL) for _ in range(2)] == [False, True]

    job = scripted_lab.submit(flags=["-XX:Rounds=3"])
    jit.platform.machine.return_value = "aarch64"
    scripted_lab.call(lambda session: session.execute(update(Worker).values(offers={"jit": jit.INTERPRETED})))
    assert scripted_lab.work() == 0
    assert "kind of processor" in scripted_lab.report(job).progress.waiting_for


def test_a_worker_without_popcnt_offers_only_to_interpret(scripted_lab, monkeypatch):
    monkeypatch.setattr(jit.cpu, "has_popcnt", lambda: False)
    assert jit.Jit("jit").offers() == {"jit": jit.INTERPRETED}


def test_any_job_can_be_measured_afresh_and_later_jobs_share_the_new_runs(scripted_lab):
    first = scripted_lab.compare(**SMALL).job
    assert not is_reused(scripted_lab, fresh=True, **SMALL)
    [again] = scripted_lab.call(submission.measure_afresh, first).comparisons
    assert (again.candidate_id, again.base_id) == (5, 6)
    scripted_lab.work()
    [later] = scripted_lab.call(submission.submit, submission.JobRequest(**SMALL)).comparisons
    assert (later.candidate_id, later.base_id, later.verdict) == (5, 6, "unchanged")


def test_a_full_disk_is_tried_again_and_is_never_the_compiler_s_crash(scripted_lab, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    scripted_lab.compare(**SMALL)
    crashing = {"flags": ["-XX:Misbehave=exit,p/Util.small()V"], "method": "*.small"}
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", full)
        job = scripted_lab.submit(**crashing)
        without_waiting(scripted_lab)
    report = scripted_lab.report(job)
    assert (report.verdict, report.cases.failed, scripted_lab.call(alerts.unresolved)) == ("error", 0, [])
    assert "tried 3 times. The last time, its worker's machine failed: No space left" in report.error
    assert scripted_lab.compare(**crashing).cases.failed == 1, "with room on the disk, the crash is its own"


def test_a_subject_that_says_that_the_disk_is_full_gets_no_result_stored(scripted_lab):
    job = scripted_lab.submit(flags=["-XX:Misbehave=disk,p/Util.small()V"], method="p/Util.*")
    without_waiting(scripted_lab)
    assert scripted_lab.report(job).verdict == "error"


@pytest.mark.parametrize("how", ["a folder", "an option", "its hello"])
def test_a_build_is_all_that_it_runs(scripted_lab, tmp_path, how):
    (pass_ := tmp_path / "passes/deep/inline").parent.mkdir(parents=True)
    pass_.write_text("one")
    hello = f'"protocol": 1, "files": ["{pass_}"]' if how == "its hello" else '"protocol": 1'
    (script := tmp_path / "echo.py").write_text(ECHO.replace('"protocol": 1', hello))
    named = {"a folder": [str(tmp_path / "passes")], "an option": [f"--plugin={pass_}"]}.get(how, [])
    command = [sys.executable, str(script), "100", *named]
    scripted_lab.call(builds.register, BuildRequest(subject="echo", name="1", command=command))
    request = {"subject": "echo", "flags": ["-O"]}
    assert [is_reused(scripted_lab, **request) for _ in range(2)] == [False, True]
    pass_.write_text("one")
    assert is_reused(scripted_lab, **request), "made again, with the same content"
    pass_.write_text("two")
    assert not is_reused(scripted_lab, **request)


@pytest.mark.parametrize("changed", ["modules/java.base/java/lang/Object.class", "lib/libzip.so"])
def test_an_exploded_jdk_is_its_classes_and_libraries_too(lab_environment, tmp_path, changed):
    for name in ("bin/java", "release", "lib/server/libjvm.so", changed):
        (path := tmp_path / "jdk" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("one")
    kind = HotSpot("hotspot", [BuildRequest(subject="hotspot", name="dev", folder=str(tmp_path / "jdk"))])
    before = kind.resolve("dev").source_hash
    path.write_text("two")
    assert kind.resolve("dev").source_hash != before

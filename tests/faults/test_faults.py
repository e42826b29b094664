"""Nothing lost, nothing counted twice. The faults are subtests, so that one lab serves them all."""

import os
import re
import signal
import sys
from contextlib import suppress

import pytest
from sqlalchemy import select

from lab.service.measure import fleet
from lab.store.models import ACTIVE, Shard
from tests.faults.faults import FAULTS
from tests.faults.labs import CASES, call, served_lab, team_lab
from tests.processes import children, descendants
from tests.servers import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc")


def undisturbed(lab):
    expected = lab.outcome(lab.submit())
    assert (expected["verdict"][:2], expected["alerts"]) == (("done", "regression"), 1)
    assert [len(cases) for cases in expected["cases"]] == [CASES, CASES]
    return expected


def kill_whoever_takes_the_hanging_shard(lab, job):
    """Each time, the one process of the worker that holds it. Celery replaces that."""

    def is_all_that_is_left():
        shards = call(lambda session: session.scalars(select(Shard).where(Shard.status.in_(ACTIVE))).all())
        return len(shards) == 1 and lab.api.report(job).progress.done > CASES

    def kill_holder():
        for worker in lab.workers:
            for slot in children(worker.process.pid):
                if set(descendants(slot)) & set(worker.compilers()):
                    with suppress(ProcessLookupError):
                        os.kill(slot, signal.SIGKILL)
        return lab.has_ended(job)

    wait_until(is_all_that_is_left, "the other shards to end")
    wait_until(kill_holder, "the job to be given up")


@pytest.mark.slow
def test_a_job_ends_as_if_undisturbed_after_each_fault(tmp_path, subtests):
    with team_lab(tmp_path) as lab:
        expected = undisturbed(lab)

        with subtests.test("a shard that always kills its worker"):
            doomed = lab.submit("-XX:Misbehave=hang,p/Large.m3()V")
            kill_whoever_takes_the_hanging_shard(lab, doomed)
            error = lab.api.report(doomed).error
            assert re.search(r"tried 3 times. The last time, the worker w@\w+ died", error)
            logs = "".join(worker.log for worker in lab.workers)
            assert re.search(rf"job={doomed} run=\d+ shard=\d+ attempt=3: started", logs)
            assert re.search(rf"job={doomed} run=\d+ shard=\d+ attempt=3: the worker w@\w+ died", logs)

        for fault in FAULTS:
            with subtests.test(fault.__name__):
                job = lab.submit()
                with lab.halfway(job) as worker:
                    fault(lab, worker)
                assert lab.outcome(job) == expected

        before = {worker.name: worker.seen_at for worker in call(fleet.live_workers)}
        wait_until(
            lambda: sum(worker.seen_at > before[worker.name] for worker in call(fleet.live_workers)) == 2,
            "a heartbeat from both workers",
        )
        assert [member.name for member in lab.members if member.process.poll() is not None] == []


@pytest.mark.slow
def test_a_job_outlasts_lab_serve_killed_outright(tmp_path):
    with served_lab(tmp_path) as lab:
        expected = undisturbed(lab)
        job = lab.submit()
        with lab.halfway(job) as serve:
            serve.kill()
        assert not lab.has_ended(job)
        serve.start()
        assert lab.outcome(job) == expected

"""A real worker and two real beats, on each database and its broker."""

import os
import signal
import sys
from contextlib import ExitStack

import pytest
from sqlalchemy import select, update

from lab.service.jobs import lists
from lab.service.measure import fleet
from lab.store.columns import utcnow
from lab.store.database import transaction
from lab.store.models import Schedule, Shard, Status
from tests.scripted.fixtures import CASES
from tests.servers import running, wait_until

CELERY = [sys.executable, "-m", "celery", "--app=workers", "--quiet"]
WORKER = [*CELERY, "worker", "--concurrency=2"]


@pytest.mark.slow
def test_a_killed_worker_loses_nothing_and_two_beats_fire_a_schedule_once(scripted_lab, monkeypatch):
    monkeypatch.setenv("LAB_LEASE_SECONDS", "5")
    job = scripted_lab.submit(flags=["-XX:Misbehave=dawdle,p/Util.large()V"])
    with transaction() as session:
        session.execute(update(Schedule).values(due_at=utcnow()))
    halfway = (
        select(Shard.id)
        .filter_by(run_id=1, stage="measure", status=Status.RUNNING)
        .where(Shard.cases_done > 1)
    )

    with ExitStack() as lab:
        with running([*WORKER, "--hostname=first"], start_new_session=True) as first:
            wait_until(
                lambda: scripted_lab.call(lambda session: session.scalar(halfway)), "progress", pause=0.2
            )
            os.killpg(first.pid, signal.SIGKILL)
        for command in ([*WORKER, "--hostname=second"], [*CELERY, "beat"], [*CELERY, "beat"]):
            lab.enter_context(running(command))
        wait_until(lambda: scripted_lab.call(lists.recent, history="nightly").total, "the nightly", pause=0.5)
        wait_until(
            lambda: not scripted_lab.call(lists.recent, active=True).total, "both jobs to end", pause=0.5
        )

    assert scripted_lab.report(job).headline == f"No exact difference in {CASES} cases."
    assert [each.status for each in scripted_lab.call(lists.recent).items] == ["done", "done"]
    assert scripted_lab.call(fleet.last_beat)
    assert "celery@second" not in [worker.name for worker in scripted_lab.call(fleet.live_workers)]

from itertools import product

import pytest

from lab.analysis.verdicts import Verdict
from lab.errors import LabError
from lab.service.jobs.lifecycle import Event, Outcome, move
from lab.store.models import Job, Status

ALLOWED = {
    "queued": "START PROCEED FINISH FAIL CANCEL",
    "running": "PROCEED FINISH FAIL CANCEL",
    "done": "",
    "failed": "RETRY",
    "cancelled": "RETRY",
}


@pytest.mark.parametrize(("status", "event"), [*product(Status, Event)])
def test_a_job_that_has_ended_opens_again_only_to_be_retried(status, event):
    job = Job(id=1, status=status)
    if event.name in ALLOWED[status].split():
        move(job, event)
        assert (job.finished_at is None) == (job.status in ("queued", "running"))
    else:
        with pytest.raises(LabError, match="Job 1 "):
            move(job, event)
        assert job.status is status


@pytest.mark.parametrize("verdict", Verdict)
def test_only_a_regression_is_known_before_the_end(verdict):
    job = Job(status=Status.RUNNING)
    move(job, Event.PROCEED, Outcome(verdict, "So far"))
    assert job.verdict == (verdict if verdict == "regression" else None)
    move(job, Event.FINISH, Outcome(verdict, "In the end"))
    assert job.verdict is verdict

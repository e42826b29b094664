"""The states of a job. `move` is the only code that sets a job's status, stage or verdict."""

from enum import Enum, auto
from typing import NamedTuple

from lab.analysis.summary import Summary
from lab.analysis.verdicts import Verdict
from lab.errors import LabError
from lab.store.columns import utcnow
from lab.store.models import ACTIVE, Job, Status
from lab.wording import headlines
from lab.wording.checks import coverage

COMPARE = "compare"  # The stage of a job whose runs have ended, until one of its own has begun.


class Event(Enum):
    START = auto()  # A worker has begun on one of its runs.
    PROCEED = auto()  # Its runs have been compared, and a further stage has work.
    FINISH = auto()
    FAIL = auto()
    CANCEL = auto()
    RETRY = auto()


class Transition(NamedTuple):
    sources: tuple[Status, ...]
    target: Status
    refusal: str = "has already ended."


TRANSITIONS = {
    Event.START: Transition((Status.QUEUED,), Status.RUNNING, "has already started."),
    Event.PROCEED: Transition(ACTIVE, Status.RUNNING),
    Event.FINISH: Transition(ACTIVE, Status.DONE),
    Event.FAIL: Transition(ACTIVE, Status.FAILED),
    Event.CANCEL: Transition(ACTIVE, Status.CANCELLED),
    Event.RETRY: Transition(
        (Status.FAILED, Status.CANCELLED),
        Status.QUEUED,
        "is {status}. Only a failed or cancelled job can be retried.",
    ),
}


class Outcome(NamedTuple):
    """What a job has found so far."""

    verdict: Verdict | None = None
    headline: str | None = None
    error: str | None = None
    stage: str | None = None
    checked: str | None = None

    @classmethod
    def of(cls, summary: Summary, stage: str) -> "Outcome":
        checked = coverage(summary.checks) if summary.checks else None
        return cls(summary.verdict, headlines.headline(summary), stage=stage, checked=checked)


def move(job: Job, event: Event, outcome: Outcome = Outcome()) -> None:  # noqa: B008
    """For a job that is locked. Raises LabError if the event cannot happen to it."""
    sources, target, refusal = TRANSITIONS[event]
    if job.status not in sources:
        raise LabError(f"Job {job.id} {refusal.format(status=job.status)}")
    job.status, job.finished_at = target, None if target in ACTIVE else utcnow()
    job.verdict, job.headline, job.error, job.stage, job.checked = outcome
    # A later stage can add a regression, but undo none. So only that verdict is known before the end.
    if target in ACTIVE and outcome.verdict is not Verdict.REGRESSION:
        job.verdict = None

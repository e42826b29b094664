"""What the lab does by itself once a job has ended: look for a trend, bisect, and fill a history."""

import logging
from collections.abc import Callable

from sqlalchemy import Select, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service.nightly import backfills, bisections, trends
from lab.service.triage import alerts
from lab.store.database import lock, transaction
from lab.store.models import ACTIVE, Job, JobKind, Status

_ENDED = Status.DONE, Status.FAILED

log = logging.getLogger(__name__)


def follow_up() -> None:
    """Safe to call at any time, and from many processes at once."""
    ended = Job.kind == JobKind.NIGHT, Job.schedule_id.is_not(None), Job.status.in_(_ENDED)
    _for_each(select(Job.id).where(*ended, ~Job.followed_up).order_by(Job.id), _begin, _give_up)
    _for_each(bisections.UNFINISHED, bisections.advance, bisections.give_up)
    _for_each(backfills.UNFINISHED, backfills.advance, backfills.give_up)


def is_unexamined(job: Job) -> bool:
    """Whether it is a night that has ended, and may yet be bisected."""
    return (
        job.kind is JobKind.NIGHT and bool(job.schedule_id) and job.status in _ENDED and not job.followed_up
    )


def _for_each(
    query: Select[int], action: Callable[[int], None], give_up: Callable[[Session, int, str], None]
) -> None:
    """Each fails alone. What another moment or another worker may cure is tried again."""
    with transaction() as session:
        due = session.scalars(query).all()
    for record_id in due:
        try:
            action(record_id)
        except (LabError, OperationalError) as error:
            log.warning("Some work is left for later, or for a worker that has the commits. %s", error)
        except Exception as error:
            log.exception("A night cannot be followed up")
            with transaction() as session:
                give_up(session, record_id, f"The lab failed to look into this: {error!r}.")


def _begin(job_id: int) -> None:
    with transaction() as session:
        if (night := lock(session, Job, job_id)).followed_up or night.status in ACTIVE:
            return
        night.followed_up = True
        if bisections.is_possible(night) and alerts.for_job(session, night):
            bisections.begin(session, night)
        elif night.status is Status.DONE:
            trends.examine(session, night)


def _give_up(session: Session, job_id: int, notice: str) -> None:
    if not (night := lock(session, Job, job_id)).followed_up:
        night.followed_up, night.notices = True, [*night.notices, notice]

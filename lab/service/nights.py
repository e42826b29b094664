"""What the lab does by itself once a night has ended: look for a trend, and bisect a regression."""

import logging
from collections.abc import Callable

from sqlalchemy import Select, select

from lab.errors import LabError
from lab.service import bisections, trends
from lab.store.database import get, lock, transaction
from lab.store.models import ACTIVE, Bisection, Job, Status

log = logging.getLogger(__name__)


def follow_up() -> None:
    """Safe to call at any time, and from many processes at once. Git's slow work comes before each lock."""
    ended = Job.schedule_id.is_not(None), Job.history.is_not(None), Job.status == Status.DONE
    _for_each(select(Job.id).where(*ended, ~Job.followed_up).order_by(Job.id), _begin)
    _for_each(select(Bisection.id).join(Bisection.step).where(Job.status.not_in(ACTIVE)), _continue)


def _for_each(query: Select[int], action: Callable[[int], None]) -> None:
    with transaction() as session:
        due = session.scalars(query).all()
    for record_id in due:
        try:
            action(record_id)
        except LabError as error:
            log.warning("Bisecting is left for later, or for a worker that has the commits. %s", error)


def _begin(job_id: int) -> None:
    with transaction() as session:
        night = get(session, Job, job_id)
        git = bisections.repository(night) if bisections.is_called_for(session, night) else None
        if lock(session, Job, job_id).followed_up:
            return
        night.followed_up = True
        if git:
            bisections.start(session, night, git)
        else:
            trends.examine(session, night)


def _continue(bisection_id: int) -> None:
    with transaction() as session:
        git = bisections.repository(get(session, Bisection, bisection_id).comparison.job)
        bisection = lock(session, Bisection, bisection_id)
        while bisection.step and bisection.step.status not in ACTIVE:
            bisections.advance(session, bisection, git)

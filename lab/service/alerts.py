"""Regressions that a person should look at: one alert for each patch."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, joinedload

from lab.analysis.verdicts import Verdict
from lab.service import paging
from lab.store.columns import utcnow
from lab.store.database import get, upsert
from lab.store.models import Alert, AlertState, Job, User

UNRESOLVED = (AlertState.OPEN, AlertState.ACKNOWLEDGED)


def review(session: Session, job: Job) -> None:
    """Raise the alert that a job which has just ended calls for, if any."""
    if job.verdict is Verdict.REGRESSION or (job.verdict is Verdict.ERROR and job.schedule_id):
        news = {"job_id": job.id, "headline": job.headline}
        new = upsert(session, Alert).values(patch_id=job.patch_id, **news)
        if job.schedule_id:  # What a nightly finds matters more than someone's trial of the same commit.
            session.execute(new.on_conflict_do_update(index_elements=["patch_id"], set_=news))
        else:
            session.execute(new.on_conflict_do_nothing())
    elif (alert := for_job(session, job)) and alert.job_id == job.id and alert.state in UNRESOLVED:
        set_state(session, alert.id, AlertState.RECOVERED, note="The job passed when it was tried again.")


def raise_unsubmitted(session: Session, headline: str) -> None:
    """For a night that did not even get a job. The same cause again is no news."""
    if not session.scalar(select(Alert.id).where(Alert.headline == headline, Alert.state.in_(UNRESOLVED))):
        session.add(Alert(headline=headline))


def set_state(
    session: Session, alert_id: int, state: AlertState, *, note: str = "", user: User | None = None
) -> Alert:
    alert = get(session, Alert, alert_id)
    alert.state, alert.note, alert.set_at = state, note, utcnow()
    alert.set_by_id = user.id if user else None
    return alert


def for_job(session: Session, job: Job) -> Alert | None:
    """The alert of the job's patch, which an earlier job may have raised."""
    return session.scalar(select(Alert).where(Alert.patch_id == job.patch_id))


def unresolved(session: Session) -> Sequence[Alert]:
    return session.scalars(_newest_first().where(Alert.state.in_(UNRESOLVED))).all()


def recent(
    session: Session, *, state: AlertState | None = None, page: int = 1, size: int = paging.PAGE_SIZE
) -> paging.Page[Alert]:
    query = _newest_first().where(Alert.state == state) if state else _newest_first()
    return paging.of_query(session, query, page, size)


def _newest_first() -> Select[Alert]:
    related = joinedload(Alert.job), joinedload(Alert.patch), joinedload(Alert.set_by)
    return select(Alert).options(*related).order_by(Alert.id.desc())

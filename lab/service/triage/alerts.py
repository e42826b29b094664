"""Regressions that a person should look at: one alert for each patch."""

from collections.abc import Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session, joinedload, selectinload

from lab.analysis.verdicts import Verdict
from lab.errors import Conflict
from lab.service import paging
from lab.service.results import history
from lab.service.triage import findings, recovery
from lab.store.columns import utcnow
from lab.store.database import lock, upsert
from lab.store.models import (
    QUIET,
    Alert,
    AlertEvent,
    AlertState,
    Delivery,
    Job,
    JobKind,
    Schedule,
    Status,
    User,
)

UNRESOLVED = (AlertState.OPEN, AlertState.ACKNOWLEDGED)


def review(session: Session, job: Job) -> None:
    """For a job that was compared, or has failed: close what has recovered, and raise its alert."""
    if job.kind in QUIET or (job.kind is JobKind.TREND and job.verdict is not Verdict.REGRESSION):
        return
    if job.status is not Status.FAILED:
        present = job.comparisons if job.history and not history.is_late(session, job) else []
        ended = {alert for each in present for alert in recovery.end_findings(session, each)}
        for alert in ended | _failed_nights(session, job):
            if alert.state in UNRESOLVED and not findings.is_watched(session, alert):
                set_state(session, alert.id, AlertState.RECOVERED, note=f"Job {job.id} no longer shows it.")
    if job.verdict is Verdict.REGRESSION or (job.verdict is Verdict.ERROR and job.schedule_id):
        _raise(session, job)


def raise_unsubmitted(session: Session, schedule: Schedule, cause: str) -> None:
    """For a night that has no patch to raise it for. The same cause again is no news."""
    headline = f"The schedule {schedule.name} could not run. {cause}"
    if not session.scalar(select(Alert.id).where(Alert.headline == headline, Alert.state.in_(UNRESOLVED))):
        session.add(Alert(headline=headline, schedule_id=schedule.id))


def failures_of(session: Session, schedule: Schedule) -> Sequence[Alert]:
    """The unresolved alerts that say that it could not run, which only a later night of its own answers."""
    failed_night = (Job.schedule_id == schedule.id) & (Job.verdict == Verdict.ERROR)
    its = select(Alert).outerjoin(Alert.job).where((Alert.schedule_id == schedule.id) | failed_night)
    return session.scalars(its.where(Alert.state.in_(UNRESOLVED)).order_by(Alert.id)).all()


def _raise(session: Session, job: Job) -> None:
    new = upsert(session, Alert).values(patch_id=job.patch_id, job_id=job.id, headline=job.headline)
    # Updating the alert that is there also locks it.
    one = new.on_conflict_do_update(index_elements=["patch_id"], set_={"headline": Alert.headline})
    alert = lock(session, Alert, session.scalars(one.returning(Alert.id)).one())
    regressed, had_regressed = job.verdict is Verdict.REGRESSION, bool(findings.current(session, alert))
    if had_regressed and not regressed:
        if job.schedule and alert.job is not job:
            raise_unsubmitted(session, job.schedule, job.headline or "")
        return
    assert alert.job
    if _outranks(alert.job, job):
        return
    news = findings.news(session, alert, job)
    is_back = alert.state is AlertState.RECOVERED or (regressed and alert.state is AlertState.ACCEPTED)
    # The findings stay those of the job that the alert shows, since that is what a person accepts.
    if news or is_back or job.history or alert.job is job or _outranks(job, alert.job):
        findings.record(session, alert, job)
        alert.job, alert.headline = job, job.headline or ""
    note = f"Job {job.id} " + (f"also shows a regression: {', '.join(news)}." if news else "shows it again.")
    if (news or is_back) and alert.state not in UNRESOLVED:
        set_state(session, alert.id, AlertState.OPEN, note=note)
    elif news and had_regressed:
        alert.events.append(AlertEvent(note=note))
    if regressed and not had_regressed:  # Whatever people were told of it, it was not this.
        session.execute(delete(Delivery).where(Delivery.alert_id == alert.id))


def _outranks(job: Job, other: Job) -> bool:
    """A history says more of a patch than someone's trial, and a whole corpus more than some of its cases."""
    if history.of_job(job) or history.of_job(other):
        return not history.of_job(other)
    corpora, others = ({each.candidate.corpus.name for each in it.comparisons} for it in (job, other))
    return job.method is None and other.method is not None and others <= corpora


def _failed_nights(session: Session, job: Job) -> set[Alert]:
    """The alerts that this job answers just by being measured."""
    failed = (Job.status == Status.FAILED) & (Job.id < job.id) & (Job.history == job.history)
    answered = (Job.id == job.id) | failed if job.history else Job.id == job.id
    if job.schedule_id:
        answered |= (Alert.schedule_id == job.schedule_id) & (Alert.created_at < job.created_at)
    if job.verdict is Verdict.REGRESSION:  # Then its own patch's alert is about to be raised.
        answered &= Alert.patch_id.is_distinct_from(job.patch_id)
    return set(
        session.scalars(select(Alert).outerjoin(Alert.job).where(Alert.state.in_(UNRESOLVED), answered))
    )


def set_state(
    session: Session,
    alert_id: int,
    state: AlertState,
    *,
    note: str = "",
    user: User | None = None,
    events_seen: int | None = None,
) -> Alert:
    """With the state that it has, this is only a note. Raises Conflict if its log has news for the user."""
    alert = lock(session, Alert, alert_id)
    unseen = [] if events_seen is None else alert.events[events_seen:]
    if news := [event for event in unseen if event.state or event.user is None]:
        raise Conflict(f"Nothing was saved. Since you opened the page, {_told(news[-1])}")
    if state is alert.state:
        return add_note(session, alert_id, note, user)
    alert.state, alert.note, alert.set_at = state, note, utcnow()
    alert.set_by_id = user.id if user else None
    alert.events.append(AlertEvent(user_id=alert.set_by_id, state=state, note=note, created_at=alert.set_at))
    return alert


def add_note(session: Session, alert_id: int, note: str, user: User | None) -> Alert:
    alert = lock(session, Alert, alert_id)
    if note:
        alert.note = note
        alert.events.append(AlertEvent(user_id=user.id if user else None, note=note))
    return alert


def _told(event: AlertEvent) -> str:
    if event.state is None:
        return f"the lab has added to this alert. {event.note}"
    return f"{event.user.label if event.user else 'the lab'} has set this alert to {event.state}."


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
    related = (
        joinedload(Alert.job),
        joinedload(Alert.patch),
        joinedload(Alert.set_by),
        selectinload(Alert.events),
    )
    return select(Alert).options(*related).order_by(Alert.id.desc())

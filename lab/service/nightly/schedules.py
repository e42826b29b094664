"""Nightly runs. A schedule stores when it is next due, and whoever moves that time on has fired it."""

import logging
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field, StrictBool, field_validator
from sqlalchemy import select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from lab.errors import Conflict, LabError
from lab.service.catalog import corpora, patches, subjects
from lab.service.catalog.names import check_name
from lab.service.jobs import submission
from lab.service.measure import runs
from lab.service.nightly.backfills import MAX_COMMITS
from lab.service.nightly.cron import next_time, zone
from lab.service.results import history
from lab.service.triage import alerts
from lab.store.columns import utcnow
from lab.store.database import get, lock, transaction
from lab.store.models import (
    OF_A_SCHEDULE,
    AlertState,
    Corpus,
    Job,
    JobKind,
    Patch,
    Priority,
    Run,
    Schedule,
    Subject,
)
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.kinds.kind import HEAD, Draft, Kind

NIGHTLY = "nightly"

_NO_BASELINE = "The last night's compiler can no longer be measured, so this one has no baseline."

log = logging.getLogger(__name__)


class ScheduleRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = NIGHTLY
    cron: str = "0 2 * * *"
    time_zone: str = "UTC"
    subject: str = DEFAULT_SUBJECT
    ref: str = HEAD  # Of another subject, a build's name.
    flags: list[str] = []
    corpora: list[str] = [corpora.BUNDLED]
    enabled: StrictBool = True

    @field_validator("subject", mode="before")
    @classmethod
    def _by_name(cls, subject: object) -> object:
        return subject.name if isinstance(subject, Subject) else subject


class NewSchedule(ScheduleRequest):
    backfill: int = Field(
        default=0, ge=0, le=MAX_COMMITS, strict=True, description="Past commits to measure first."
    )


def save(
    session: Session,
    request: ScheduleRequest,
    schedule_id: int | None = None,
    *,
    seen: ScheduleRequest | None = None,
) -> Schedule:
    """Create a schedule, or with `schedule_id` change one, unless it is no longer as it was `seen`."""
    due_at = next_time(request.cron, request.time_zone, utcnow())
    subject_id, kind = subjects.open_kind(request.subject)
    _check_version(kind, request)
    past = _past_commits(kind, request) if isinstance(request, NewSchedule) and request.backfill else None
    _check_name(session, request.name, schedule_id)
    if past and history.is_fed_by(session, request.name, *OF_A_SCHEDULE):
        raise LabError(
            f"The history {request.name} has points already, so it cannot be filled from the past."
        )
    if not corpora.choose(session, kind, request.corpora):
        raise LabError("A schedule needs at least one corpus.")
    values = request.model_dump(exclude={"backfill"}) | {"subject": get(session, Subject, subject_id)}
    values["time_zone"] = zone(request.time_zone).key
    if schedule_id is None:
        session.add(schedule := Schedule(**values, due_at=due_at, past_commits=past))
    else:
        schedule = lock(session, Schedule, schedule_id)
        if seen and seen != request_of(session, schedule_id):
            raise Conflict("Nothing was saved, because someone else has just changed this schedule.")
        if any(getattr(schedule, key) != values[key] for key in ("cron", "time_zone", "enabled")):
            schedule.due_at = due_at
        if request.name != schedule.name:
            session.execute(
                update(Job)
                .where(Job.history == schedule.name, Job.kind.in_(OF_A_SCHEDULE))
                .values(history=request.name)
            )
        if schedule.subject_id != subject_id:
            schedule.past_commits = None
        for key, value in values.items():
            setattr(schedule, key, value)
    session.flush()
    return schedule


def request_of(session: Session, schedule_id: int) -> ScheduleRequest:
    """What would save it as it is."""
    return ScheduleRequest.model_validate(get(session, Schedule, schedule_id), from_attributes=True)


def delete(session: Session, schedule_id: int) -> None:
    """Its jobs and history stay, and so do the regressions that it found."""
    schedule = lock(session, Schedule, schedule_id)
    for alert in alerts.failures_of(session, schedule):
        alerts.set_state(session, alert.id, AlertState.RECOVERED, note="Its schedule was deleted.")
    session.delete(schedule)


def every(session: Session) -> Sequence[Schedule]:
    return session.scalars(select(Schedule).order_by(Schedule.id)).all()


def add_to_nightly(session: Session, corpus: str) -> Schedule:
    """Have the JIT's oldest schedule measure this corpus too. If there is none, make one."""
    subject = subjects.find(session, DEFAULT_SUBJECT)
    corpora.choose(session, subjects.kind_of(subject), [corpus])
    if not (existing := [each for each in every(session) if each.subject is subject]):
        has_namesake = any(each.name == NIGHTLY for each in every(session))
        if has_namesake or history.is_fed_by(session, NIGHTLY, JobKind.IMPORT):
            raise LabError(
                f"No schedule measures the built-in JIT, and the name {NIGHTLY} is taken. Add one first."
            )
        first = ScheduleRequest(corpora=[corpus])
        due_at = next_time(first.cron, first.time_zone, utcnow())
        session.add(schedule := Schedule(**first.model_dump() | {"subject": subject}, due_at=due_at))
        return schedule
    schedule = lock(session, Schedule, existing[0].id)
    schedule.corpora = list(dict.fromkeys([*schedule.corpora, corpus]))
    return schedule


def run_now(session: Session, schedule_id: int) -> Job:
    """An extra night, which leaves the next one where it is."""
    with transaction() as own:
        seen = get(own, Schedule, schedule_id)
    kind, draft = _tonight(seen)
    return _submit(session, lock(session, Schedule, schedule_id), seen.subject_id, kind, draft)


def fire_due(now: datetime | None = None) -> None:
    """Fire each schedule that is due, once, however many nights it missed and beats there are."""
    now = now or utcnow()
    with transaction() as session:
        due = session.scalars(select(Schedule).where(Schedule.enabled, Schedule.due_at <= now)).all()
    for schedule in due:
        try:
            kind, draft = _tonight(schedule)
            with transaction() as session:
                if _take_turn(session, schedule, now):
                    _submit(session, get(session, Schedule, schedule.id), schedule.subject_id, kind, draft)
        except DBAPIError:
            raise
        except Exception as error:  # One schedule must not hold up the others.
            if not isinstance(error, LabError):
                log.exception("The schedule %s could not run", schedule.name)
            with transaction() as session:
                if _take_turn(session, schedule, now):
                    alerts.raise_unsubmitted(session, schedule, str(error))


def _check_version(kind: Kind, request: ScheduleRequest) -> None:
    if not all(word.isprintable() for word in (request.ref, *request.flags)):
        raise LabError("A ref or a flag cannot hold control characters.")
    if request.enabled:  # One whose ref is gone can still be switched off.
        kind.with_flags(kind.follow(request.ref), request.flags)


def _past_commits(kind: Kind, request: NewSchedule) -> list[str]:
    ancestry = kind.commits(request.ref, None).ancestry
    return ancestry.latest(ancestry.repository.resolve(request.ref), request.backfill)


def _check_name(session: Session, name: str, schedule_id: int | None) -> None:
    check_name(name, "schedule")
    namesake = session.scalar(select(Schedule.id).filter_by(name=name))
    if name == history.DEMO or namesake not in (None, schedule_id):
        raise LabError(f"The name {name} is taken.")
    if namesake is None and history.is_fed_by(session, name, JobKind.IMPORT):
        raise LabError(f"The history {name} holds imported results. Choose another name for the schedule.")


def _tonight(schedule: Schedule) -> tuple[Kind, Draft]:
    _, kind = subjects.open_kind(schedule.subject.name)
    return kind, kind.with_flags(kind.follow(schedule.ref), schedule.flags)


def _take_turn(session: Session, seen: Schedule, now: datetime) -> bool:
    unchanged = update(Schedule).where(Schedule.id == seen.id, Schedule.due_at == seen.due_at)
    moved = unchanged.values(due_at=next_time(seen.cron, seen.time_zone, now))
    return session.scalar(moved.returning(Schedule.id)) is not None


def _submit(session: Session, schedule: Schedule, subject_id: int, kind: Kind, draft: Draft) -> Job:
    chosen = corpora.choose(session, kind, schedule.corpora)
    patch = patches.store(session, subject_id, draft)
    # A history that is still being filled ends at an old commit, and tonight is not to blame for the rest.
    last = history.last_point(
        session, schedule.name, [JobKind.NIGHT] if schedule.past_commits else OF_A_SCHEDULE
    )
    baseline, stored = _baseline(session, last.patch, patch, chosen) if last else (None, [])
    job = Job(
        kind=JobKind.NIGHT,
        title=f"{schedule.name}: {patch.message}",
        patch=patch,
        baseline=baseline or patch,
        has_baseline=baseline is not None,
        priority=Priority.SCHEDULE,
        notices=[_NO_BASELINE] if last and not baseline else [],
        schedule=schedule,
        history=schedule.name,
    )
    return submission.measure(session, job, chosen, stored=stored)


def _baseline(
    session: Session, last: Patch, patch: Patch, chosen: Sequence[Corpus]
) -> tuple[Patch | None, list[Run]]:
    """The last night's patch, with its stored runs if nothing else is left of it."""
    if last.subject_id != patch.subject_id:
        return None, []
    if last.source_hash == patch.source_hash or runs.is_at_hand(session, last):
        return last, []
    stored = [run for corpus in chosen if (run := runs.last_whole(session, last, corpus))]
    return (last, stored) if len(stored) == len(chosen) else (None, [])

"""Nightly runs. A schedule stores when it is next due, and whoever moves that time on has fired it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, StrictBool
from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service import alerts, builds, corpora, history, jobs, patches
from lab.store.columns import utcnow
from lab.store.database import get, lock, transaction
from lab.store.models import BUILT_IN_SUBJECT, Job, Priority, Schedule

NIGHTLY = "nightly"

_NO_BASELINE = "The last night's compiler can no longer be measured, so this patch is its own baseline."


class ScheduleRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = NIGHTLY
    cron: str = "0 2 * * *"
    time_zone: str = "UTC"
    subject: str = BUILT_IN_SUBJECT
    ref: str = patches.HEAD  # Of another subject, a build's name.
    flags: list[str] = []
    corpora: list[str] = [corpora.BUNDLED]
    enabled: StrictBool = True


def save(session: Session, request: ScheduleRequest, schedule_id: int | None = None) -> Schedule:
    """Create a schedule, or with `schedule_id` change one."""
    due_at = next_time(request.cron, request.time_zone, utcnow())
    _check(session, request, schedule_id)
    if schedule_id is None:
        session.add(schedule := Schedule(**request.model_dump(), due_at=due_at))
    else:
        schedule = lock(session, Schedule, schedule_id)
        if any(getattr(schedule, key) != getattr(request, key) for key in ("cron", "time_zone", "enabled")):
            schedule.due_at = due_at
        for key, value in request:
            setattr(schedule, key, value)
        session.execute(update(Job).where(*_nights_of(schedule)).values(history=request.name))
    session.flush()
    return schedule


def delete(session: Session, schedule_id: int) -> None:
    """Its jobs and history stay."""
    session.delete(get(session, Schedule, schedule_id))


def every(session: Session) -> Sequence[Schedule]:
    return session.scalars(select(Schedule).order_by(Schedule.id)).all()


def add_to_nightly(session: Session, corpus: str) -> Schedule:
    """Have the JIT's oldest schedule measure this corpus too. If there is none, make one."""
    builds.check_corpus(BUILT_IN_SUBJECT, corpora.latest(session, corpus))
    if not (existing := [each for each in every(session) if each.subject == BUILT_IN_SUBJECT]):
        if any(each.name == NIGHTLY for each in every(session)):
            raise LabError(
                f"No schedule measures the built-in JIT, and the name {NIGHTLY} is taken. Add one first."
            )
        session.add(schedule := _first(corpus))
        return schedule
    schedule = lock(session, Schedule, existing[0].id)
    schedule.corpora = list(dict.fromkeys([*schedule.corpora, corpus]))
    return schedule


def run_now(session: Session, schedule_id: int) -> Job:
    """An extra night, which leaves the next one where it is."""
    schedule = get(session, Schedule, schedule_id)
    return _submit(session, schedule, _draft(schedule))


def fire_due(now: datetime | None = None) -> None:
    """Fire each schedule that is due, once, however many nights it missed and beats there are."""
    now = now or utcnow()
    with transaction() as session:
        due = session.scalars(select(Schedule).where(Schedule.enabled, Schedule.due_at <= now)).all()
    for schedule in due:
        try:
            draft = _draft(schedule)
            with transaction() as session:
                if _take_turn(session, schedule, now):
                    _submit(session, get(session, Schedule, schedule.id), draft)
        except LabError as error:
            with transaction() as session:
                if _take_turn(session, schedule, now):
                    alerts.raise_unsubmitted(session, schedule, str(error))


def next_time(cron: str, time_zone: str, after: datetime) -> datetime:
    """A time that daylight saving skips is made up right after the gap; one that it repeats counts once."""
    try:
        zone = ZoneInfo(time_zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise LabError(f"Unknown time zone {time_zone!r}. Write one such as UTC or Europe/Oslo.") from None
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields, as in '0 2 * * *'")
        times = (time.astimezone(UTC) for time in CronSim(cron, after.astimezone(zone)))
        return next(time for time in times if time > after)
    except CronSimError as error:
        raise LabError(f"{cron!r} is not a cron expression. {error}.") from None
    except StopIteration:
        raise LabError(f"The cron expression {cron!r} never comes true.") from None


def _first(corpus: str) -> Schedule:
    request = ScheduleRequest(corpora=[corpus])
    return Schedule(**request.model_dump(), due_at=next_time(request.cron, request.time_zone, utcnow()))


def _check(session: Session, request: ScheduleRequest, schedule_id: int | None) -> None:
    corpora.check_name(request.name, "schedule")
    namesake = session.scalar(select(Schedule.id).where(Schedule.name == request.name))
    if request.name == history.DEMO or namesake not in (None, schedule_id):
        raise LabError(f"The name {request.name} is taken.")
    if not request.corpora:
        raise LabError("A schedule needs at least one corpus.")
    jobs.choose_corpora(session, request.corpora, None, request.subject)
    if request.enabled:  # One whose ref is gone can still be switched off.
        _draft(request)


def _draft(schedule: Schedule | ScheduleRequest) -> patches.Draft:
    ref, flags = schedule.ref, schedule.flags
    if schedule.subject != BUILT_IN_SUBJECT:
        return builds.draft(schedule.subject, ref).with_flags(flags)
    git = None if ref == patches.HEAD else patches.repository_of(ref)
    return patches.at_revision(ref, git).with_flags(flags)


def _nights_of(schedule: Schedule) -> tuple[ColumnElement[bool], ...]:
    """Its other jobs look into a trend."""
    return Job.schedule_id == schedule.id, Job.history.is_not(None)


def _take_turn(session: Session, seen: Schedule, now: datetime) -> bool:
    unchanged = update(Schedule).where(Schedule.id == seen.id, Schedule.due_at == seen.due_at)
    moved = unchanged.values(due_at=next_time(seen.cron, seen.time_zone, now))
    return session.scalar(moved.returning(Schedule.id)) is not None


def _submit(session: Session, schedule: Schedule, draft: patches.Draft) -> Job:
    chosen, _ = jobs.choose_corpora(session, schedule.corpora, None, schedule.subject)
    patch = patches.store(session, draft)
    successes = select(Job).join(Job.comparisons).where(*_nights_of(schedule), history.MEASURED)
    last = session.scalar(successes.order_by(Job.id.desc()).limit(1))
    comparable = last and builds.can_precede(session, last.patch, patch, chosen)
    return jobs.enqueue(
        session,
        patch,
        last.patch if last and comparable else patch,
        chosen,
        title=f"{schedule.name}: {patch.message}",
        priority=Priority.SCHEDULE,
        notices=[_NO_BASELINE] if last and not comparable else [],
        schedule=schedule,
        history=schedule.name,
    )

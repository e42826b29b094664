"""What each schedule will do next, or what keeps it from that."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from lab.errors import LabError
from lab.service.catalog import subjects
from lab.service.nightly import cron, schedules
from lab.service.triage import alerts
from lab.store.columns import utcnow
from lab.store.database import transaction
from lab.store.models import Alert, Schedule
from lab.subjects.kinds.kind import Kind

RUNS_SHOWN = 3


@dataclass(frozen=True)
class Outlook:
    schedule: Schedule
    when: str  # In words.
    next_runs: list[datetime]
    obstacle: str | None  # Why it cannot run as things are.
    last_failure: str | None  # What only a try can show, such as a branch that a remote has lost.


def every() -> list[Outlook]:
    """It asks git, so the caller must not be in a transaction."""
    with transaction() as session:
        kinds = {each: subjects.kind_of(each.subject) for each in schedules.every(session)}
        unsubmitted = select(Alert.schedule_id, Alert.headline).where(Alert.state.in_(alerts.UNRESOLVED))
        failures = dict(iter(session.execute(unsubmitted.order_by(Alert.id))))
    return [
        Outlook(
            each, cron.in_words(each.cron), _next_runs(each), _obstacle(kind, each), failures.get(each.id)
        )
        for each, kind in kinds.items()
    ]


def _next_runs(schedule: Schedule) -> list[datetime]:
    """The first may be overdue. However many were missed, they are made up once."""
    times = [schedule.due_at] if schedule.enabled else []
    while 0 < len(times) < RUNS_SHOWN:
        times.append(cron.next_time(schedule.cron, schedule.time_zone, max(times[-1], utcnow())))
    return times


def _obstacle(kind: Kind, schedule: Schedule) -> str | None:
    try:
        kind.check_ref(schedule.ref)
    except LabError as error:
        return str(error)
    return None

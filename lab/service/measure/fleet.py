"""Which workers are up, and waking them."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, joinedload

from lab.service.catalog import subjects
from lab.service.measure import broker
from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.database import after_commit, transaction, upsert
from lab.store.models import ACTIVE, Mark, Patch, Run, Shard, Status, Subject, Worker
from lab.subjects.kinds.registered import spellings
from lab.subjects.sandbox.confinement import Isolation, isolation

HEARTBEAT_SECONDS = 5

_FORGOTTEN = timedelta(days=1)
_BEAT = "beat"
_UNFINISHED = (
    select(Shard.status, Run.needs, func.count())
    .join_from(Shard, Run)
    .where(Shard.status.in_(ACTIVE))
    .group_by(Shard.status, Run.needs)
)
_QUEUED = select(Patch.subject_id).join_from(Shard, Run).join(Run.patch).where(Shard.status == Status.QUEUED)
_BUSY_SUBJECTS = select(Subject).where(Subject.id.in_(_QUEUED)).options(joinedload(Subject.builds))

log = logging.getLogger(__name__)


def may_work_here() -> bool:
    """Every shard runs something that a submitter can choose: a diff, flags or a corpus's programs."""
    return not settings().require_sandbox or isolation() is not Isolation.NONE


def heartbeat(session: Session, name: str, slots: int) -> None:
    slots, offers = (slots, subjects.offers_here()) if may_work_here() else (0, {})
    state = {"slots": slots, "offers": offers, "isolation": isolation(), "seen_at": utcnow()}
    session.execute(
        upsert(session, Worker)
        .values(name=name, **state)
        .on_conflict_do_update(index_elements=["name"], set_=state)
    )


def leave(session: Session, name: str) -> None:
    session.execute(delete(Worker).where((Worker.name == name) | (Worker.seen_at < utcnow() - _FORGOTTEN)))


def live_workers(session: Session) -> Sequence[Worker]:
    return session.scalars(select(Worker).where(Worker.is_up()).order_by(Worker.name)).all()


def offered(workers: Sequence[Worker]) -> set[str]:
    """All needs that one of those workers meets."""
    return spellings([offer for worker in workers for offer in worker.offers.values()])


def offered_here() -> set[str]:
    """Only of the subjects that have work, since looking at a large build takes a moment."""
    with transaction() as session:
        kinds = [*map(subjects.kind_of, session.scalars(_BUSY_SUBJECTS).unique())]
    return spellings([offer for kind in kinds for offer in kind.offers().values()])


def record_beat(session: Session) -> None:
    now = {"at": utcnow()}
    session.execute(
        upsert(session, Mark)
        .values(name=_BEAT, **now)
        .on_conflict_do_update(index_elements=["name"], set_=now)
    )


def last_beat(session: Session) -> datetime | None:
    return session.scalar(select(Mark.at).where(Mark.name == _BEAT))


def shard_count(session: Session, status: Status) -> int:
    """Of those that a job waits for."""
    return session.scalars(select(func.count(Shard.id)).where(Shard.status == status, ~Shard.aside)).one()


def wake(session: Session, spare: int = 0) -> None:
    """After the commit, see that a message waits for each idle slot, and `spare` more, if there is work.

    No more than that, so that a sweep or a schedule never waits behind a long queue of messages.
    """
    workers = live_workers(session)
    running, queued, is_scarce = 0, 0, False
    for status, needs, count in session.execute(_UNFINISHED):
        having = [worker for worker in workers if needs is None or needs in offered([worker])]
        if status is Status.RUNNING:
            running += count
        elif having:
            queued += count
            is_scarce |= len(having) < len(workers)
    idle = sum(worker.slots for worker in workers) - running
    # A message cannot choose its worker, so for a build that only some have, all are woken.
    if (wanted := idle if is_scarce else min(idle + spare, queued)) > 0:
        after_commit(session, lambda: _top_up(wanted))


def _top_up(wanted: int) -> None:
    try:
        broker.top_up(wanted)
    except Exception as error:  # Each transport has its own. The work is stored, and a sweep will find it.
        log.warning("The broker cannot be reached, so workers will be woken later: %s", error)

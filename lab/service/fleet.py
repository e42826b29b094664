"""Which workers are up, and waking them."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lab.service import broker, builds
from lab.store.columns import utcnow
from lab.store.database import after_commit, upsert
from lab.store.models import BUILT_IN_SUBJECT, Explanation, Mark, Patch, Run, Shard, Status, Worker
from lab.subjects.sandbox import isolation

HEARTBEAT_SECONDS = 5
SUBJECTS = (BUILT_IN_SUBJECT,)

_SILENCE = timedelta(seconds=3 * HEARTBEAT_SECONDS)
_FORGOTTEN = timedelta(days=1)
_BEAT = "beat"

log = logging.getLogger(__name__)


def heartbeat(session: Session, name: str, slots: int) -> None:
    has = builds.here(session)
    state = {
        "slots": slots,
        "subjects": [*SUBJECTS, *has],
        "builds": has,
        "isolation": isolation(),
        "seen_at": utcnow(),
    }
    session.execute(
        upsert(session, Worker)
        .values(name=name, **state)
        .on_conflict_do_update(index_elements=["name"], set_=state)
    )


def leave(session: Session, name: str) -> None:
    session.execute(delete(Worker).where((Worker.name == name) | (Worker.seen_at < utcnow() - _FORGOTTEN)))


def live_workers(session: Session) -> Sequence[Worker]:
    return session.scalars(
        select(Worker).where(Worker.seen_at > utcnow() - _SILENCE).order_by(Worker.name)
    ).all()


def lacking(session: Session, wanted: Sequence[Patch]) -> list[Patch]:
    """Those patches whose build no live worker has."""
    built = [patch for patch in wanted if patch.subject not in SUBJECTS]
    offered = _offered(live_workers(session)) if built else set()
    return [patch for patch in built if patch.source_hash not in offered]


def _offered(workers: Sequence[Worker]) -> set[str]:
    return {content for worker in workers for content in worker.builds.values()}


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
    return session.scalars(select(func.count(Shard.id)).where(Shard.status == status)).one()


def wake(session: Session) -> None:
    """After the commit, send a message for each idle slot that has a shard to take.

    No more than that, so that a sweep or a schedule never waits behind a long queue of messages.
    """
    workers = live_workers(session)
    idle = sum(worker.slots for worker in workers) - _task_count(session, Status.RUNNING)
    queued = select(Patch.source_hash).select_from(Shard).join(Run).join(Patch)
    built = session.scalars(queued.where(Shard.status == Status.QUEUED, Patch.subject.not_in(SUBJECTS))).all()
    if not _offered(workers).isdisjoint(built):
        wanted = idle  # A message cannot choose its worker, and only some have that build.
    else:
        wanted = min(idle, _task_count(session, Status.QUEUED) - len(built))
    if wanted > 0:
        after_commit(session, lambda: _send(wanted))


def _task_count(session: Session, status: Status) -> int:
    explanations = select(func.count(Explanation.id)).where(Explanation.status == status)
    return shard_count(session, status) + session.scalars(explanations).one()


def _send(times: int) -> None:
    try:
        broker.send(broker.WORK, times)
    except Exception as error:  # Each transport has its own. The work is stored, and a sweep will find it.
        log.warning("The broker cannot be reached, so workers will be woken later: %s", error)

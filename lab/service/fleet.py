"""Which workers are up, and waking them."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import case, delete, func, null, select, union_all
from sqlalchemy.orm import Session

from lab.service import broker, builds
from lab.store.columns import utcnow
from lab.store.database import after_commit, upsert
from lab.store.models import ACTIVE, BUILT_IN_SUBJECT, Explanation, Mark, Patch, Run, Shard, Status, Worker
from lab.subjects.sandbox import isolation

HEARTBEAT_SECONDS = 5
SUBJECTS = (BUILT_IN_SUBJECT,)

_SILENCE = timedelta(seconds=3 * HEARTBEAT_SECONDS)
_FORGOTTEN = timedelta(days=1)
_BEAT = "beat"
# How many shards and explanations have each status, by the build that they need.
_UNFINISHED = union_all(
    select(Shard.status, case((Patch.subject.not_in(SUBJECTS), Patch.source_hash)), func.count())
    .join_from(Shard, Run)
    .join(Patch)
    .where(Shard.status.in_(ACTIVE))
    .group_by(Shard.status, Patch.subject, Patch.source_hash),
    select(Explanation.status, null(), func.count())
    .where(Explanation.status.in_(ACTIVE))
    .group_by(Explanation.status),
)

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


def lacking(workers: Sequence[Worker], wanted: Sequence[Patch]) -> list[Patch]:
    """Those patches whose build none of the workers has."""
    offered = {content for worker in workers for content in worker.builds.values()}
    return [patch for patch in wanted if patch.subject not in SUBJECTS and patch.source_hash not in offered]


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


def wake(session: Session, spare: int = 0) -> None:
    """After the commit, see that a message waits for each idle slot, and `spare` more, if there is work.

    No more than that, so that a sweep or a schedule never waits behind a long queue of messages.
    """
    workers = live_workers(session)
    running, queued, is_scarce = 0, 0, False
    for status, build, count in session.execute(_UNFINISHED):
        having = [worker for worker in workers if build is None or build in worker.builds.values()]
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

"""The one way in which workers share slow work, whatever it is: a lease on a shard.

A shard's count of attempts fences its lease, so only the newest holder can write.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, case, exists, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased, joinedload, undefer

from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.models import Corpus, Patch, Run, Shard, Status, Subject
from lab.subjects.sandbox import cpu

MAX_ATTEMPTS = 3

# Each shard needs these, and building a query costs more than answering it.
_HAS_ITS_TURN = Shard.aside == bindparam("asides_first")
_PLACE = Run.id - case((Run.id == bindparam("warm_run"), 1), else_=0)
_OTHER = aliased(Shard)
_IS_BEING_MADE = (
    exists().where(_OTHER.product == Shard.product, _OTHER.status == Status.RUNNING).correlate(Shard)
)
_MOST_URGENT = (
    select(Shard.id)
    .join(Run)
    .where(Shard.status == Status.QUEUED)
    .where(Shard.lease_expires_at.is_(None) | (Shard.lease_expires_at < bindparam("now")))
    .where(Run.needs.is_(None) | Run.needs.in_(bindparam("offers")))
    .where(Shard.product.is_(None) | ~_IS_BEING_MADE)
    .order_by(_HAS_ITS_TURN.desc(), Run.priority.desc(), _PLACE, Run.id.desc(), Shard.id)
    .limit(1)
    .with_for_update(of=Shard, skip_locked=True)
    .correlate(None)
)
_UPDATE = update(Shard).execution_options(synchronize_session=False)
_CLAIM = (
    _UPDATE.where(Shard.id == _MOST_URGENT.scalar_subquery(), Shard.status == Status.QUEUED)
    .values(status=Status.RUNNING, attempts=Shard.attempts + 1)
    .values(worker=bindparam("taker"), lease_expires_at=bindparam("until"))
    .returning(Shard.id, Shard.run_id, Shard.attempts, Shard.stage, Shard.aside)
)
_IS_HELD = (
    Shard.id == bindparam("shard"),
    Shard.attempts == bindparam("attempt"),
    Shard.status == Status.RUNNING,
)
_WRITE = _UPDATE.where(*_IS_HELD).returning(Shard.id)
_HELD_SHARD = (
    select(Shard)
    .where(*_IS_HELD)
    .options(undefer(Shard.cases), joinedload(Shard.run).joinedload(Run.corpus).undefer(Corpus.expected))
    .options(joinedload(Shard.run).joinedload(Run.patch).joinedload(Patch.subject).joinedload(Subject.builds))
)


class LeaseLost(Exception):
    """The shard went to another worker, or its run has ended."""


@dataclass(frozen=True)
class Lease:
    shard_id: int
    run_id: int
    attempt: int
    stage: str
    aside: bool
    taken_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def is_last(self) -> bool:
        return self.attempt >= MAX_ATTEMPTS


def claim(
    session: Session,
    worker: str,
    offers: Collection[str],
    *,
    warm_run: int | None = None,
    asides_first: bool = True,
) -> Lease | None:
    """Take the most urgent shard, and among equals the oldest run's. It is a transaction's first step.

    The run whose subject is up moves one place forward, so that two workers each keep to one side of a job.
    """
    wanted = {"offers": [*offers], "warm_run": warm_run, "asides_first": asides_first, "now": utcnow()}
    while True:
        try:
            taken = session.execute(_CLAIM, wanted | {"taker": worker, "until": _after(1)}).first()
        except IntegrityError:  # Another worker has just begun on the same product.
            session.rollback()
        else:
            return Lease(*taken) if taken else None


def shard(session: Session, lease: Lease) -> Shard:
    """With all that working on it needs, so that it can be read after the transaction."""
    held = session.scalars(_HELD_SHARD, _fence(lease)).unique().one_or_none()
    if held is None:
        raise LeaseLost
    return held


def renew(session: Session, lease: Lease, cases_done: int, log: str | None = None) -> None:
    _write(session, lease, lease_expires_at=_after(1), cases_done=cases_done, log=log)


def complete(session: Session, lease: Lease, output: object, cases_done: int) -> None:
    _write(session, lease, status=Status.DONE, output=output, cases_done=cases_done, cpu=cpu.identity())


def fail(session: Session, lease: Lease, cause: str) -> None:
    """For a failure that another attempt would only repeat."""
    _write(session, lease, status=Status.FAILED, output=cause)


def give_back(session: Session, lease: Lease, cause: str) -> None:
    """For a fault of the worker or its machine, which has a moment to pass before the next attempt."""
    _write(session, lease, **_requeued(lease, cause, _after(1 / 3)))


def take_back(session: Session, lease: Lease, cause: str) -> None:
    """From a worker that has gone silent. Raises LeaseLost if it has been heard from after all."""
    _write(session, lease, Shard.lease_expires_at < utcnow(), **_requeued(lease, cause, None))


def release(session: Session, worker: str) -> None:
    """Queue again what a worker held that the lab itself has killed. No attempt is spent."""
    held = update(Shard).filter_by(worker=worker, status=Status.RUNNING)
    session.execute(held.values(**_queued(None), attempts=Shard.attempts - 1))


def expired(session: Session) -> list[tuple[Lease, str | None]]:
    """Each with the name of its worker."""
    late = select(Shard).where(Shard.status == Status.RUNNING, Shard.lease_expires_at < utcnow())
    return [
        (Lease(it.id, it.run_id, it.attempts, it.stage, it.aside), it.worker) for it in session.scalars(late)
    ]


def _after(leases: float) -> datetime:
    return utcnow() + timedelta(seconds=leases * settings().lease_seconds)


def _requeued(lease: Lease, cause: str, not_before: datetime | None) -> dict[str, object]:
    if lease.is_last:
        error = f"A shard was tried {MAX_ATTEMPTS} times. The last time, {cause}"
        return {"status": Status.FAILED, "output": error}
    return _queued(not_before)


def _queued(not_before: datetime | None) -> dict[str, object]:
    return {
        "status": Status.QUEUED,
        "worker": None,
        "lease_expires_at": not_before,
        "cases_done": 0,
        "log": None,
    }


def _write(session: Session, lease: Lease, *conditions: ColumnElement[bool], **values: object) -> None:
    if session.scalar(_WRITE.where(*conditions).values(**values), _fence(lease)) is None:
        raise LeaseLost


def _fence(lease: Lease) -> dict[str, int]:
    return {"shard": lease.shard_id, "attempt": lease.attempt}

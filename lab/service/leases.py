"""Leases on shards. A shard's count of attempts fences them: only the newest holder can write."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import bindparam, case, select, update
from sqlalchemy.orm import Session, joinedload, undefer

from lab.service import runs
from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.database import lock
from lab.store.models import ACTIVE, Corpus, Patch, Run, Shard, Status
from lab.subjects import cpu

MAX_ATTEMPTS = 3

# Each shard needs these, and building a query costs more than answering it.
_PLACE = Run.id - case((Run.id == bindparam("warm_run"), 1), else_=0)
_MOST_URGENT = (
    select(Shard.id)
    .join(Run)
    .join(Patch)
    .where(Shard.status == Status.QUEUED)
    .where(Patch.subject.in_(bindparam("subjects")) | Patch.source_hash.in_(bindparam("builds")))
    .order_by(Run.priority.desc(), _PLACE, Run.id.desc(), Shard.id)
    .limit(1)
    .with_for_update(of=Shard, skip_locked=True)
    .correlate(None)
)
_UPDATE = update(Shard).execution_options(synchronize_session=False)
_CLAIM = (
    _UPDATE.where(Shard.id == _MOST_URGENT.scalar_subquery(), Shard.status == Status.QUEUED)
    .values(status=Status.RUNNING, attempts=Shard.attempts + 1)
    .values(worker=bindparam("taker"), lease_expires_at=bindparam("until"))
    .returning(Shard.id, Shard.run_id, Shard.attempts)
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
    .options(undefer(Shard.cases), joinedload(Shard.run).joinedload(Run.patch))
    .options(joinedload(Shard.run).joinedload(Run.corpus).undefer(Corpus.expected))
)


class LeaseLost(Exception):
    """The shard went to another worker, or its run has ended."""


@dataclass(frozen=True)
class Lease:
    shard_id: int
    run_id: int
    attempt: int
    taken_at: float = field(default_factory=time.monotonic, compare=False)


def claim(
    session: Session,
    worker: str,
    subjects: Sequence[str],
    builds: Sequence[str] = (),
    warm_run: int | None = None,
) -> Lease | None:
    """Take the most urgent shard, and among equals the oldest run's.

    The run whose subject is up moves one place forward, so that two workers each keep to one side of a job.
    """
    wanted = {"subjects": subjects, "builds": builds, "warm_run": warm_run}
    taken = session.execute(_CLAIM, wanted | {"taker": worker, "until": expiry()}).first()
    return Lease(*taken) if taken else None


def shard(session: Session, lease: Lease) -> Shard:
    """With all that working on it needs, so that it can be read after the transaction."""
    held = session.scalar(_HELD_SHARD, _fence(lease))
    if held is None:
        raise LeaseLost
    return held


def renew(session: Session, lease: Lease, cases_done: int) -> None:
    _write(session, lease, lease_expires_at=expiry(), cases_done=cases_done)


def complete(session: Session, lease: Lease, output: object, cases_done: int) -> Run:
    run = lock(session, Run, lease.run_id)
    _write(session, lease, status=Status.DONE, output=output, cases_done=cases_done, cpu=cpu.identity())
    if run.status in ACTIVE:
        run.worker_seconds += time.monotonic() - lease.taken_at
    runs.advance(session, run)
    return run


def fail(session: Session, lease: Lease, error: str) -> None:
    """For a failure that another attempt would only repeat."""
    run = lock(session, Run, lease.run_id)
    _write(session, lease, status=Status.FAILED, output=error)
    if run.status in ACTIVE:  # A comparison's pairs fail alone.
        runs.fail(session, run, error)


def give_back(session: Session, lease: Lease, cause: str) -> None:
    if lease.attempt < MAX_ATTEMPTS:
        _write(session, lease, status=Status.QUEUED, worker=None, lease_expires_at=None, cases_done=0)
    else:
        fail(session, lease, f"A shard was tried {MAX_ATTEMPTS} times. The last time, {cause}")


def release(session: Session, worker: str) -> None:
    """Queue again what a worker held that the lab itself has killed. No attempt is spent."""
    held = update(Shard).filter_by(worker=worker, status=Status.RUNNING)
    session.execute(held.values(status=Status.QUEUED, worker=None, cases_done=0, attempts=Shard.attempts - 1))


def describe(session: Session, lease: Lease) -> str:
    """How each line of a log about a shard begins. Several jobs may wait for one run."""
    jobs = "".join(f"job={job_id} " for job_id in runs.waiting_jobs(session, lease.run_id))
    return f"{jobs}run={lease.run_id} shard={lease.shard_id} attempt={lease.attempt}"


def expired(session: Session) -> list[tuple[Lease, str | None]]:
    """Each with the name of its worker."""
    late = select(Shard).where(Shard.status == Status.RUNNING, Shard.lease_expires_at < utcnow())
    return [(Lease(shard.id, shard.run_id, shard.attempts), shard.worker) for shard in session.scalars(late)]


def expiry() -> datetime:
    return utcnow() + timedelta(seconds=settings().lease_seconds)


def _write(session: Session, lease: Lease, **values: object) -> None:
    if session.scalar(_WRITE.values(**values), _fence(lease)) is None:
        raise LeaseLost


def _fence(lease: Lease) -> dict[str, int]:
    return {"shard": lease.shard_id, "attempt": lease.attempt}

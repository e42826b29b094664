"""Leases on shards. A shard's count of attempts fences them: only the newest holder can write."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, case, select, update
from sqlalchemy.orm import Session, joinedload, undefer

from lab.service import runs
from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.database import lock
from lab.store.models import ACTIVE, Corpus, Patch, Run, Shard, Status
from lab.subjects import cpu

MAX_ATTEMPTS = 3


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
    place = Run.id - case((Run.id == warm_run, 1), else_=0)
    first = (
        select(Shard.id)
        .join(Run)
        .join(Patch)
        .where(Shard.status == Status.QUEUED, Patch.subject.in_(subjects) | Patch.source_hash.in_(builds))
        .order_by(Run.priority.desc(), place, Run.id.desc(), Shard.id)
        .limit(1)
        .with_for_update(of=Shard, skip_locked=True)
        .correlate(None)
    )
    taken = session.execute(
        update(Shard)
        .where(Shard.id == first.scalar_subquery(), Shard.status == Status.QUEUED)
        .values(status=Status.RUNNING, worker=worker, attempts=Shard.attempts + 1, lease_expires_at=expiry())
        .returning(Shard.id, Shard.run_id, Shard.attempts)
    ).first()
    return Lease(*taken) if taken else None


def shard(session: Session, lease: Lease) -> Shard:
    """With all that working on it needs, so that it can be read after the transaction."""
    run = joinedload(Shard.run).options(
        joinedload(Run.patch), joinedload(Run.corpus).undefer(Corpus.expected)
    )
    held = session.scalar(select(Shard).where(_is_held(lease)).options(undefer(Shard.cases), run))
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
    if session.scalar(update(Shard).where(_is_held(lease)).values(**values).returning(Shard.id)) is None:
        raise LeaseLost


def _is_held(lease: Lease) -> ColumnElement[bool]:
    return and_(Shard.id == lease.shard_id, Shard.attempts == lease.attempt, Shard.status == Status.RUNNING)

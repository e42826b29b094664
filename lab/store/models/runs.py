"""Runs, the work on them, and what that work has left."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, String, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lab.store.columns import Packed, Verbatim, utcnow
from lab.store.models.base import Base, Record
from lab.store.models.catalog import Corpus, Patch


class Status(StrEnum):
    """Of a job, a run or a shard."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Run(Record):
    """One patch over one corpus version."""

    __tablename__ = "runs"

    patch_id: Mapped[int] = mapped_column(ForeignKey("patches.id"))
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    method: Mapped[str | None]  # A glob that chooses the cases.
    cases: Mapped[list[str] | None]  # Or their names.
    cpu: Mapped[str | None]  # The kind that measured it; None if there were several.
    # Jobs that ask for the same measurement share a run. None once its results must not be used again.
    reuse_key: Mapped[str | None] = mapped_column(unique=True)
    priority: Mapped[int]
    status: Mapped[Status] = mapped_column(default=Status.QUEUED, index=True)
    stage: Mapped[str] = mapped_column(String(20), default="")  # Empty until its first has begun.
    needs: Mapped[str | None]  # What a worker must offer to take its shards.
    capabilities: Mapped[list[str] | None]  # Those that its subject's hello named.
    error: Mapped[str | None]
    case_count: Mapped[int] = mapped_column(default=0)
    page_count: Mapped[int] = mapped_column(default=0)
    worker_seconds: Mapped[float] = mapped_column(default=0)  # What its shards took, to foresee the next run.
    statuses: Mapped[dict[str, Any]] = mapped_column(default=dict)  # How many cases ended in each.
    totals: Mapped[dict[str, Any]] = mapped_column(default=dict)  # Each metric, for the whole run.
    metrics: Mapped[list[Any] | None] = mapped_column(JSON)  # Those that its subject declared, if it did.
    profiles_blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))  # Of its programs.
    finished_at: Mapped[datetime | None]

    patch: Mapped[Patch] = relationship()
    corpus: Mapped[Corpus] = relationship()


_IS_RUNNING = text("status = 'running'")


class Shard(Record):
    """A piece of slow work on a run, which one worker at a time holds a lease on."""

    __tablename__ = "shards"
    __table_args__ = (
        Index(None, "run_id", "status"),
        Index(None, "product", unique=True, sqlite_where=_IS_RUNNING, postgresql_where=_IS_RUNNING),
        {"sqlite_autoincrement": True},
    )

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
    comparison_id: Mapped[int | None] = mapped_column(ForeignKey("comparisons.id", ondelete="CASCADE"))
    stage: Mapped[str] = mapped_column(String(20))
    aside: Mapped[bool] = mapped_column(default=False)  # A reader waits for it, and no job does.
    status: Mapped[Status] = mapped_column(default=Status.QUEUED, index=True)
    cases: Mapped[list[Any]] = mapped_column(Verbatim, deferred=True)
    product: Mapped[str | None]  # Of shards that would make the same, only one runs at a time.
    log: Mapped[str | None]  # The end of it, while the shard runs.
    cases_done: Mapped[int] = mapped_column(default=0)
    output: Mapped[Any] = mapped_column(Verbatim, nullable=True, deferred=True)  # Or why it failed.
    attempts: Mapped[int] = mapped_column(default=0)  # Also the fencing token of the current lease.
    worker: Mapped[str | None]
    cpu: Mapped[str | None]
    lease_expires_at: Mapped[datetime | None]  # Nobody else may take it before.

    run: Mapped[Run] = relationship()


class ResultPage(Base):
    """The results of a few hundred of a run's cases. lab.store.results has the layout."""

    __tablename__ = "result_pages"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    cases_blob: Mapped[str] = mapped_column(ForeignKey("blobs.digest"))
    columns: Mapped[dict[str, Any]] = mapped_column(Packed)


class StoredCount(Base):
    """The instructions that a run's patch executes for a sample of its cases."""

    __tablename__ = "counts"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # Of the sample, and of how it was counted.
    content: Mapped[Any] = mapped_column(Packed)


class Explanation(Record):
    """How one run compiled one case. It has neither content nor error until its shard has ended."""

    __tablename__ = "explanations"
    __table_args__ = (UniqueConstraint("run_id", "case_name"),)

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
    case_name: Mapped[str]
    error: Mapped[str | None]
    expires_at: Mapped[datetime | None]  # Of the error.
    content: Mapped[Any] = mapped_column(Packed, nullable=True)

    run: Mapped[Run] = relationship()


class CheckReport(Base):
    """What one compiler gave for one piece of checking."""

    __tablename__ = "check_reports"

    key: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[Any] = mapped_column(Packed, nullable=False)
    created_at: Mapped[datetime] = mapped_column(default=utcnow, index=True)

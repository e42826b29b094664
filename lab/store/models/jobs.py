"""Jobs, their comparisons, and the schedules that ask for them."""

from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, String
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from lab.analysis.verdicts import Verdict
from lab.store.differences import PackedDifferences
from lab.store.models.accounts import User
from lab.store.models.base import Record
from lab.store.models.catalog import Patch, Subject
from lab.store.models.runs import (
    Run,
    Status,
)
from lab.store.recent import Browsed


class JobKind(StrEnum):
    TRIAL = "trial"  # A person's own patch.
    NIGHT = "night"  # Of a schedule, or of the demo.
    IMPORT = "import"
    TREND = "trend"  # Checks what a history suggests.
    STEP = "step"  # Of a bisection.
    RUNS = "runs"  # Compares two stored runs.
    BISECT = "bisect"  # Compares the ends of a range that someone wants bisected.
    BACKFILL = "backfill"  # A point of a schedule's history, from before the schedule.


# These only answer a question, so they raise no alert.
QUIET = (JobKind.STEP, JobKind.RUNS, JobKind.BISECT, JobKind.BACKFILL)
OF_A_SCHEDULE = (JobKind.NIGHT, JobKind.BACKFILL)


class Priority(IntEnum):
    """Higher goes first."""

    BACKGROUND = 0
    SCHEDULE = 10
    PERSON = 20


class Schedule(Record):
    __tablename__ = "schedules"
    __table_args__ = ({"sqlite_autoincrement": True},)  # Or a stale page could reach a later one by its id.

    name: Mapped[str] = mapped_column(unique=True)
    cron: Mapped[str]
    time_zone: Mapped[str]
    subject_id: Mapped[int] = mapped_column(ForeignKey("subjects.id"))
    ref: Mapped[str]
    flags: Mapped[list[str]]
    corpora: Mapped[list[str]]  # Names: each night takes their newest versions.
    enabled: Mapped[bool]
    due_at: Mapped[datetime]
    past_commits: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))  # Still to be measured.

    subject: Mapped[Subject] = relationship(lazy="joined", innerjoin=True)


class Job(Record):
    """Only lab.service.jobs.lifecycle sets its status, stage and verdict."""

    __tablename__ = "jobs"

    kind: Mapped[JobKind]
    title: Mapped[str]
    patch_id: Mapped[int] = mapped_column(ForeignKey("patches.id"), index=True)
    baseline_id: Mapped[int] = mapped_column(ForeignKey("patches.id"))
    has_baseline: Mapped[bool] = mapped_column(default=True)  # If not, the patch stands in for it.
    method: Mapped[str | None]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    schedule_id: Mapped[int | None] = mapped_column(
        ForeignKey("schedules.id", ondelete="SET NULL"), index=True
    )
    history: Mapped[str | None] = mapped_column(index=True)  # The history it feeds; None for a one-off job.
    place: Mapped[float | None]  # Orders the points of its history, before the id does.
    priority: Mapped[int] = mapped_column(default=Priority.PERSON)
    notices: Mapped[list[str]] = mapped_column(default=list)
    # A job that looks into a night judges only these metrics, and may measure only some cases.
    night_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"))
    metrics: Mapped[list[str] | None]
    cases: Mapped[list[str] | None]
    followed_up: Mapped[bool] = mapped_column(default=False)  # Of a night.
    status: Mapped[Status] = mapped_column(default=Status.QUEUED, index=True)
    stage: Mapped[str | None] = mapped_column(String(20))  # That of its comparisons; None before them.
    verdict: Mapped[Verdict | None]
    headline: Mapped[str | None]  # The verdict in a sentence.
    checked: Mapped[str | None]  # And what its checks covered, once they have ended.
    error: Mapped[str | None]
    finished_at: Mapped[datetime | None]

    patch: Mapped[Patch] = relationship(foreign_keys=patch_id)
    baseline: Mapped[Patch] = relationship(foreign_keys=baseline_id)
    user: Mapped[User | None] = relationship()
    schedule: Mapped[Schedule | None] = relationship()
    night: Mapped["Job | None"] = relationship(remote_side="Job.id")
    comparisons: Mapped[list["Comparison"]] = relationship(back_populates="job", order_by="Comparison.id")


class Comparison(Record):
    """Two runs side by side. What it found is filled in when both are done."""

    __tablename__ = "comparisons"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    base_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    candidate_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    verdict: Mapped[Verdict | None]
    summary: Mapped[dict[str, Any] | None]
    changes: Mapped[list[Any] | None] = mapped_column(PackedDifferences, deferred=True)  # Worst first.
    uncompared: Mapped[list[Any] | None] = mapped_column(Browsed, deferred=True)
    has_changes: Mapped[bool] = column_property(changes.is_not(None), deferred=True)  # Until they expire.

    job: Mapped[Job] = relationship(back_populates="comparisons")
    base: Mapped[Run] = relationship(foreign_keys=base_id)
    candidate: Mapped[Run] = relationship(foreign_keys=candidate_id)


class Bisection(Record):
    """The search for the commit that made a comparison a regression."""

    __tablename__ = "bisections"

    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id", ondelete="CASCADE"), unique=True)
    metric: Mapped[str | None]  # None when cases failed.
    cases: Mapped[list[str] | None]
    levels: Mapped[dict[str, Any] | None]  # How much of the loss each commit has. None before it has begun.
    step_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    cause: Mapped[str]  # What it has found so far, in a sentence.
    culprits: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))  # None until it has ended.
    parts: Mapped[list[Any] | None] = mapped_column(JSON)  # Of a drift: what each stretch of commits added.

    comparison: Mapped[Comparison] = relationship()
    step: Mapped[Job | None] = relationship()

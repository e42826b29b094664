"""The tables. They hold data and no behaviour; lab.service changes them.

job ── comparison (one a corpus) ── two runs ── shards while measuring, result pages afterwards
 └── patch and baseline ── subject     └── patch and corpus ── blobs
"""

from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, Enum, ForeignKey, Index, MetaData, String, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from lab.analysis.verdicts import Verdict
from lab.store.columns import AnyText, Instant, Packed, Verbatim, utcnow


class Role(StrEnum):
    VIEWER = "viewer"
    SUBMITTER = "submitter"
    ADMIN = "admin"


class Status(StrEnum):
    """Of a job, a run or a shard."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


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


class AlertState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    ACCEPTED = "accepted"
    INVALID = "invalid"
    RECOVERED = "recovered"


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: AnyText,
        datetime: Instant,
        list[str]: JSON,
        dict[str, Any]: JSON,
        # Plain text, so that a new member needs no migration.
        StrEnum: Enum(StrEnum, native_enum=False, length=20, values_callable=lambda kind: [*map(str, kind)]),
    }


class Record(Base):
    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    created_at: Mapped[datetime] = mapped_column(default=utcnow)


class User(Record):
    __tablename__ = "users"

    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    password_hash: Mapped[str | None]  # None until a login link has been used.


class Token(Record):
    __tablename__ = "tokens"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    name: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    last_used_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]

    user: Mapped[User] = relationship()


class LoginLink(Record):
    """A link that sets a user's password, once."""

    __tablename__ = "login_links"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    secret_hash: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]

    user: Mapped[User] = relationship()


class SignInAttempt(Record):
    """A recent attempt that has not succeeded."""

    __tablename__ = "sign_in_attempts"

    name_hash: Mapped[str]  # People type passwords into the name field.
    address: Mapped[str]


class Blob(Base):
    """Bytes under their SHA-256. Workers fetch all that they need from here, so they share no disk."""

    __tablename__ = "blobs"

    digest: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Subject(Record):
    """A compiler under test. Results may be imported under the name of one that the lab measures too."""

    __tablename__ = "subjects"
    __table_args__ = (UniqueConstraint("name", "kind"),)

    name: Mapped[str]
    kind: Mapped[str]  # A key of lab.subjects.kinds.KINDS.
    settings: Mapped[dict[str, Any] | None]  # For its kind to read, such as a repository.

    builds: Mapped[list["Build"]] = relationship(back_populates="subject", order_by="Build.id")


class Build(Record):
    """One that an admin registered, as it lies on the workers' own disks."""

    __tablename__ = "builds"
    __table_args__ = (UniqueConstraint("subject_id", "name"),)

    subject_id: Mapped[int] = mapped_column(ForeignKey("subjects.id"))
    name: Mapped[str]
    folder: Mapped[str | None]  # Of a JDK.
    command: Mapped[list[str]]  # Of anything else.

    subject: Mapped[Subject] = relationship(back_populates="builds")


class MadeBuild(Base):
    """One that the lab made from source, for every worker with that toolchain to fetch."""

    __tablename__ = "made_builds"

    key: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes] = mapped_column(deferred=True)
    size: Mapped[int]
    used_at: Mapped[datetime]


class Patch(Record):
    """One version of a subject. Immutable."""

    __tablename__ = "patches"

    digest: Mapped[str] = mapped_column(unique=True)
    subject_id: Mapped[int] = mapped_column(ForeignKey("subjects.id"))
    revision: Mapped[str | None]  # A full commit id or a build's name; None for the installed compiler.
    version: Mapped[str]  # The revision as people read it.
    message: Mapped[str]  # The commit's first line.
    diff_blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))
    flags: Mapped[list[str]]
    source_blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))  # If the lab ships it.
    source_hash: Mapped[str]

    subject: Mapped[Subject] = relationship(lazy="joined", innerjoin=True)

    @property
    def label(self) -> str:
        diff = [f"+ diff {self.diff_blob[:7]}"] if self.diff_blob else []
        return " ".join([self.version, *diff, *self.flags])


class Corpus(Record):
    """One version of a corpus. Immutable."""

    __tablename__ = "corpora"
    __table_args__ = (UniqueConstraint("name", "version"),)

    name: Mapped[str]
    version: Mapped[int]
    digest: Mapped[str]
    classes: Mapped[list[str]]  # Each is a blob's digest and a suffix, ".jar", ".class" or ".zip".
    classpath: Mapped[list[str]]
    programs: Mapped[list[str]]
    expected: Mapped[dict[str, str]] = mapped_column(Packed, deferred=True)  # Output, by program.
    profile_blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))
    osr: Mapped[bool]
    case_count: Mapped[int]
    case_names: Mapped[list[str]] = mapped_column(Packed, deferred=True)
    skipped: Mapped[list[str]]  # One sentence for each class file that could not be read.

    @property
    def label(self) -> str:
        return f"{self.name} v{self.version}"

    @property
    def is_files(self) -> bool:
        return any(name.endswith(".zip") for name in self.classes)

    @property
    def is_imported(self) -> bool:
        return not self.classes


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


class Schedule(Record):
    __tablename__ = "schedules"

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
    error: Mapped[str | None]
    finished_at: Mapped[datetime | None]

    patch: Mapped[Patch] = relationship(foreign_keys=patch_id)
    baseline: Mapped[Patch] = relationship(foreign_keys=baseline_id)
    user: Mapped[User | None] = relationship()
    schedule: Mapped[Schedule | None] = relationship()
    night: Mapped["Job | None"] = relationship(remote_side="Job.id")
    comparisons: Mapped[list["Comparison"]] = relationship(back_populates="job", order_by="Comparison.id")


class Comparison(Record):
    """Two runs side by side. The last four columns are filled when both are done."""

    __tablename__ = "comparisons"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    base_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    candidate_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    verdict: Mapped[Verdict | None]
    summary: Mapped[dict[str, Any] | None]
    changes: Mapped[list[Any] | None] = mapped_column(Packed, deferred=True)  # Worst first.
    uncompared: Mapped[list[Any] | None] = mapped_column(Packed, deferred=True)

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


class Alert(Record):
    """One for each patch. A night that could not even be submitted has neither patch nor job."""

    __tablename__ = "alerts"

    patch_id: Mapped[int | None] = mapped_column(ForeignKey("patches.id"), unique=True)
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    schedule_id: Mapped[int | None] = mapped_column(ForeignKey("schedules.id", ondelete="SET NULL"))
    headline: Mapped[str]
    cause: Mapped[str | None]  # What bisecting has found so far, in a sentence.
    culprits: Mapped[list[str] | None]  # The commit; several if some could not be measured.
    state: Mapped[AlertState] = mapped_column(default=AlertState.OPEN, index=True)
    note: Mapped[str] = mapped_column(default="")
    set_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    set_at: Mapped[datetime | None]

    patch: Mapped[Patch | None] = relationship()
    job: Mapped[Job | None] = relationship()
    set_by: Mapped[User | None] = relationship()


class Finding(Record):
    """One thing that an alert is about: a metric, or the failures, got worse from one run to another."""

    __tablename__ = "findings"

    alert_id: Mapped[int] = mapped_column(ForeignKey("alerts.id", ondelete="CASCADE"), index=True)
    corpus: Mapped[str]  # A name, since a finding outlasts a version.
    topic: Mapped[str]  # A metric's name, or FAILURES.
    base_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    candidate_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    over: Mapped[bool] = mapped_column(default=False)  # A history has left that level behind.

    alert: Mapped[Alert] = relationship()


class Delivery(Record):
    """One alert's notification to one endpoint."""

    __tablename__ = "deliveries"
    __table_args__ = (UniqueConstraint("alert_id", "endpoint_hash"),)

    alert_id: Mapped[int] = mapped_column(ForeignKey("alerts.id", ondelete="CASCADE"))
    endpoint_hash: Mapped[str]  # The URL holds a secret.
    attempts: Mapped[int]
    retry_at: Mapped[datetime | None]  # None once it has arrived.


class Tolerance(Record):
    """Replaces a metric's own tolerances, for every version of one corpus."""

    __tablename__ = "tolerances"
    __table_args__ = (UniqueConstraint("corpus", "metric"),)

    corpus: Mapped[str]
    metric: Mapped[str]
    run_tolerance: Mapped[float]
    case_tolerance: Mapped[float]
    case_minimum: Mapped[float]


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


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]  # How many shards it measures at once.
    offers: Mapped[dict[str, Any]]  # By the label of a subject or a build, what runs may need.
    isolation: Mapped[str]
    seen_at: Mapped[datetime]

    @property
    def subjects(self) -> list[str]:
        return list(self.offers)


class Mark(Base):
    """When something that concerns the whole lab last happened, such as a beat or the first start."""

    __tablename__ = "marks"

    name: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]

"""What can be measured, and on what."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lab.store.columns import Packed
from lab.store.models.base import Base, Record
from lab.store.recent import Browsed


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
        return self.label_of(self.version, self.diff_blob, self.flags)

    @staticmethod
    def label_of(version: str, diff_blob: str | None, flags: list[str]) -> str:
        return " ".join([version, *([f"+ diff {diff_blob[:7]}"] if diff_blob else []), *flags])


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
    arguments: Mapped[dict[str, list[str]]] = mapped_column(JSON, server_default="{}")  # By program.
    expected: Mapped[dict[str, str]] = mapped_column(Packed, deferred=True)  # Output, by program.
    profile_blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))
    library_blob: Mapped[str | None]  # The packed class library of a JDK, on which its programs run.
    osr: Mapped[bool]
    case_count: Mapped[int]
    case_names: Mapped[list[str]] = mapped_column(Browsed, deferred=True)
    skipped: Mapped[list[str]]  # One sentence for each class file that could not be read.

    @property
    def label(self) -> str:
        return f"{self.name} v{self.version}"

    @property
    def is_files(self) -> bool:
        return any(name.endswith(".zip") for name in self.classes)

    @property
    def has_library(self) -> bool:
        return self.library_blob is not None

    @property
    def is_imported(self) -> bool:
        return not self.classes


class Tolerance(Record):
    """Replaces a metric's own tolerances, for every version of one corpus."""

    __tablename__ = "tolerances"
    __table_args__ = (UniqueConstraint("corpus", "metric"),)

    corpus: Mapped[str]
    metric: Mapped[str]
    run_tolerance: Mapped[float]
    case_tolerance: Mapped[float]
    case_minimum: Mapped[float]

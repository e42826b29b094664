"""Small tests that were cut from a job's cases."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lab.store.columns import Packed
from lab.store.models.base import Record
from lab.store.models.jobs import Comparison
from lab.store.models.runs import Shard, Status


class Shrink(Record):
    __tablename__ = "shrinks"
    __table_args__ = (UniqueConstraint("comparison_id", "case_name"),)

    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id", ondelete="CASCADE"))
    case_name: Mapped[str]
    shard_id: Mapped[int | None] = mapped_column(ForeignKey("shards.id", ondelete="SET NULL"), index=True)
    ending: Mapped[Status | None]  # Of its last shard. None if that was taken away.
    error: Mapped[str | None]
    result: Mapped[Any] = mapped_column(Packed, nullable=True)  # The best so far.
    kit: Mapped[bytes | None] = mapped_column(deferred=True)  # Its files, as a zip.

    comparison: Mapped[Comparison] = relationship()
    shard: Mapped[Shard | None] = relationship()

"""The lab's own processes."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped, mapped_column

from lab.store.columns import utcnow
from lab.store.models.base import Base

_SILENCE = timedelta(seconds=15)  # Three heartbeats.


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]  # How many shards it measures at once.
    offers: Mapped[dict[str, Any]]  # By the label of a subject or a build, what runs may need.
    isolation: Mapped[str]
    seen_at: Mapped[datetime]

    @classmethod
    def is_up(cls) -> ColumnElement[bool]:
        return cls.seen_at > utcnow() - _SILENCE

    @property
    def subjects(self) -> list[str]:
        return list(self.offers)


class Mark(Base):
    """When something that concerns the whole lab last happened, such as a beat or the first start."""

    __tablename__ = "marks"

    name: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]

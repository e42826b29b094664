"""Alerts, what they are about, and who was told."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lab.store.models.accounts import User
from lab.store.models.base import Record
from lab.store.models.catalog import Patch
from lab.store.models.jobs import Job


class AlertState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    ACCEPTED = "accepted"
    INVALID = "invalid"
    RECOVERED = "recovered"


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
    note: Mapped[str] = mapped_column(default="")  # The newest. Its events have them all.
    set_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    set_at: Mapped[datetime | None]

    patch: Mapped[Patch | None] = relationship()
    job: Mapped[Job | None] = relationship()
    set_by: Mapped[User | None] = relationship()
    events: Mapped[list["AlertEvent"]] = relationship(order_by="AlertEvent.id")


class AlertEvent(Record):
    """A line of an alert's log. It is never changed or deleted."""

    __tablename__ = "alert_events"

    alert_id: Mapped[int] = mapped_column(ForeignKey("alerts.id", ondelete="CASCADE"), index=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # None for the lab itself.
    state: Mapped[AlertState | None]  # None for a note alone.
    note: Mapped[str]

    user: Mapped[User | None] = relationship(lazy="joined")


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

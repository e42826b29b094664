"""People, and how they prove who they are."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lab.store.columns import utcnow
from lab.store.models.base import Record

_IS_PRESENT = text("removed_at IS NULL")


class Role(StrEnum):
    VIEWER = "viewer"
    SUBMITTER = "submitter"
    ADMIN = "admin"


class User(Record):
    """One who is removed keeps their row, so their id is never reused and what they did keeps their name."""

    __tablename__ = "users"
    __table_args__ = (
        Index("ix_users_name", "name", unique=True, sqlite_where=_IS_PRESENT, postgresql_where=_IS_PRESENT),
    )

    name: Mapped[str]
    role: Mapped[Role]
    password_hash: Mapped[str | None]  # None until a login link has been used.
    removed_at: Mapped[datetime | None]

    @property
    def label(self) -> str:
        return f"{self.name} (removed)" if self.removed_at else self.name


class SignIn(Record):
    """One browser's sign-in. Its cookie is worth nothing without this row."""

    __tablename__ = "sign_ins"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    secret_hash: Mapped[str] = mapped_column(unique=True)
    renewed_at: Mapped[datetime] = mapped_column(default=utcnow)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Receipt(Record):
    """A form that has been sent, and the answer that it gets if it is sent again."""

    __tablename__ = "receipts"

    key_hash: Mapped[str] = mapped_column(unique=True)
    # Both are None while the form is being worked on.
    sign_in_id: Mapped[int | None] = mapped_column(ForeignKey("sign_ins.id", ondelete="CASCADE"))
    sealed_answer: Mapped[bytes | None]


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
    made_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # None from the command line.

    user: Mapped[User] = relationship(foreign_keys=user_id)


class SignInAttempt(Record):
    """A recent attempt that has not succeeded."""

    __tablename__ = "sign_in_attempts"

    name_hash: Mapped[str]  # People type passwords into the name field.
    address: Mapped[str]

"""What use cases answer with, and the sessions that they take. Their callers need no more of the store."""

from lab.store.columns import utcnow
from lab.store.database import new_session, transaction
from lab.store.models import (
    ACTIVE,
    Alert,
    AlertState,
    Comparison,
    Corpus,
    Job,
    JobKind,
    Role,
    Run,
    Schedule,
    Status,
    Token,
    User,
)
from lab.store.recent import recent

__all__ = [
    "ACTIVE",
    "Alert",
    "AlertState",
    "Comparison",
    "Corpus",
    "Job",
    "JobKind",
    "Role",
    "Run",
    "Schedule",
    "Status",
    "Token",
    "User",
    "new_session",
    "recent",
    "transaction",
    "utcnow",
]

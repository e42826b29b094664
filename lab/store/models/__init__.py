"""The tables. They hold data and no behaviour; lab.service changes them.

job ── comparison (one a corpus) ── two runs ── shards while measuring, result pages afterwards
 └── patch and baseline ── subject     └── patch and corpus ── blobs
"""

from lab.store.models.accounts import LoginLink, Receipt, Role, SignIn, SignInAttempt, Token, User
from lab.store.models.alerts import Alert, AlertEvent, AlertState, Delivery, Finding
from lab.store.models.base import Base, Record
from lab.store.models.catalog import Blob, Build, Corpus, MadeBuild, Patch, Subject, Tolerance
from lab.store.models.fleet import Mark, Worker
from lab.store.models.jobs import (
    OF_A_SCHEDULE,
    QUIET,
    Bisection,
    Comparison,
    Job,
    JobKind,
    Priority,
    Schedule,
)
from lab.store.models.runs import (
    ACTIVE,
    CheckReport,
    Explanation,
    ResultPage,
    Run,
    Shard,
    Status,
    StoredCount,
)
from lab.store.models.shrinks import Shrink

__all__ = [
    "ACTIVE",
    "OF_A_SCHEDULE",
    "QUIET",
    "Alert",
    "AlertEvent",
    "AlertState",
    "Base",
    "Bisection",
    "Blob",
    "Build",
    "CheckReport",
    "Comparison",
    "Corpus",
    "Delivery",
    "Explanation",
    "Finding",
    "Job",
    "JobKind",
    "LoginLink",
    "MadeBuild",
    "Mark",
    "Patch",
    "Priority",
    "Receipt",
    "Record",
    "ResultPage",
    "Role",
    "Run",
    "Schedule",
    "Shard",
    "Shrink",
    "SignIn",
    "SignInAttempt",
    "Status",
    "StoredCount",
    "Subject",
    "Token",
    "Tolerance",
    "User",
    "Worker",
]

"""Reading what a job's comparisons found."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.amending import combine
from lab.analysis.checks import Findings
from lab.analysis.summary import Summary
from lab.service.catalog import subjects
from lab.store import summaries
from lab.store.models import ACTIVE, Bisection, Comparison, Job
from lab.subjects.kinds.kind import Capability
from lab.wording.checks import NOTHING


def summary(comparison: Comparison) -> Summary | None:
    """None until both runs are done."""
    return None if comparison.summary is None else summaries.read(comparison)


def job_summary(job: Job) -> Summary | None:
    """All of a job's corpora together."""
    parts = [part for part in map(summary, job.comparisons) if part]
    return combine(parts) if len(parts) == len(job.comparisons) else None


def checks(job: Job) -> Findings | None:
    """None unless its check stage has ended."""
    whole = job_summary(job)
    return whole.checks if whole else None


def checked(job: Job) -> str:
    """The line that stands beside its verdict."""
    if job.checked:
        return job.checked
    if not subjects.can(job.patch.subject, Capability.CHECK):
        return f"{NOTHING} The lab cannot run its checks on {job.patch.subject.name}."
    return "The checks have not ended yet." if job.status in ACTIVE else NOTHING


def bisection(session: Session, job: Job) -> Bisection | None:
    return session.scalar(select(Bisection).join(Bisection.comparison).where(Comparison.job_id == job.id))

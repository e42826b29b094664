"""Reading what a job's comparisons found."""

from itertools import compress
from operator import itemgetter
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.amending import combine
from lab.analysis.cases import are_found
from lab.analysis.checks import Findings
from lab.analysis.summary import Change, Summary
from lab.analysis.verdicts import Verdict
from lab.service import paging
from lab.service.catalog import subjects
from lab.store import summaries
from lab.store.models import ACTIVE, Bisection, Comparison, Job
from lab.subjects.kinds.kind import Capability
from lab.wording.checks import NOTHING

CASE, METRIC, BASE, CANDIDATE = map(Change._fields.index, ("case", "metric", "base", "candidate"))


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


def changes(
    comparison: Comparison,
    *,
    metric: str | None = None,
    search: str = "",
    page: int = 1,
    size: int = paging.PAGE_SIZE,
) -> paging.Page[Change]:
    """Every exact difference, worst first."""
    return as_changes(paging.of_list(stored_changes(comparison, metric, search), page, size))


def stored_changes(comparison: Comparison, metric: str | None, search: str = "") -> list[list[Any]]:
    """Each as the list of a Change's fields. There may be 100,000, and a page needs few as objects."""
    rows = comparison.changes or []
    if metric:
        rows = [row for row in rows if row[METRIC] == metric]
    if search:
        rows = [*compress(rows, are_found(search, map(itemgetter(CASE), rows)))]
    return rows


def as_changes(page: paging.Page[list[Any]]) -> paging.Page[Change]:
    return page.holding([Change(case, kind, Verdict(word), *rest) for case, kind, word, *rest in page.items])

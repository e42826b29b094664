"""Looking into a comparison: its changes in another order, their distribution, and one case in full."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from lab.analysis import gaps
from lab.analysis.cases import CaseResult
from lab.analysis.gaps import GapKind, Uncompared
from lab.analysis.metrics import relative_change, significant
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.errors import NotFound
from lab.service import paging
from lab.service.measure import runs
from lab.service.results import comparisons
from lab.service.results.comparisons import BASE, CANDIDATE, CASE
from lab.store import results
from lab.store.models import Comparison, Job

BIN_EDGES = (0, 0.01, 0.05, 0.25, 0.5)


class Order(StrEnum):
    WORST = "worst"
    CASE = "case"
    BASE = "base"
    CANDIDATE = "candidate"
    DIFFERENCE = "difference"
    CHANGE = "change"


_KEYS: dict[Order, Callable[[list[Any]], Any]] = {
    Order.CASE: itemgetter(CASE),
    Order.BASE: lambda row: row[BASE] or 0,
    Order.CANDIDATE: lambda row: row[CANDIDATE] or 0,
    Order.DIFFERENCE: lambda row: (row[CANDIDATE] or 0) - (row[BASE] or 0),
    Order.CHANGE: lambda row: relative_change(row[BASE] or 0, row[CANDIDATE] or 0),
}


@dataclass(frozen=True)
class Bin:
    """The cases that rose, or fell, by at least `least` and by less than the next edge."""

    rose: bool
    least: float
    cases: int


def comparison_of(job: Job, corpus: str | None) -> Comparison:
    """The job's comparison over that corpus, or with no name the one that has the worst verdict."""
    named = [each for each in job.comparisons if not corpus or each.candidate.corpus.name == corpus]
    if not named:
        raise NotFound(f"Job {job.id} did not measure a corpus {corpus!r}.")
    return min(named, key=lambda each: list(Verdict).index(each.verdict or Verdict.ERROR))


def changes(
    comparison: Comparison,
    *,
    metric: str | None = None,
    search: str = "",
    order: Order = Order.WORST,
    reverse: bool = False,
    page: int = 1,
    size: int = sys.maxsize,
) -> paging.Page[Change]:
    rows = comparisons.stored_changes(comparison, metric, search)
    if order is Order.WORST:
        return comparisons.as_changes(paging.of_list(rows[::-1] if reverse else rows, page, size))
    return comparisons.as_changes(paging.of_sorted(rows, page, size, key=_KEYS[order], reverse=reverse))


def movement(row: Change) -> tuple[float | None, float | None]:
    """Its difference and its relative change, which it can be sorted by."""
    if row.base is None or row.candidate is None:
        return None, None
    return significant(row.candidate - row.base), significant(relative_change(row.base, row.candidate))


def uncompared(
    session: Session,
    comparison: Comparison,
    *,
    why: GapKind | None = None,
    page: int = 1,
    size: int = sys.maxsize,
) -> paging.Page[Uncompared]:
    """The cases that are on one side only, or fail on both."""
    rows = comparison.uncompared
    if rows is None and comparison.has_changes:  # Release 0.1 only counted them.
        sides = (results.load(session, run) for run in (comparison.base_id, comparison.candidate_id))
        rows = gaps.uncompared(*sides, same_cases=runs.have_same_cases(comparison))
    return paging.of_list(
        [Uncompared(case, GapKind(its)) for case, its in rows or [] if why in (None, its)], page, size
    )


def distribution(comparison: Comparison, metric: str) -> list[Bin]:
    """The cases in which a metric moved, from the largest fall to the largest rise."""
    rows = comparisons.stored_changes(comparison, metric)
    base, candidate = (
        np.fromiter(map(itemgetter(side), rows), float, len(rows)) for side in (BASE, CANDIDATE)
    )
    with np.errstate(all="ignore"):
        moves = np.nan_to_num((candidate - base) / abs(base))
    # With a margin, so that 100 → 105 and 0.2 → 0.21 are both on the edge of 5%.
    edges = np.take(BIN_EDGES, np.searchsorted(BIN_EDGES, abs(moves) + 1e-12, side="right") - 1)
    bins = [*((False, edge) for edge in reversed(BIN_EDGES)), *((True, edge) for edge in BIN_EDGES)]
    return [Bin(rose, least, int(np.sum(((moves > 0) == rose) & (edges == least)))) for rose, least in bins]


def estimated_changes(comparison: Comparison, case: str) -> dict[str, Change]:
    """By metric, what pairs or samples bore out for one case. Its two results show what is exact."""
    summary = comparisons.summary(comparison)
    moved = (each for each in (summary.metrics if summary else ()) if each.worse or each.better)
    names = [each.metric.name for each in moved if each.metric.kind != "exact"]
    rows = changes(comparison, search=case).items if names else []  # There may be 100,000 to unpack.
    return {row.metric: row for row in rows if row.case == case and row.metric in names and row.metric}


def both_sides(
    session: Session, comparison: Comparison, case: str
) -> tuple[CaseResult | None, CaseResult | None]:
    """A case under the baseline and under the patch."""
    measured = [run.id for run in (comparison.base, comparison.candidate) if run.page_count]
    found = results.load_case(session, case, measured)
    if not found:
        raise NotFound(f"Job {comparison.job_id} has no result for {case!r}.")
    return found.get(comparison.base_id), found.get(comparison.candidate_id)

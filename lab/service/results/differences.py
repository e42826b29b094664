"""The differences that a comparison found: chosen, sorted, a page at a time, or as a distribution."""

import sys
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from lab.analysis.metrics import relative_change, significant
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.service import paging
from lab.service.results import comparisons
from lab.store.differences import Differences
from lab.store.models import Comparison

BIN_EDGES = (0, 0.01, 0.05, 0.25, 0.5)


class Order(StrEnum):
    WORST = "worst"
    CASE = "case"
    BASE = "base"
    CANDIDATE = "candidate"
    DIFFERENCE = "difference"
    CHANGE = "change"


@dataclass(frozen=True)
class Bin:
    """The cases that rose, or fell, by at least `least` and by less than the next edge."""

    rose: bool
    least: float
    cases: int


def of(
    comparison: Comparison,
    *,
    metric: str | None = None,
    search: str = "",
    order: Order = Order.WORST,
    reverse: bool = False,
    page: int = 1,
    size: int = sys.maxsize,
) -> paging.Page[Change]:
    rows = _differences(comparison)
    places = rows.chosen(metric, search)
    if order is Order.WORST:
        shown = paging.of_list((places[::-1] if reverse else places).tolist(), page, size)
    elif order is Order.CASE:
        shown = paging.of_sorted(places.tolist(), page, size, key=rows.cases.__getitem__, reverse=reverse)
    else:
        keys = _numbers(order, *rows.values[:, places])
        ranking = np.argsort(-keys if reverse else keys, stable=True)
        shown = paging.of_list(places[ranking].tolist(), page, size)
    chosen = map(rows.__getitem__, shown.items)
    return shown.holding([Change(case, kind, Verdict(word), *rest) for case, kind, word, *rest in chosen])


def cases(comparison: Comparison, metric: str | None) -> frozenset[str]:
    rows = _differences(comparison)
    return frozenset(rows.cases[rows.chosen(metric)]) if metric else rows.case_set


def movement(row: Change) -> tuple[float | None, float | None]:
    """Its difference and its relative change, which it can be sorted by."""
    if row.base is None or row.candidate is None:
        return None, None
    return significant(row.candidate - row.base), significant(relative_change(row.base, row.candidate))


def distribution(comparison: Comparison, metric: str) -> list[Bin]:
    """The cases in which a metric moved, from the largest fall to the largest rise."""
    rows = _differences(comparison)
    moves = _numbers(Order.CHANGE, *rows.values[:, rows.chosen(metric)])
    # With a margin, so that 100 → 105 and 0.2 → 0.21 are both on the edge of 5%.
    steps = np.searchsorted(BIN_EDGES, abs(moves) + 1e-12, side="right")
    counts = np.bincount(
        len(BIN_EDGES) + np.where(moves > 0, steps - 1, -steps), minlength=2 * len(BIN_EDGES)
    )
    bins = [*((False, edge) for edge in reversed(BIN_EDGES)), *((True, edge) for edge in BIN_EDGES)]
    return [Bin(rose, least, int(cases)) for (rose, least), cases in zip(bins, counts, strict=True)]


def estimated(comparison: Comparison, case: str) -> dict[str, Change]:
    """By metric, what pairs or samples bore out for one case. Its two results show what is exact."""
    summary = comparisons.summary(comparison)
    moved = (each for each in (summary.metrics if summary else ()) if each.worse or each.better)
    names = [each.metric.name for each in moved if each.metric.kind != "exact"]
    rows = of(comparison, search=case).items if names else []  # There may be 100,000 to unpack.
    return {row.metric: row for row in rows if row.case == case and row.metric in names and row.metric}


def _differences(comparison: Comparison) -> Differences:
    """Those that this session has written are a plain list."""
    rows = comparison.changes
    return rows if isinstance(rows, Differences) else Differences(rows or ())


def _numbers(order: Order, base: NDArray[np.float64], candidate: NDArray[np.float64]) -> NDArray[np.float64]:
    if order is Order.CHANGE:
        with np.errstate(all="ignore"):
            return np.nan_to_num((candidate - base) / abs(base))
    return {Order.BASE: base, Order.CANDIDATE: candidate, Order.DIFFERENCE: candidate - base}[order]

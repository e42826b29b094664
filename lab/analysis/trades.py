"""Finds the cases that traded length for cost, either way. Fast comes before small."""

from collections.abc import Iterable, Iterator

from lab.analysis.gaps import Pair
from lab.analysis.metrics import COST, METRICS, Metric

# The cost's move over the length's, both in percent. A trifling gain must not excuse any bloat.
_LEAST_SHARE = 0.1
_STEPS, _MORE_STEPS = "interpreted", 0.01


def interprets_more(pairs: Iterable[Pair]) -> bool:
    """Then compiled code may only seem to do less."""
    steps = [
        (a.metrics[_STEPS], b.metrics[_STEPS])
        for a, b in pairs
        if _STEPS in a.metrics.keys() & b.metrics.keys()
    ]
    return sum(new for _, new in steps) > (1 + _MORE_STEPS) * sum(old for old, _ in steps)


def for_speed(metric: Metric, pairs: Iterable[Pair]) -> set[str]:
    """The cases that grew, and cost less for it."""
    return {
        case
        for case, growth, rise in _moves(metric, pairs)
        if growth > 0 and rise is not None and -rise >= _LEAST_SHARE * growth
    }


def for_size(metric: Metric, pairs: Iterable[Pair]) -> set[str]:
    """The cases that shrank, and cost more for it, or may."""
    return {
        case
        for case, growth, rise in _moves(metric, pairs)
        if growth < 0 and (rise is None or rise >= _LEAST_SHARE * -growth)
    }


def _moves(metric: Metric, pairs: Iterable[Pair]) -> Iterator[tuple[str, float, float | None]]:
    """Each case that has a cost, its growth, and the rise of that cost, if the two can be compared."""
    cost = METRICS[COST]
    for before, after in pairs:
        old, new = before.metrics, after.metrics
        if cost.measured(old) and cost.measured(new):
            is_known = cost.can_compare(old, new) and not interprets_more([(before, after)])
            rise = cost.worsening(old[COST], new[COST]) if is_known else None
            yield after.case, metric.worsening(old[metric.name], new[metric.name]), rise

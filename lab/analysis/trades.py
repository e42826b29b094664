"""Finds the cases whose code grew longer in order to cost less. Fast comes before small."""

from collections.abc import Iterable

from lab.analysis.gaps import Pair
from lab.analysis.metrics import COST, METRICS, Metric

# Of the growth, both in percent. A trifling gain must not excuse any bloat that comes with it.
_LEAST_GAIN = 0.1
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
    cost, traded = METRICS[COST], set[str]()
    for before, after in pairs:
        old, new = before.metrics, after.metrics
        if (
            cost.measured(old)
            and cost.measured(new)
            and cost.can_compare(old, new)
            and not interprets_more([(before, after)])
        ):
            growth = metric.worsening(old[metric.name], new[metric.name])
            if growth > 0 and -cost.worsening(old[COST], new[COST]) >= _LEAST_GAIN * growth:
                traded.add(after.case)
    return traded

"""Finds the cases whose code grew longer in order to cost less. Fast comes before small."""

from collections.abc import Iterable

from lab.analysis.gaps import Pair
from lab.analysis.metrics import COST, METRICS, Metric

# Of the growth, both in percent. A trifling gain must not excuse any bloat that comes with it.
_LEAST_GAIN = 0.1


def for_speed(metric: Metric, pairs: Iterable[Pair]) -> set[str]:
    cost, traded = METRICS[COST], set[str]()
    for before, after in pairs:
        old, new = before.metrics, after.metrics
        if cost.measured(old) and cost.measured(new) and cost.can_compare(old, new):
            growth = metric.worsening(old[metric.name], new[metric.name])
            if growth > 0 and -cost.worsening(old[COST], new[COST]) >= _LEAST_GAIN * growth:
                traded.add(after.case)
    return traded

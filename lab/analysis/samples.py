"""Whether a noisy metric moved, judged from samples that each side took by itself: Welch's t-test."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

ALPHA = 0.01

# Two timings can agree by the grain of the clock alone.
_ENOUGH_TO_BE_CONSTANT = 3
_ENOUGH_TO_PREDICT = 5


def p_value(base: Sequence[float], candidate: Sequence[float]) -> float | None:
    """Two-sided. None when the samples are too few to show their noise."""
    few, many = sorted((base, candidate), key=len)
    if len(few) == 1 and len(many) >= _ENOUGH_TO_PREDICT:  # Could it be one more of those?
        spread = math.sqrt(_variance(many) * (1 + 1 / len(many)))
        return (
            _tails(abs(few[0] - fmean(many)) / spread, len(many) - 1) if spread else float(few[0] == many[0])
        )
    if len(few) < 2:
        return None
    errors = [_variance(side) / len(side) for side in (base, candidate)]
    if not (error := sum(errors)):
        return float(base[0] == candidate[0]) if len(few) >= _ENOUGH_TO_BE_CONSTANT else None
    freedom = 1 / sum(
        (e / error) ** 2 / (len(side) - 1) for e, side in zip(errors, (base, candidate), strict=True)
    )
    return _tails(abs(fmean(candidate) - fmean(base)) / math.sqrt(error), freedom)


def discoveries(p_values: Mapping[str, float]) -> set[str]:
    """Those that are real, with a share ALPHA of false ones at most (Benjamini and Hochberg)."""
    ranked = sorted(p_values, key=p_values.__getitem__)
    while ranked and p_values[ranked[-1]] > ALPHA * len(ranked) / len(p_values):
        ranked.pop()
    return set(ranked)


def sums_differ(cases: Sequence[tuple[Sequence[float], Sequence[float]]]) -> bool:
    """Cases that ran together share their noise, so the first samples are added up, then the second."""
    sides = list(zip(*cases, strict=True))
    if not sides or any(len({len(each) for each in side}) > 1 for side in sides):
        return False
    p = p_value(*([math.fsum(run) for run in zip(*side, strict=True)] for side in sides))
    return p is not None and p <= ALPHA


def _variance(values: Sequence[float]) -> float:
    """`statistics.variance` computes in fractions, which takes ten times as long."""
    if min(values) == max(values):
        return 0
    return math.dist(values, [fmean(values)] * len(values)) ** 2 / (len(values) - 1)


def _tails(t: float, freedom: float) -> float:
    """Of Student's distribution. Each way has the series that converges sooner."""
    if (square := t * t) < min(freedom, 16):
        return 1 - _beta(square / (freedom + square), 0.5, freedom / 2)
    return _beta(freedom / (freedom + square), freedom / 2, 0.5)


def _beta(x: float, a: float, b: float) -> float:
    """The regularized incomplete beta function, by its hypergeometric series."""
    total, term, n = 0.0, 1.0, 0
    while term > 1e-12 * total:
        total += term
        term *= x * (a + b + n) / (a + 1 + n)
        n += 1
    scale = math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b)
    return x and total * math.exp(scale + a * math.log(x) + b * math.log1p(-x))

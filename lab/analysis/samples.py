"""Tests whether a noisy metric moved, from samples that each side took by itself: Welch's t-test.

SciPy is imported late, since it is slow to load and exact metrics need none of it.
"""

from collections.abc import Sequence
from itertools import chain
from math import fsum

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.01

# Two timings can agree by the grain of the clock alone.
_ENOUGH_TO_BE_CONSTANT = 3
_ENOUGH_TO_PREDICT = 5

Samples = tuple[Sequence[float], Sequence[float]]
"""One case's: the baseline's, then the candidate's."""
Numbers = NDArray[np.float64]


def p_values(cases: Sequence[Samples]) -> Numbers:
    """Two-sided. NaN where the samples are too few to show their noise."""
    return _test(*map(_moments, zip(*cases, strict=True))) if cases else np.empty(0)


def discoveries(p: Sequence[float] | Numbers, rate: float = ALPHA) -> NDArray[np.bool_]:
    """Which are real, with that share of false ones at most (Benjamini and Hochberg). NaN is no test."""
    from scipy.stats import false_discovery_control

    values = np.asarray(p, dtype=np.float64)
    real = ~np.isnan(values)
    real[real] = false_discovery_control(values[real]) <= rate
    return real


def shift_of_sum(cases: Sequence[Samples]) -> float:
    """How far the sum over the cases moved, or 0 if that may be noise.

    A lone sample needs another test than several do, so the cases of the commonest sort speak for all.
    """
    sorts: dict[tuple[bool, bool], list[Samples]] = {}
    for base, candidate in cases:
        if len(base) > 1 or len(candidate) > 1:
            sorts.setdefault((len(base) > 1, len(candidate) > 1), []).append((base, candidate))
    if not sorts:
        return 0
    old, new = map(_moments_of_sum, zip(*max(sorts.values(), key=len), strict=True))
    return float(new[0, 0] - old[0, 0]) if _test(old, new)[0] <= ALPHA else 0


def _moments_of_sum(side: Sequence[Sequence[float]]) -> Numbers:
    """Cases that ran together share their noise, so the first samples are added up, then the second.

    Cases with another number of samples are added up apart. Their deviations add too, which is the most
    that shared noise could give, and the count leans to that of the noisiest.
    """
    by_count: dict[int, list[Sequence[float]]] = {}
    for case in side:
        by_count.setdefault(len(case), []).append(case)
    sums = [[*map(fsum, zip(*alike, strict=True))] for alike in by_count.values()]
    means, deviations, counts = _moments(sums)
    count = np.average(counts, weights=deviations / counts) if deviations.any() else counts.max()
    return np.array([[means.sum()], [deviations.sum()], [round(count, 6)]])


def _moments(side: Sequence[Sequence[float]]) -> Numbers:
    """Three rows: each case's mean, standard deviation and count."""
    counts = np.fromiter(map(len, side), dtype=np.intp)
    values = np.fromiter(chain.from_iterable(side), dtype=np.float64, count=counts.sum())
    starts = counts.cumsum() - counts
    # Measured from its first sample, a constant case has a deviation of exactly 0.
    offsets = values - values[starts].repeat(counts)
    means = np.add.reduceat(offsets, starts) / counts
    squares = np.add.reduceat((offsets - means.repeat(counts)) ** 2, starts)
    return np.stack([values[starts] + means, np.sqrt(squares / np.maximum(counts - 1, 1)), counts])


def _test(base: Numbers, candidate: Numbers) -> Numbers:
    from scipy.stats import ttest_ind_from_stats

    few, many = np.sort([base[2], candidate[2]], axis=0)
    with np.errstate(all="ignore"):
        # Could a lone sample be one more of the other side's? That is the test with one variance for both.
        welch, pooled = (ttest_ind_from_stats(*base, *candidate, equal_var=it).pvalue for it in (False, True))
    constant = base[1] + candidate[1] == 0
    p = np.where(constant, base[0] == candidate[0], np.where(few == 1, pooled, welch))
    enough = np.where(few == 1, many >= _ENOUGH_TO_PREDICT, ~constant | (few >= _ENOUGH_TO_BE_CONSTANT))
    return np.where(enough, p, np.nan)

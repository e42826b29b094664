"""Judge CPU times that were measured in pairs, the baseline and the candidate back to back.

Everything rests on Wilcoxon's signed-rank test of the pairs' log ratios, and on the estimate and the
interval that go with it (Hodges and Lehmann's). When a coin decides which side of each pair runs
first, the test is exact, however correlated or heavy-tailed the noise.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lab.analysis.samples import discoveries
from lab.analysis.verdicts import Verdict

Pair = tuple[float, float]
"""The baseline's CPU seconds, then the candidate's."""

ALPHA = 0.01
MARGIN = 0.03
BUDGET = 60
MAX_PAIRS = 500
FIRST_LOOK = 12  # With fewer pairs, not even a clean sweep is significant.

FALSE_DISCOVERY_RATE = 0.01
METHOD_MARGIN = 0.25
MAX_SUSPECTS = 50
METHOD_PAIRS = 24  # How often to measure the suspects again.

_CLOCK_TICK = 1e-6  # Stands in for a time of zero, which has no ratio.


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None
    """None while more pairs are needed."""
    pairs: int
    """How many pairs the figures rest on."""
    change: float | None = None
    """Relative: 0.1 is 10% slower."""
    interval: tuple[float, float] | None = None
    """With probability 1 - ALPHA, the intervals of all metrics and looks hold their true changes."""


@dataclass(frozen=True)
class MethodChange:
    case: str
    change: float
    p_value: float


def candidate_first(comparison: str, pair: int) -> bool:
    """The coin that orders a pair. It falls the same way when the work is retried."""
    return random.Random(f"{comparison}/{pair}").random() < 0.5


def looks(budget: int) -> list[int]:
    """The numbers of pairs at which a decision is tried. Each is about half as many again."""
    if not 1 <= budget <= MAX_PAIRS:
        raise ValueError(f"the budget must be between 1 and {MAX_PAIRS} pairs, not {budget}")
    counts = []
    count = FIRST_LOOK
    while count * 1.2 <= budget:
        counts.append(count)
        count = 2 * math.ceil(count * 0.75)
    return [*counts, budget]


def judge(
    pairs: Sequence[Pair],
    *,
    metrics: int,
    margin: float = MARGIN,
    budget: int = BUDGET,
    out_of_time: bool = False,
) -> Judgement:
    """Decide one of a comparison's `metrics` timed metrics from its pairs so far, oldest first.

    Only the planned looks count and the first decision stands, so asking after every pair, or
    measuring on for another metric's sake, spends nothing more. `out_of_time` ends the budget early.
    """
    ratios = _log_ratios(pairs)
    planned = looks(budget)
    alpha = ALPHA / (metrics * len(planned))
    used, change, interval = 0, None, None
    for count in planned:
        if count > len(pairs):
            if out_of_time:
                break
            return Judgement(None, used, change, interval)
        averages = _walsh_averages(ratios[:count])
        used, change, interval = count, _estimate(averages), _interval(averages, count, alpha)
        if interval and (verdict := _verdict(change, *interval, margin)):
            return Judgement(verdict, used, change, interval)
    return Judgement(Verdict.INCONCLUSIVE, used, change, interval)


def estimate(pairs: Sequence[Pair]) -> float:
    """The relative change, even from too few pairs to judge."""
    return _estimate(_walsh_averages(_log_ratios(pairs)))


def _verdict(change: float, low: float, high: float, margin: float) -> Verdict | None:
    if low > 0 and change >= margin:
        return Verdict.REGRESSION
    if high < 0 and change <= -margin:
        return Verdict.IMPROVEMENT
    if -margin < low and high < margin:
        return Verdict.UNCHANGED
    return None


def suspects(
    cases: Mapping[str, Sequence[Pair]], margin: float = METHOD_MARGIN, limit: int = MAX_SUSPECTS
) -> list[str]:
    """The methods worth measuring again: those that seem to have moved, by the most seconds first."""
    seconds = {}
    for case, pairs in cases.items():
        # Half the margin, so that noise does not hide a method that is just over it.
        if pairs and abs(math.expm1(np.median(_log_ratios(pairs)))) >= margin / 2:
            seconds[case] = abs(float(np.median([candidate - base for base, candidate in pairs])))
    return sorted(seconds, key=lambda case: (-seconds[case], case))[:limit]


def flag_methods(
    measured_again: Mapping[str, Sequence[Pair]], *, metrics: int, margin: float = METHOD_MARGIN
) -> list[MethodChange]:
    """The suspects that did move, the most slowed first, by Benjamini and Hochberg's procedure.

    The pairs must be fresh: those that made a method a suspect were picked for looking extreme.
    """
    large = []
    for case, pairs in measured_again.items():
        if pairs:
            averages = _walsh_averages(_log_ratios(pairs))
            if abs(change := _estimate(averages)) >= margin:
                large.append(MethodChange(case, change, _p_value(averages, len(pairs))))
    # The others were tested too.
    p_values = [method.p_value for method in large] + [1.0] * (len(measured_again) - len(large))
    real = compress(large, discoveries(p_values, FALSE_DISCOVERY_RATE / metrics))
    return sorted(real, key=lambda method: (-method.change, method.case))


def _log_ratios(pairs: Sequence[Pair]) -> NDArray[np.float64]:
    seconds = np.array(pairs, dtype=np.float64).reshape(len(pairs), 2)
    if not (np.isfinite(seconds) & (seconds >= 0)).all():
        raise ValueError("a CPU time must be a finite number, and not negative")
    seconds = np.maximum(seconds, _CLOCK_TICK)
    return np.log(seconds[:, 1] / seconds[:, 0])


def _walsh_averages(ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean of every two, and each by itself, sorted. The signed-rank sum counts the positive ones."""
    return np.sort(np.add.outer(ratios, ratios)[np.tri(len(ratios), dtype=bool)] / 2)


def _estimate(averages: NDArray[np.float64]) -> float:
    return math.expm1(np.median(averages))


def _interval(averages: NDArray[np.float64], pairs: int, alpha: float) -> tuple[float, float] | None:
    """None when there are too few pairs to rule anything out."""
    rejected = int(np.searchsorted(_rank_sum_cdf(pairs), alpha / 2, side="right"))
    return (math.expm1(averages[rejected - 1]), math.expm1(averages[-rejected])) if rejected else None


def _p_value(averages: NDArray[np.float64], pairs: int) -> float:
    """Two-sided. A tie counts against a change."""
    against = min(int((averages <= 0).sum()), int((averages >= 0).sum()))
    return min(2 * float(_rank_sum_cdf(pairs)[against]), 1.0)


@lru_cache(maxsize=32)
def _rank_sum_cdf(pairs: int) -> NDArray[np.float64]:
    """The chance that the signed-rank sum is at most each value, when each sign is a coin toss."""
    chances = np.zeros(pairs * (pairs + 1) // 2 + 1)
    chances[0] = 1.0
    for rank in range(1, pairs + 1):
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return chances.cumsum()

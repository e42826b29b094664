"""What a comparison can conclude, and what a metric's tolerances make of two numbers."""

from collections.abc import Iterable
from enum import StrEnum

from lab.analysis.metrics import Metric


class Verdict(StrEnum):
    """In order of precedence: a gain never offsets a loss."""

    ERROR = "error"
    REGRESSION = "regression"
    IMPROVEMENT = "improvement"
    UNCHANGED = "unchanged"
    INCONCLUSIVE = "inconclusive"


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.UNCHANGED)


def strictly(verdicts: Iterable[Verdict]) -> Verdict:
    """As `overall`, but unchanged only if every one is."""
    return overall(verdict for verdict in verdicts if verdict is not Verdict.UNCHANGED)


def case_verdict(metric: Metric, base: float | None, candidate: float | None) -> Verdict:
    if base is None or candidate is None or abs(candidate - base) < metric.case_minimum:
        return Verdict.UNCHANGED
    return _judge(metric.worsening(base, candidate), metric.case_tolerance)


def total_verdict(metric: Metric, base: float | None, candidate: float | None) -> Verdict:
    if base is None or candidate is None:
        return Verdict.INCONCLUSIVE
    if is_below_floor(metric, base, candidate):
        return Verdict.UNCHANGED
    return _judge(metric.worsening(base, candidate), metric.run_tolerance)


def is_below_floor(metric: Metric, base: float, candidate: float) -> bool:
    """Near zero, a noisy total moves by percentages that mean nothing. An exact difference is real."""
    return metric.kind == "noisy" and abs(candidate - base) < metric.case_minimum


def _judge(worsening: float, tolerance: float) -> Verdict:
    if abs(worsening) <= tolerance:
        return Verdict.UNCHANGED
    return Verdict.REGRESSION if worsening > 0 else Verdict.IMPROVEMENT

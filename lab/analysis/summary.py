"""What a comparison holds, and how its one verdict follows from its parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lab.analysis.cases import OK
from lab.analysis.checks import Findings
from lab.analysis.gaps import Gap
from lab.analysis.metrics import RUN_TIME, Metric, Total
from lab.analysis.verdicts import Verdict, overall, strictly

FAILURES = "failures"  # Stands for the cases that newly fail or lose a metric, where a metric's name could.


class Change(NamedTuple):
    """One difference in one case: a metric moved, or, with no `metric`, its status or its code changed.

    `verdict` is `unchanged` for a difference within the tolerance.
    """

    case: str
    kind: str
    verdict: Verdict
    metric: str | None = None
    base: float | None = None
    candidate: float | None = None
    status: str = OK
    reason: str | None = None

    def worsening(self, metric: Metric) -> float:
        return metric.worsening(self.base or 0, self.candidate or 0)


@dataclass(frozen=True)
class Coverage:
    compared: int = 0  # Both sides are `ok`, or a last good result stands in. Totals cover these alone.
    changed: int = 0  # Of those, the ones with any exact difference.
    failed: int = 0  # Newly.
    fixed: int = 0
    still_failing: int = 0
    only_base: int = 0
    only_candidate: int = 0


@dataclass(frozen=True)
class Growth:
    name: str
    share: float  # Of all that grew.


@dataclass(frozen=True)
class Counted:
    """The instructions that each side executed and, for a regression, where more work was done."""

    counter: str
    base: int
    candidate: int
    phases: tuple[Growth, ...] = ()
    functions: tuple[Growth, ...] = ()


@dataclass(frozen=True)
class Timing:
    """What counts, or else pairs of processes, showed of a timed metric, over a sample of the cases."""

    verdict: Verdict  # Of the sample's total, whatever single cases did.
    change: float
    interval: tuple[float, float] | None  # None with too few pairs.
    pairs: int
    cases: int
    cpu: str
    counted: Counted | None = None


@dataclass(frozen=True)
class MetricSummary:
    metric: Metric
    base: Total
    candidate: Total
    verdict: Verdict
    worse: int = 0  # Cases, by any amount.
    better: int = 0
    regressed: int = 0  # Cases, by more than the tolerance.
    timing: Timing | None = None  # With it, `base` and `candidate` are the sample's.
    of_runs: tuple[Total, Total] | None = None  # Once pairs have amended those two: what they were before.
    traded: int = 0  # Cases that grew to cost less, if without them the total is no regression.
    dearer: int = 0  # Cases that shrank at a higher or unknown cost, if without them it is no improvement.


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    cases: Coverage
    metrics: list[MetricSummary]
    accepted: tuple[str, ...] = ()  # What would be a regression, were it not accepted or `restored`.
    has_baseline: bool = True
    gaps: tuple[Gap, ...] = ()  # All that was not compared.
    restored: tuple[str, ...] = ()  # Those of `accepted` that only go back to their last good values.
    checks: Findings | None = None
    miscompiled: tuple[str, ...] = ()  # Methods of the corpus.
    unjudged_corpora: tuple[bool, ...] = ()  # Of several as one: each one's `is_smaller_at_unknown_speed`.

    def of(self, metric: str) -> MetricSummary | None:
        return next((each for each in self.metrics if each.metric.name == metric), None)

    @property
    def has_failures(self) -> bool:
        """Whether FAILURES is a cause of regression."""
        is_lost = any(gap.verdict is Verdict.REGRESSION for gap in self.gaps)
        return (bool(self.cases.failed) or is_lost) and FAILURES not in self.accepted

    @property
    def is_smaller_at_unknown_speed(self) -> bool:
        """For one corpus. The speed of its programs says nothing of another's."""
        size, speeds = self.of("code_size"), filter(None, map(self.of, (RUN_TIME, "instructions")))
        is_smaller = size is not None and size.verdict is Verdict.IMPROVEMENT
        return is_smaller and all(it.verdict is Verdict.INCONCLUSIVE or not it.base.value for it in speeds)


def judged(summary: Summary) -> Summary:
    verdict = Verdict.REGRESSION if summary.has_failures else _verdict(summary.cases, summary.metrics)
    return replace(summary, verdict=held_back(verdict, summary.gaps))


def held_back(verdict: Verdict, found: Iterable[Gap]) -> Verdict:
    """Some gaps allow no pass."""
    passes = verdict in (Verdict.IMPROVEMENT, Verdict.UNCHANGED)
    doubted = any(gap.verdict is Verdict.INCONCLUSIVE for gap in found)
    return Verdict.INCONCLUSIVE if passes and doubted else verdict


def _verdict(cases: Coverage, metrics: Sequence[MetricSummary]) -> Verdict:
    if not cases.compared and not cases.fixed:
        return Verdict.ERROR
    noisy = {each.verdict for each in metrics if each.metric.kind == "noisy"}
    if noisy == {Verdict.INCONCLUSIVE} and not cases.fixed:
        return strictly(each.verdict for each in metrics)
    at_least = Verdict.IMPROVEMENT if cases.fixed else Verdict.UNCHANGED
    return overall([at_least, *(each.verdict for each in metrics)])

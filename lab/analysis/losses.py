"""Acceptance and recovery of a timed or noisy metric, whose regression is an estimate and not a level.

docs/metrics.md states these rules.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod

from lab.analysis.aftermath import Results, Step
from lab.analysis.comparison import Change, MetricSummary
from lab.analysis.metrics import Metric, relative_change
from lab.analysis.verdicts import Verdict

SAME_LOSS = 1.5  # Measured again, a loss may come out this many times as large.


@dataclass(frozen=True)
class Loss:
    """Its sizes are slowdowns: 1 is twice the time, or half the throughput."""

    metric: Metric
    total: float
    is_overall: bool  # Whether the total regressed, and not only single cases.
    cases: Mapping[str, float]  # Those that regressed.

    @staticmethod
    def of(summary: MetricSummary, changes: Iterable[Change]) -> "Loss":
        metric, base, candidate = summary.metric, summary.base.value or 0, summary.candidate.value or 0
        cases = {
            change.case: slowdown(metric, change.base or 0, change.candidate or 0)
            for change in changes
            if change.metric == metric.name and change.verdict == Verdict.REGRESSION
        }
        is_overall = (
            summary.timing.verdict is Verdict.REGRESSION
            if summary.timing
            else metric.worsening(base, candidate) > metric.run_tolerance
        )
        return Loss(metric, slowdown(metric, base, candidate), is_overall, cases)

    def is_covered_by(self, accepted: Sequence["Loss"]) -> bool:
        total = max((each.total for each in accepted), default=0)
        if self.is_overall and self.total > SAME_LOSS * total:
            return False
        return all(
            size <= SAME_LOSS * max([total, *(each.cases.get(case, 0) for each in accepted)])
            for case, size in self.cases.items()
        )

    def is_undone_by(self, later: Iterable[MetricSummary]) -> bool:
        """Whether the clear changes that pairs have found since leave at most half of the total's loss."""
        timings = (each.timing for each in later if each.timing)
        clear = (each for each in timings if each.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT))
        return (1 + self.total) * prod(1 + each.change for each in clear) - 1 <= self.total / 2

    def is_in(self, results: Results, step: Step) -> bool:
        """Whether most of what regressed in that step is past the middle of its move."""
        known = [share for share in self._shares_left(results, step) if share is not None]
        return 2 * sum(share > 0.5 for share in known) > len(known)

    def is_gone_from(self, results: Results, step: Step) -> bool:
        """Whether all that regressed in that step is at least half way back."""
        return all(share is not None and share <= 0.5 for share in self._shares_left(results, step))

    def _shares_left(self, results: Results, step: Step) -> list[float | None]:
        shared = step.values(self.metric).keys() & Step(step.before, results).values(self.metric).keys()

        def share(cases: Collection[str]) -> float | None:
            old, new, now = (
                self.metric.total([side[case].metrics for case in cases]).value or 0
                for side in (step.before, step.after, results)
            )
            return (now - old) / (new - old) if self.metric.worsening(old, new) > 0 else None

        return [share(shared & {case}) for case in self.cases] + ([share(shared)] if self.is_overall else [])


def slowdown(metric: Metric, base: float, candidate: float) -> float:
    return relative_change(*((base, candidate) if metric.better == "lower" else (candidate, base)))

"""What a regression lost. Any loss can say whether a run has it, is rid of it, or only repeats it.

docs/alerts.md has an example of each.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import NamedTuple

from lab.analysis.cases import CHECK, MISSING, OK, CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import Metric, Move, relative_change
from lab.analysis.summary import FAILURES, Change, MetricSummary, Summary
from lab.analysis.verdicts import Verdict, case_verdict, total_verdict

SAME_LOSS = 1.5  # Measured again, a timed or noisy loss may come out this many times as large.

Values = Mapping[str, Mapping[str, float]]  # By case and name.


class Failure(NamedTuple):
    case: str
    status: str
    missing: str | None  # What it lacks, since to lose one metric is not to lose another.
    account: str | None  # Of a group of checks, which another fault may join without changing its name.


class Run(NamedTuple):
    cases: Mapping[str, CaseResult]
    metrics: Mapping[str, Metric]
    corpus: int = 0  # Runs of one version of a corpus should have the same cases.


class Step(NamedTuple):
    """Two runs, and what comparing them found."""

    before: Run
    after: Run
    summary: Summary
    changes: Sequence[Change]

    @staticmethod
    def between(before: Run, after: Run) -> "Step":
        found = compare(
            before.cases,
            after.cases,
            after.metrics,
            same_cases=before.corpus == after.corpus,
            base_metrics=before.metrics,
        )
        return Step(before, after, *found)

    def failures(self) -> set[Failure]:
        """Each case that newly fails or lost a metric, and how."""
        rows = (row for row in self.changes if row.status != OK)
        return {
            Failure(
                row.case,
                row.status,
                row.reason if row.status == MISSING else None,
                row.reason if row.kind == CHECK else None,
            )
            for row in rows
        }

    def failures_in(self, run: Run) -> set[Failure]:
        """Those of its failures that a run has not mended. To fail in another way is no mend."""
        now = Step.between(self.before, run).failures()
        lacking = {each.case for each in now}
        broken = {each.case for each in now if each.status != MISSING or each.case not in run.cases}
        return {each for each in self.failures() if each.case in (lacking if each.missing else broken)}

    def loss(self, metric: str) -> "Loss | None":
        return Loss(self, found) if (found := self.summary.of(metric)) else None

    def shows_in_runs(self, topic: str) -> bool:
        """One run's times are too noisy to show a change, and no run holds checks. Only the source tells."""
        if topic == FAILURES:
            return any(row.kind != CHECK for row in self.changes if row.status != OK)
        return not ((found := self.loss(topic)) and found.metric.kind == "timed")

    def repeats(self, others: Sequence["Step"], topic: str) -> bool:
        """Whether it loses no more than those did. A baseline that has a loss already gets no allowance."""
        if topic == FAILURES:
            return self.failures() <= {each for other in others for each in other.failures()}
        losses = filter(None, (other.loss(topic) for other in others))
        pending = [each for each in losses if not (self.shows_in_runs(topic) and each.is_in(self.before))]
        return (found := self.loss(topic)) is not None and found.is_covered_by(pending)

    def is_undone_in(self, later: "Step", topic: str) -> bool:
        """Whether a later step starts with this one's loss, and ends without it."""
        if topic == FAILURES:
            return bool(self.failures_in(later.before) - self.failures_in(later.after))
        loss = self.loss(topic)
        return loss is not None and loss.is_in(later.before) and not loss.is_in(later.after)

    def reverted(self) -> "Step":
        """The way back. Moves are turned round and not judged anew, since pairs and lent samples are gone."""
        back = Step.between(self.after, self.before)
        metrics = {
            it.metric.name: replace(it, base=it.candidate, candidate=it.base) for it in self.summary.metrics
        }
        moves = [
            row._replace(
                base=row.candidate,
                candidate=row.base,
                verdict=case_verdict(metrics[row.metric].metric, row.candidate, row.base),
            )
            for row in self.changes
            if row.metric in metrics
        ]
        failures = [row for row in back.changes if row.status != OK]
        return back._replace(
            summary=replace(back.summary, metrics=[*metrics.values()]), changes=failures + moves
        )


@dataclass(frozen=True)
class Loss:
    """What one step did to one metric: to its total, and to single cases."""

    step: Step
    summary: MetricSummary

    @property
    def metric(self) -> Metric:
        return self.summary.metric

    @property
    def total(self) -> float:
        return self._slowdown(self.summary.base.value, self.summary.candidate.value)

    @cached_property
    def cases(self) -> dict[str, float]:
        """The slowdown of each that regressed."""
        rows = (row for row in self._rows if row.verdict == Verdict.REGRESSION)
        return {row.case: self._slowdown(row.base, row.candidate) for row in rows}

    @property
    def is_overall(self) -> bool:
        """Whether the total regressed, and not only single cases."""
        it = self.summary
        verdict = (
            it.timing.verdict if it.timing else total_verdict(it.metric, it.base.value, it.candidate.value)
        )
        return verdict is Verdict.REGRESSION

    def is_in(self, run: Run) -> bool:
        """Whether most cases that moved, or else the total, are past the middle of their move."""
        now = self._values(run)
        known = now.keys() & self._after.keys()
        parts = [{row.case} & known for row in self._rows] or [known]
        levels = filter(None, (self._levels(part, now) for part in parts))
        past = [move.is_in(level) for move, level in levels if move.old != move.new]
        return 2 * sum(past) > len(past)

    def share_in(self, run: Run, cases: Collection[str]) -> float | None:
        """How much of their total's move a run of those cases has. None unless it can show them all."""
        now, moved = self._values(run), self._after.keys() & cases
        if not (moved <= now.keys() and (levels := self._levels(moved, now))):
            return None
        move, level = levels
        return move.share_in(level)

    def is_gone_from(self, run: Run) -> bool:
        """Whether all that regressed is back. A case that cannot show it keeps its loss."""
        now = {**self._after, **self._values(run)}
        parts = [({case}, case_verdict) for case in self.cases if case in self._after]
        for part, judge in parts + [(set(self._after), total_verdict)] * self.is_overall:
            if not (levels := self._levels(part, now)):
                return False
            move, level = levels
            if self.metric.kind == "exact":
                if judge(self.metric, move.old, level) is Verdict.REGRESSION:
                    return False
            # Pairs may have found a loss that the two runs' own clocks show as a gain.
            elif Move(*sorted(move, reverse=self.metric.better == "higher")).is_in(level):
                return False
        return True

    def is_undone_by(self, later: Iterable[MetricSummary]) -> bool:
        """Whether the clear changes that pairs have found since leave at most half of the total's loss."""
        timings = (each.timing for each in later if each.timing)
        clear = (each for each in timings if each.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT))
        return not Move(0, self.total).is_in((1 + self.total) * prod(1 + each.change for each in clear) - 1)

    def is_covered_by(self, accepted: Sequence["Loss"]) -> bool:
        """Whether it is no worse than to repeat those, alone or together."""
        if self.metric.kind == "exact":
            choices = [[each] for each in accepted] + [list(accepted)] * (len(accepted) > 1)
            return any(self._passes_after(choice) for choice in choices)
        total = max((each.total for each in accepted), default=0)
        return (not self.is_overall or self.total <= SAME_LOSS * total) and all(
            size <= SAME_LOSS * max([total, *(each.cases.get(case, 0) for each in accepted)])
            for case, size in self.cases.items()
        )

    def _passes_after(self, accepted: Sequence["Loss"]) -> bool:
        """With those made to its baseline. A case that several move takes the worst, and not their sum."""
        metric, worst = self.metric, max if self.metric.better == "lower" else min
        names, reference = {metric.name, *(metric.parts or ())}, {}
        for case in self._after:
            base = self._base[case]
            moves = ((each._before[case], each._after[case]) for each in accepted if case in each._after)
            options = [
                {name: _moved(base.metrics, old, new, name) for name in names & base.metrics.keys()}
                for old, new in moves
                if any(old.get(name) != new.get(name) for name in names)
            ]
            chosen = worst(options, key=lambda it: metric.total([it]).value or 0, default=base.metrics)
            reference[case] = replace(base, metrics={**base.metrics, **chosen})
        found = compare(reference, self.step.after.cases, {metric.name: metric})[0].of(metric.name)
        return found is not None and found.verdict is not Verdict.REGRESSION

    @cached_property
    def _rows(self) -> list[Change]:
        return [row for row in self.step.changes if row.metric == self.metric.name]

    @cached_property
    def _base(self) -> dict[str, CaseResult]:
        """Where a case came back from failing, only its row still has the last good value."""
        base, after = dict(self.step.before.cases), self.step.after.cases
        for row in self._rows:
            if row.base is not None and (row.case not in base or base[row.case].status != OK):
                now = after[row.case]
                base[row.case] = replace(
                    now, metrics=_with_value(self.metric, now.metrics, row.base), samples={}
                )
        return base

    @cached_property
    def _before(self) -> Values:
        cases = self._base.values()
        return {it.case: it.metrics for it in cases if it.status == OK and self.metric.measured(it.metrics)}

    @cached_property
    def _after(self) -> Values:
        return self._values(self.step.after)

    def _values(self, run: Run) -> Values:
        """Of the baseline's cases that a comparison with the run would cover, and that were not edited."""
        if run.metrics.get(self.metric.name, self.metric).unit != self.metric.unit:
            return {}
        return {
            case: it.metrics
            for case in self._before
            if (it := run.cases.get(case))
            and (it.status, it.fingerprint) == (OK, self._base[case].fingerprint)
            and self.metric.measured(it.metrics)
            and self.metric.can_compare(self._before[case], it.metrics)
        }

    def _levels(self, cases: Collection[str], now: Values) -> tuple[Move, float] | None:
        """The move of the total over those cases, and that total now."""
        sides = (self._before, self._after, now)
        old, new, level = (self.metric.total([side[case] for case in cases]).value for side in sides)
        return None if old is None or new is None or level is None else (Move(old, new), level)

    def _slowdown(self, base: float | None, candidate: float | None) -> float:
        """1 is twice the time, or half the throughput."""
        values = base or 0, candidate or 0
        return relative_change(*(values if self.metric.better == "lower" else values[::-1]))


def _with_value(metric: Metric, case: Mapping[str, float], value: float) -> dict[str, float]:
    numerator = {metric.parts[0]: value * case[metric.parts[1]]} if metric.parts else {}
    return {**case, **numerator, metric.name: value}


def _moved(now: Mapping[str, float], old: Mapping[str, float], new: Mapping[str, float], name: str) -> float:
    """By the same amount, or in proportion if the value has grown since."""
    start = old.get(name, 0)
    return max(0, now[name] + (new.get(name, start) - start) * (max(1, now[name] / start) if start else 1))

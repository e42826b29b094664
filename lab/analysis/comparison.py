"""Two runs side by side. docs/metrics.md states these rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

from lab.analysis import samples
from lab.analysis.cases import (
    BAILOUT,
    CRASH,
    FAILED,
    METHOD,
    MISSING,
    OK,
    PROGRAM,
    TIMEOUT,
    WRONG,
    CaseResult,
)
from lab.analysis.metrics import Metric, Total, show_change
from lab.analysis.verdicts import Verdict, overall

FAILURES = "failures"  # Stands for the cases that newly fail, where a metric's name could.

_WORST_FIRST = (WRONG, CRASH, TIMEOUT, FAILED, MISSING, BAILOUT)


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


@dataclass(frozen=True)
class Coverage:
    compared: int = 0  # Both sides are `ok`. Totals cover these alone.
    changed: int = 0  # Of those, the ones with any exact difference.
    failed: int = 0  # Newly.
    fixed: int = 0
    still_failing: int = 0
    only_base: int = 0
    only_candidate: int = 0


@dataclass(frozen=True)
class Timing:
    """What pairs of processes showed of a timed metric, over a sample of the cases."""

    verdict: Verdict  # Of the sample's total, whatever single cases did.
    change: float
    interval: tuple[float, float] | None  # None with too few pairs.
    pairs: int
    cases: int
    cpu: str

    @property
    def shown(self) -> str:
        bounds = f" ({self.interval[0]:+.1%} to {self.interval[1]:+.1%})" if self.interval else ""
        return f"{self.change:+.1%}{bounds}"

    @property
    def method(self) -> str:
        measured = f"{count(self.pairs, 'pair')} over a sample of {count(self.cases, 'case')}, on {self.cpu}"
        sureness = "intervals at 99% confidence" if self.interval else "too few for an interval"
        return f"{measured}; {sureness}"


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


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    cases: Coverage
    metrics: list[MetricSummary]
    accepted: tuple[str, ...] = ()  # What would be a regression, had someone not accepted it.

    @property
    def headline(self) -> str:
        """The verdict in a sentence."""
        if self.verdict is Verdict.ERROR:
            return "Nothing could be compared: no case succeeded on both sides."
        if self.accepted and self.verdict is not Verdict.REGRESSION:
            return f"No new regression. Accepted earlier: {'; '.join(self._accepted_causes())}."
        noisy = any(each.metric.kind == "noisy" for each in self.metrics)
        if self.verdict is Verdict.INCONCLUSIVE:
            return "Inconclusive: the samples are too few, or too scattered, to tell a change from noise."
        if self.verdict is Verdict.UNCHANGED:
            failing = self.cases.still_failing
            left_out = f" Neither side could measure {count(failing, 'other')}." if failing else ""
            if not self.cases.changed:
                difference = "difference beyond noise" if noisy else "exact difference"
                return f"No {difference} in {count(self.cases.compared, 'case')}.{left_out}"
            changed = f"{self.cases.changed:,} of {count(self.cases.compared, 'case')}"
            return f"No regression: {changed} changed, within the tolerances.{left_out}"
        causes = [_describe(each) for each in self.metrics if each.verdict is self.verdict]
        if self.cases.failed:
            causes.insert(0, f"{count(self.cases.failed, 'case')} newly failed")
        elif self.cases.fixed and self.verdict is Verdict.IMPROVEMENT:
            causes.insert(0, f"{count(self.cases.fixed, 'case')} stopped failing")
        return f"{self.verdict.capitalize()}: {'; '.join(causes)}."

    def of(self, metric: str) -> MetricSummary | None:
        return next((each for each in self.metrics if each.metric.name == metric), None)

    def _accepted_causes(self) -> Iterator[str]:
        if FAILURES in self.accepted:
            yield f"{count(self.cases.failed, 'case')} newly failed"
        for each in self.metrics:
            if each.metric.name in self.accepted:
                yield _describe(replace(each, verdict=Verdict.REGRESSION))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe(summary: MetricSummary) -> str:
    metric, base, candidate = summary.metric, summary.base.value, summary.candidate.value
    if summary.timing and summary.timing.verdict is summary.verdict:
        return f"{metric.title} {summary.timing.shown}"
    if summary.timing or _total_verdict(metric, base, candidate) is not summary.verdict:
        if summary.regressed:
            return f"{metric.title} much worse in {count(summary.regressed, 'case')}"
        if metric.kind == "noisy":
            return f"{metric.title} in some cases, {show_change(base, candidate)} in all"
        return f"{metric.title} in part of the corpora, {show_change(base, candidate)} in all"
    if metric.unit == "ratio" or not base:
        return f"{metric.title} {metric.show(base)} → {metric.show(candidate)}"
    return f"{metric.title} {show_change(base, candidate)}"


def compare(
    base: Mapping[str, CaseResult],
    candidate: Mapping[str, CaseResult],
    metrics: Mapping[str, Metric],
    *,
    same_cases: bool = True,
) -> tuple[Summary, list[Change]]:
    """The summary, and every exact difference, worst first.

    `same_cases` says that both sides had the same methods and programs, so that to lose one is to fail.
    """
    tally: Counter[str] = Counter()
    changes = []
    pairs = []
    for name in {**base, **candidate}:
        before, after = base.get(name), candidate.get(name)
        if before and after and before.status == after.status == OK and not _output_differs(before, after):
            pairs.append((before, after))
            continue
        outcome, change = _outcome(before, after, same_cases)
        tally[outcome] += 1
        if change:
            changes.append(change)

    summaries = []
    differences: list[Change] = []
    for metric in metrics.values():
        measured = [(a, b) for a, b in pairs if metric.measured(a.metrics) and metric.measured(b.metrics)]
        moved = list(_moved(metric, measured)) if metric.kind != "timed" else []
        summary = _summarize(metric, measured, moved)
        if metric.kind == "noisy":
            summary, moved = _beyond_noise(summary, measured, moved)
        if measured and (summary.base.value, summary.candidate.value) != (None, None):
            summaries.append(summary)
            differences += moved
    changed = {change.case for change in differences}
    recoded = [b for a, b in pairs if a.code_hash != b.code_hash and b.case not in changed]
    changes += differences
    changes += [Change(b.case, b.kind, Verdict.UNCHANGED, reason="different code") for b in recoded]
    changes.sort(key=lambda change: rank(change, metrics))

    cases = Coverage(compared=len(pairs), changed=len(changed) + len(recoded), **tally)
    return Summary(_verdict(cases, summaries), cases, summaries), changes


def combine(summaries: Sequence[Summary]) -> Summary:
    """Several corpora as one. Each keeps its own verdict, so a large one cannot dilute a small one's loss."""
    by_name: dict[str, list[MetricSummary]] = {}
    for summary in summaries:
        for each in summary.metrics:
            by_name.setdefault(each.metric.name, []).append(each)
    metrics = [
        _most_telling(parts)
        or MetricSummary(
            parts[0].metric,
            Total.of([part.base for part in parts]),
            Total.of([part.candidate for part in parts]),
            overall(part.verdict for part in parts),
            worse=sum(part.worse for part in parts),
            better=sum(part.better for part in parts),
            regressed=sum(part.regressed for part in parts),
        )
        for parts in by_name.values()
    ]
    cases = Coverage(*map(sum, zip(*(astuple(summary.cases) for summary in summaries), strict=True)))
    accepted = tuple(dict.fromkeys(topic for summary in summaries for topic in summary.accepted))
    return Summary(overall(summary.verdict for summary in summaries), cases, metrics, accepted)


def with_accepted(summary: Summary, topics: Sequence[str]) -> Summary:
    """Those metrics, or FAILURES, are at a level that was accepted, and against it they are unchanged."""
    if not topics:
        return summary
    metrics = [
        replace(m, verdict=Verdict.UNCHANGED) if m.metric.name in topics else m for m in summary.metrics
    ]
    cases = replace(summary.cases, failed=0) if FAILURES in topics else summary.cases
    return Summary(_verdict(cases, metrics), summary.cases, metrics, tuple(topics))


def amended(summary: Summary, timed: Iterable[MetricSummary]) -> Summary:
    """With what pairs have found."""
    found = {each.metric.name: each for each in timed}
    metrics = [found.get(each.metric.name, each) for each in summary.metrics]
    verdict = overall([summary.verdict, *(each.verdict for each in metrics)])
    return replace(summary, verdict=verdict, metrics=metrics)


def _most_telling(parts: Sequence[MetricSummary]) -> MetricSummary | None:
    """Intervals do not add up, so one corpus speaks for all. Unchanged, only if every one is."""
    order = [Verdict.REGRESSION, Verdict.IMPROVEMENT, Verdict.INCONCLUSIVE, Verdict.UNCHANGED]
    return min(parts, key=lambda part: order.index(part.verdict)) if any(p.timing for p in parts) else None


def _output_differs(before: CaseResult, after: CaseResult) -> bool:
    return after.kind == PROGRAM and before.code_hash != after.code_hash


def _outcome(
    before: CaseResult | None, after: CaseResult | None, same_cases: bool
) -> tuple[str, Change | None]:
    """For a case whose metrics cannot be compared: its field of Coverage, and its row if it has one."""

    def failed(case: CaseResult, status: str, reason: str | None) -> tuple[str, Change]:
        return "failed", Change(case.case, case.kind, Verdict.REGRESSION, status=status, reason=reason)

    if after is None:
        if before and same_cases and before.status == OK and before.kind in (METHOD, PROGRAM):
            return failed(before, MISSING, "the subject no longer lists this case")
        return "only_base", None
    if before is None:
        harmless = after.status in (OK, BAILOUT)
        return ("only_candidate", None) if harmless else failed(after, after.status, after.reason)
    if after.status == OK:
        if before.status == OK:
            return failed(after, WRONG, "its output or exit code differs from the baseline's")
        return "fixed", Change(after.case, after.kind, Verdict.IMPROVEMENT, reason=f"was: {before.status}")
    if before.status == OK or (before.status == BAILOUT and after.status != BAILOUT):
        return failed(after, after.status, after.reason)
    return "still_failing", None


def _moved(metric: Metric, pairs: Iterable[tuple[CaseResult, CaseResult]]) -> Iterator[Change]:
    for before, after in pairs:
        base, candidate = before.metrics.get(metric.name), after.metrics.get(metric.name)
        if base != candidate and base is not None and candidate is not None:
            large = abs(candidate - base) >= metric.case_minimum
            verdict = _judge(metric.worsening(base, candidate) if large else 0, metric.case_tolerance)
            yield Change(after.case, after.kind, verdict, metric.name, base, candidate)


def _summarize(
    metric: Metric, pairs: Sequence[tuple[CaseResult, CaseResult]], moved: Sequence[Change]
) -> MetricSummary:
    base = metric.total([before.metrics for before, _ in pairs])
    candidate = metric.total([after.metrics for _, after in pairs])
    if metric.kind == "timed":
        return MetricSummary(metric, base, candidate, Verdict.INCONCLUSIVE)
    regressed = sum(change.verdict is Verdict.REGRESSION for change in moved)
    worse = sum(_worsening(change, metric) > 0 for change in moved)
    verdict = Verdict.REGRESSION if regressed else _total_verdict(metric, base.value, candidate.value)
    return MetricSummary(metric, base, candidate, verdict, worse, len(moved) - worse, regressed)


def _beyond_noise(
    as_if_exact: MetricSummary, pairs: Sequence[tuple[CaseResult, CaseResult]], moved: Sequence[Change]
) -> tuple[MetricSummary, list[Change]]:
    """Keep of a noisy metric's differences only those that its samples bear out."""
    metric = as_if_exact.metric
    taken = {b.case: (a.samples_of(metric.name), b.samples_of(metric.name)) for a, b in pairs}
    tested = {case: p for case, sides in taken.items() if (p := samples.p_value(*sides)) is not None}
    discovered = samples.discoveries(tested)
    real = [change for change in moved if change.case in discovered]
    verdicts = {change.verdict if change.case in discovered else _doubted(change.verdict) for change in moved}
    total = _total_verdict(metric, as_if_exact.base.value, as_if_exact.candidate.value)
    verdicts.add(total if samples.sums_differ(list(taken.values())) else _doubted(total))
    if len(tested) < len(taken):
        verdicts.add(Verdict.INCONCLUSIVE)
    verdict = overall(verdicts)
    if verdict is Verdict.UNCHANGED and Verdict.INCONCLUSIVE in verdicts:
        verdict = Verdict.INCONCLUSIVE
    return replace(_summarize(metric, pairs, real), verdict=verdict), real


def _doubted(verdict: Verdict) -> Verdict:
    return verdict if verdict is Verdict.UNCHANGED else Verdict.INCONCLUSIVE


def _total_verdict(metric: Metric, base: float | None, candidate: float | None) -> Verdict:
    if base is None or candidate is None:
        return Verdict.INCONCLUSIVE
    return _judge(metric.worsening(base, candidate), metric.run_tolerance)


def _judge(worsening: float, tolerance: float) -> Verdict:
    if abs(worsening) <= tolerance:
        return Verdict.UNCHANGED
    return Verdict.REGRESSION if worsening > 0 else Verdict.IMPROVEMENT


def _verdict(cases: Coverage, metrics: Sequence[MetricSummary]) -> Verdict:
    if cases.failed:
        return Verdict.REGRESSION
    if not cases.compared and not cases.fixed:
        return Verdict.ERROR
    noisy = {each.verdict for each in metrics if each.metric.kind == "noisy"}
    if noisy == {Verdict.INCONCLUSIVE} and not cases.fixed:
        moved = (each.verdict for each in metrics if each.verdict is not Verdict.UNCHANGED)
        return overall(moved)
    at_least = Verdict.IMPROVEMENT if cases.fixed else Verdict.UNCHANGED
    return overall([at_least, *(each.verdict for each in metrics)])


def _worsening(change: Change, metric: Metric) -> float:
    return metric.worsening(change.base or 0, change.candidate or 0)


def rank(change: Change, metrics: Mapping[str, Metric]) -> tuple[int, float, str]:
    """Failures, regressions, differences within tolerance, then improvements; the worse first in each."""
    if change.status != OK:
        return 0, _WORST_FIRST.index(change.status), change.case
    group = {Verdict.REGRESSION: 1, Verdict.UNCHANGED: 2, Verdict.IMPROVEMENT: 3}[change.verdict]
    return group, -_worsening(change, metrics[change.metric]) if change.metric else 0, change.case

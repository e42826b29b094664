"""What a comparison times, and for how long. `timing` has the statistics, and docs/timing.md the rules."""

import random
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import fsum
from statistics import median

from lab.analysis import timing
from lab.analysis.cases import FILE, OK, CaseResult
from lab.analysis.gaps import Gap
from lab.analysis.metrics import Metric, Total, significant
from lab.analysis.summary import Change, MetricSummary, Timing
from lab.analysis.timing import Judgement, Pair
from lab.analysis.verdicts import Verdict

SAMPLE_SECONDS = 0.3  # Of CPU, for one side of one pair.
SAMPLE_CASES = 200
COUNTED_SECONDS = 0.2  # Of CPU, without the counter.
SAMPLE_FILES = 10
SCREENING_PAIRS = 3
OUTLIER_SECONDS = 0.02  # Outside the sample, a suspect took this much longer, and twice as long.
SHARE_FOR_TOTALS = 0.6  # Of the budget, once there are suspects to measure as well.

Times = Mapping[str, Mapping[str, Pair]]
"""One pair of processes: by case, then by metric."""

TimePair = Callable[[Sequence[str], bool, float], Times]
"""Takes the cases, whether the candidate goes first, and the `time.monotonic` at which to raise OutOfTime."""


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Plan:
    seed: str
    metrics: Sequence[Metric]
    tests: int  # How many timed verdicts the whole job gives. They share its chance of a false alarm.
    sample: Sequence[str]
    outliers: Sequence[str]
    cases: Mapping[str, CaseResult]  # Each of those, from the run in which it was slower.


@dataclass(frozen=True)
class Findings:
    metrics: list[MetricSummary]
    changes: list[Change]
    gaps: tuple[Gap, ...] = ()


def plan(
    seed: str,
    base: Mapping[str, CaseResult],
    candidate: Mapping[str, CaseResult],
    metrics: Sequence[Metric],
    *,
    tests: int,
    same_cpu: bool,
    counted: Sequence[str] | None = None,
) -> Plan:
    """The runs' own timings only choose what to measure. No verdict rests on them.

    `counted` is the sample, if counts have judged one already.
    """

    def seconds(result: CaseResult) -> float:
        return _seconds(result, metrics)

    common = timed_on_both(base, candidate, metrics)
    slower = {case: max(base[case], candidate[case], key=seconds) for case in common}
    sample = _within_a_pair(slower.values(), metrics) if counted is None else counted
    lost = {
        case: loss
        for case in slower.keys() - set(sample)
        if same_cpu
        and (loss := seconds(candidate[case]) - seconds(base[case]))
        >= max(OUTLIER_SECONDS, seconds(base[case]))
    }
    outliers = sorted(lost, key=lambda case: (-lost[case], case))[: timing.MAX_SUSPECTS]
    return Plan(
        seed,
        metrics,
        tests,
        sample,
        outliers,
        {it: slower[it] for it in [*sample, *outliers] if it in slower},
    )


def timed_on_both(
    base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult], metrics: Sequence[Metric]
) -> list[str]:
    """In a fixed random order."""

    def timed(result: CaseResult | None) -> bool:
        return result is not None and result.status == OK and all(m.measured(result.metrics) for m in metrics)

    common = [case for case in sorted(base) if timed(base[case]) and timed(candidate.get(case))]
    random.Random(0).shuffle(common)
    return common


def sample_to_count(results: Sequence[CaseResult], metrics: Sequence[Metric]) -> list[str]:
    """A file starts processes of its own, and each of those is slow to start under a counter."""
    sample = _within_a_pair(results, metrics, COUNTED_SECONDS)
    return sample[:SAMPLE_FILES] if any(result.kind == FILE for result in results) else sample


def examine_outliers(plan: Plan, time_pair: TimePair, budget_seconds: float) -> list[Change]:
    """For a sample that counts have judged. A few pairs clear most outliers, as flukes of their run."""
    deadline, first, again = time.monotonic() + budget_seconds, list[Times](), list[Times]()
    outliers = _affordable(plan, plan.outliers)
    with suppress(OutOfTime):
        while len(first) < SCREENING_PAIRS:
            first.append(_pair(plan, time_pair, outliers, len(first), deadline))
        suspects = _suspects(replace(plan, outliers=[]), first)
        while suspects and len(again) < timing.METHOD_PAIRS:
            again.append(_pair(plan, time_pair, suspects, len(first) + len(again), deadline))
    return [change for metric in plan.metrics for change in _flagged(plan, metric, again)]


def conduct(plan: Plan, time_pair: TimePair, budget_seconds: float, cpu: str) -> Findings:
    started = time.monotonic()

    def add_pair(pairs: list[Times], cases: Sequence[str], share: float) -> None:
        pairs.append(_pair(plan, time_pair, cases, len(first) + len(again), started + share * budget_seconds))

    first: list[Times] = []
    again: list[Times] = []
    with suppress(OutOfTime):
        while plan.sample and any(_judge(plan, metric, first).verdict is None for metric in plan.metrics):
            hurried = len(first) >= timing.FIRST_LOOK and _suspects(plan, first)
            add_pair(first, plan.sample, SHARE_FOR_TOTALS if hurried else 1)
    suspects = _suspects(plan, first)
    with suppress(OutOfTime):
        while suspects and len(again) < timing.METHOD_PAIRS:
            add_pair(again, suspects, 1)

    found = Findings([], [])
    for metric in plan.metrics if first else ():
        flagged = _flagged(plan, metric, again)
        summary = _summary(plan, metric, first, len(flagged), cpu)
        if suspects and len(again) < timing.METHOD_PAIRS and summary.verdict is Verdict.UNCHANGED:
            summary = replace(summary, verdict=Verdict.INCONCLUSIVE)  # The suspects have not been cleared.
        found.metrics.append(summary)
        found.changes.extend(flagged)
    return found


def _pair(plan: Plan, time_pair: TimePair, cases: Sequence[str], number: int, deadline: float) -> Times:
    # In a new order each time, so that no case always pays for a collection or for loading a class.
    order = random.Random(f"{plan.seed}/{number}").sample(cases, len(cases))
    return time_pair(order, timing.candidate_first(plan.seed, number), deadline)


def _seconds(result: CaseResult, metrics: Iterable[Metric]) -> float:
    return fsum(result.metrics[metric.name] for metric in metrics)


def _within_a_pair(
    results: Iterable[CaseResult], metrics: Sequence[Metric], left: float = SAMPLE_SECONDS
) -> list[str]:
    """Each case that still fits, in turn. If none does, the quickest."""
    costs = {result.case: _seconds(result, metrics) for result in results}
    chosen: list[str] = []
    for case, cost in costs.items():
        if cost <= left and len(chosen) < SAMPLE_CASES:
            chosen.append(case)
            left -= cost
    return chosen or sorted(costs, key=costs.__getitem__)[:1]


def _totals(metric: Metric, pairs: Sequence[Times]) -> list[Pair]:
    sides = ([by_metric[metric.name] for by_metric in times.values()] for times in pairs)
    return [(fsum(base for base, _ in side), fsum(candidate for _, candidate in side)) for side in sides]


def _by_case(metric: Metric, pairs: Sequence[Times]) -> dict[str, list[Pair]]:
    return {case: [times[case][metric.name] for times in pairs] for case in (pairs[0] if pairs else ())}


def _judge(plan: Plan, metric: Metric, pairs: Sequence[Times], *, out_of_time: bool = False) -> Judgement:
    totals = _totals(metric, pairs)
    return timing.judge(totals, metrics=plan.tests, margin=metric.run_tolerance, out_of_time=out_of_time)


def _loses_enough(metric: Metric, pairs: Sequence[Pair]) -> bool:
    return median(candidate - base for base, candidate in pairs) >= metric.case_minimum


def _suspects(plan: Plan, pairs: Sequence[Times]) -> list[str]:
    names = list(plan.outliers)
    for metric in plan.metrics:
        slower = {case: its for case, its in _by_case(metric, pairs).items() if _loses_enough(metric, its)}
        names += timing.suspects(slower, metric.case_tolerance)
    return _affordable(plan, names)


def _affordable(plan: Plan, names: Sequence[str]) -> list[str]:
    """The worst goes in whatever it costs, since a method that has blown up is the likeliest not to fit."""
    suspects = [plan.cases[name] for name in dict.fromkeys(names)][: timing.MAX_SUSPECTS]
    return list(dict.fromkeys([*names[:1], *_within_a_pair(suspects, plan.metrics)]))


def _flagged(plan: Plan, metric: Metric, pairs: Sequence[Times]) -> list[Change]:
    by_case = _by_case(metric, pairs)
    return [
        Change(
            each.case, plan.cases[each.case].kind, Verdict.REGRESSION, metric.name, *_levels(its, each.change)
        )
        for each in timing.flag_methods(by_case, metrics=plan.tests, margin=metric.case_tolerance)
        if _loses_enough(metric, its := by_case[each.case])
    ]


def _summary(plan: Plan, metric: Metric, pairs: Sequence[Times], flagged: int, cpu: str) -> MetricSummary:
    judged = _judge(plan, metric, pairs, out_of_time=True)
    totals = _totals(metric, pairs)
    change = timing.estimate(totals) if judged.change is None else judged.change
    verdict = judged.verdict or Verdict.INCONCLUSIVE
    base, candidate = _levels(totals, change)
    return MetricSummary(
        metric,
        Total(base),
        Total(candidate),
        Verdict.REGRESSION if flagged else verdict,
        worse=flagged,
        regressed=flagged,
        timing=Timing(verdict, change, judged.interval, judged.pairs or len(pairs), len(plan.sample), cpu),
    )


def _levels(pairs: Sequence[Pair], change: float) -> Pair:
    """Typical seconds on each side, which differ by just the change that the pairs show."""
    base = median(base for base, _ in pairs)
    candidate = base * (1 + change) if base else median(candidate for _, candidate in pairs)
    return significant(base), significant(candidate)

"""Judges the time that programs take, by their own counts or by pairs. docs/timing.md has the rules."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import fsum

from lab.analysis import experiment, gaps, timing
from lab.analysis.cases import CaseResult
from lab.analysis.experiment import Findings, OutOfTime, Plan, TimePair
from lab.analysis.gaps import Gap, GapKind
from lab.analysis.metrics import COLD, COST, Metric, Total, relative_change, significant
from lab.analysis.summary import Counted, MetricSummary, Timing
from lab.analysis.verdicts import Verdict

# A pair may take this share of the budget. That leaves room for the first look, and a little to spare.
_SHARE_OF_A_PAIR = 1 / (timing.FIRST_LOOK + 6)

BY_COST = "the instructions that compiled code ran, each at its cost"
BY_INSTRUCTIONS = "the instructions that compiled code ran"


def by_counts(
    summary: MetricSummary,
    base: Mapping[str, CaseResult],
    candidate: Mapping[str, CaseResult],
    tolerance: float,
) -> Findings | None:
    """For a JIT, whose clock mostly times its interpreter. None if only that clock can tell."""
    metric = summary.metric
    programs = experiment.timed_on_both(base, candidate, [metric])

    def totals(name: str, cases: Sequence[str]) -> list[float] | None:
        sides = [[side[case].metrics.get(name) for case in cases] for side in (base, candidate)]
        return None if any(None in it for it in sides) else [fsum(filter(None, it)) for it in sides]

    if not (instructions := totals("instructions", programs)):
        return None
    compiled = [case for case in programs if any(totals("instructions", [case]) or ())]
    short = left_out([metric], [case for case in programs if case not in compiled])
    if not compiled:
        return Findings([], [], short)
    old, new = (costs := totals(COST, compiled)) or instructions
    change = relative_change(max(old, 1), max(new, 1))
    direction = _direction(change, tolerance)
    if interpreted := totals("interpreted", programs):
        if _direction(relative_change(*interpreted), tolerance) not in (0, direction):
            return None  # Work has moved between compiled code and the interpreter.
    elif direction < 0:
        return None  # It may have, and an old JIT does not say.
    verdict = {-1: Verdict.IMPROVEMENT, 0: Verdict.UNCHANGED, 1: Verdict.REGRESSION}[direction]
    counted = Counted(BY_COST if costs else BY_INSTRUCTIONS, round(old), round(new))
    judged = replace(
        summary,
        candidate=Total(significant(summary.base.amount * (1 + change))),
        verdict=verdict,
        timing=Timing(verdict, change, (change, change), 0, len(compiled), "any CPU", counted),
    )
    return Findings([judged], [], short)


def _direction(change: float, tolerance: float) -> int:
    return (change > tolerance) - (change < -tolerance)


def choose(
    base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult], metrics: Sequence[Metric]
) -> tuple[list[str], list[str]]:
    """Of the programs whose code may differ: those long enough, the most slowed first, and the others."""
    first, long, short = metrics[0], list[str](), list[str]()
    for case in experiment.timed_on_both(base, candidate, metrics):
        if not base[case].runs_as(candidate[case]):
            seconds = max(side[case].metrics[first.name] for side in (base, candidate))
            (long if seconds >= first.shortest else short).append(case)
    long.sort(key=lambda it: -relative_change(*(side[it].metrics[first.name] for side in (base, candidate))))
    return long, short


def conduct(plan: Plan, short: Sequence[str], time_pair: TimePair, budget: float, cpu: str) -> Findings:
    """`plan.sample` is all that could be timed. Each is tried once, until a pair is full."""
    started, sample = time.monotonic(), list[str]()
    with suppress(OutOfTime):
        for case in plan.sample:
            time_pair([case], False, started + budget)
            if sample and time.monotonic() - started > _SHARE_OF_A_PAIR * budget:
                break
            sample.append(case)
    left = budget - (time.monotonic() - started)
    found = experiment.conduct(replace(plan, sample=sample), time_pair, left, cpu)
    cold = [case for case in sample if found.metrics and plan.cases[case].metrics.get(COLD)]
    untimed = left_out(plan.metrics, short, plan.sample[len(sample) if found.metrics else 0 :], cold)
    metrics = [
        replace(each, verdict=Verdict.INCONCLUSIVE) if untimed and each.verdict is Verdict.UNCHANGED else each
        for each in found.metrics
    ]
    return Findings(metrics, found.changes, untimed)


def left_out(
    metrics: Sequence[Metric], short: Sequence[str], late: Sequence[str] = (), cold: Sequence[str] = ()
) -> tuple[Gap, ...]:
    kinds = (GapKind.TOO_SHORT, short), (GapKind.NOT_TIMED, late), (GapKind.TIMED_COLD, cold)
    return tuple(gap for it in metrics for kind, cases in kinds for gap in gaps.untimed(it, kind, cases))

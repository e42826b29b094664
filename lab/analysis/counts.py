"""Judges timed metrics by the instructions that each side executes. docs/timing.md has the rules."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lab.analysis.metrics import Metric, Total, relative_change, significant
from lab.analysis.summary import Counted, Growth, MetricSummary, Timing
from lab.analysis.verdicts import Verdict

TOLERANCE = 0.01

# A metric that is a small difference of two large counts moves by this much of them for no reason.
_FLOOR = 0.001
_KEPT_FUNCTIONS = 2000
_NAMED = 3
_WORTH_NAMING = 0.1  # Of the growth.

Work = Mapping[str, Mapping[str, int]]
"""By phase and function, in any unit that is the same from run to run."""


@dataclass(frozen=True)
class Count:
    cases: Sequence[str]
    instructions: Mapping[str, int]  # By metric.
    work: Work


def heaviest(work: Work) -> Work:
    return {phase: dict(Counter(its).most_common(_KEPT_FUNCTIONS)) for phase, its in work.items()}


def tolerance_of(metric: Metric, declared: Metric) -> float:
    """A count has no noise to allow for. A corpus's own tolerance stands, though."""
    return TOLERANCE if metric.run_tolerance == declared.run_tolerance else metric.run_tolerance


def judge(
    summary: MetricSummary, base: Count, candidate: Count, tolerance: float, counter: str, cpu: str
) -> MetricSummary:
    """The seconds stay the baseline's, and the patch's differ from them as the counts do."""
    old, new = (side.instructions[summary.metric.name] for side in (base, candidate))
    floor = _FLOOR * sum(base.instructions.values())
    change = relative_change(max(old, floor, 1), max(new, floor, 1))
    verdict = Verdict.UNCHANGED
    if abs(change) > tolerance and abs(new - old) > floor:
        verdict = Verdict.REGRESSION if change > 0 else Verdict.IMPROVEMENT
    counted = Counted(counter, old, new)
    if verdict is Verdict.REGRESSION:
        phases, functions = _growth(base.work, candidate.work)
        counted = replace(counted, phases=phases, functions=functions)
    return replace(
        summary,
        candidate=Total(significant(summary.base.amount * (1 + change)), summary.base.weight),
        verdict=verdict,
        timing=Timing(verdict, change, (change, change), 0, len(base.cases), cpu, counted),
    )


def _growth(before: Work, after: Work) -> tuple[tuple[Growth, ...], tuple[Growth, ...]]:
    phases, functions = Counter[str](), Counter[str]()
    for work, sign in ((before, -1), (after, 1)):
        for phase, its in work.items():
            for function, amount in its.items():
                phases[phase] += sign * amount
                functions[function] += sign * amount
    return _largest(phases), _largest(functions)


def _largest(changes: Counter[str]) -> tuple[Growth, ...]:
    grown = +changes
    shares = (Growth(name, amount / grown.total()) for name, amount in grown.most_common(_NAMED))
    return tuple(each for at, each in enumerate(shares) if not at or each.share >= _WORTH_NAMING)

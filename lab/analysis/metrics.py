"""The metrics that are judged, and how each adds up over a run. docs/metrics.md explains them.

A case may report any other number too. That is stored and shown, and gets no verdict.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import exp, fsum, inf, isclose, log
from operator import itemgetter
from typing import Literal, NamedTuple

JudgedBy = Literal["count", "pairs", "nothing"]

COST, RUN_TIME = "estimated_cost", "run_time"
COLD = "timed_cold"  # 1 for a program whose run time is that of a whole process, and should have been warm.
TRIPS = "loop_trips"  # How many of them a method is expected to make in one call, unrolled or not.

# Each guard in a loop ends it a little sooner. No more than a total's tolerance can come of this much.
_ALIKE = 0.005


def significant(value: float) -> float:
    """Twelve digits, so that the last bits of a float never make two machines disagree."""
    if float(value).is_integer():
        return int(value)
    is_short = -1e6 < value < 1e6 and round(value * 1e6) / 1e6 == value  # Quicker to see than to format.
    return float(value if is_short else f"{value:.12g}")


@dataclass(frozen=True)
class Total:
    """A metric over many cases, in a form that adds up further. A plain sum has no weight."""

    amount: float
    weight: float | None = None
    is_logarithm: bool = False

    @property
    def value(self) -> float | None:
        if self.weight == 0:
            return None
        value = self.amount if self.weight is None else self.amount / self.weight
        return significant(exp(value) if self.is_logarithm else value)

    @staticmethod
    def of(parts: Sequence["Total"]) -> "Total":
        weights = [part.weight for part in parts if part.weight is not None]
        amount, is_logarithm = fsum(part.amount for part in parts), any(part.is_logarithm for part in parts)
        return Total(amount, fsum(weights) if weights else None, is_logarithm)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    unit: str
    better: Literal["higher", "lower"] = "lower"
    kind: Literal["exact", "noisy", "timed"] = "exact"
    aggregate: Literal["sum", "mean", "geomean", "ratio"] = "sum"
    # The per-case numbers that the total is made of, if not the metric itself. The first is added up.
    # The second is the denominator of a ratio, or the weight of a case in a mean.
    parts: tuple[str, str] | None = None
    run_tolerance: float = 0.005
    case_tolerance: float = 0.25
    case_minimum: float = 0
    # Whether a case with the baseline's code hash has not moved, whatever was measured.
    ignores_same_code: bool = False
    judged_by: JudgedBy = "count"  # Of a timed one. Where nothing can count, pairs stand in.
    shortest: float = 0  # The least that a case must take for pairs to judge it.
    # Others of a case's numbers, which the two sides must share for this one to be compared.
    given: tuple[str, ...] = ()
    is_of_compiled_code: bool = False  # Then it also falls when work is left to the interpreter.
    may_buy_speed: bool = False  # Whether it may grow in a case whose cost falls.
    is_optional: bool = False  # Older compilers lack it. Only one whose hello names it must report it.

    @property
    def listed_as(self) -> str:
        """The metric of its rows. A mean of another metric over some of the cases has none but that one's."""
        return self.parts[0] if self.parts and self.aggregate == "mean" else self.name

    def is_timed_by(self, way: JudgedBy) -> bool:
        return self.kind == "timed" and self.judged_by == way

    def measured(self, case: Mapping[str, float]) -> bool:
        return self.name in case if self.parts is None else self.parts[0] in case and self.parts[1] in case

    def can_compare(self, base: Mapping[str, float], candidate: Mapping[str, float]) -> bool:
        return all(isclose(base.get(it, 0), candidate.get(it, 0), rel_tol=_ALIKE) for it in self.given)

    def total(self, cases: Sequence[Mapping[str, float]]) -> Total:
        """Over cases that are all `measured`."""
        if self.aggregate == "geomean":
            return Total(fsum(log(max(case[self.name], 1)) for case in cases), len(cases), is_logarithm=True)
        if self.parts is None:
            amount = fsum(map(itemgetter(self.name), cases))
            return Total(amount, len(cases) if self.aggregate == "mean" else None)
        top, bottom = self.parts
        amount = fsum(case[top] * (case[bottom] if self.aggregate == "mean" else 1) for case in cases)
        return Total(amount, fsum(case[bottom] for case in cases))

    def worsening(self, base: float, candidate: float) -> float:
        """The relative change, positive when it is for the worse. Infinite from zero."""
        change = relative_change(base, candidate)
        return change if self.better == "lower" else -change


def relative_change(base: float, candidate: float) -> float:
    if base == candidate:
        return 0.0
    return (candidate - base) / abs(base) if base else (inf if candidate > 0 else -inf)


class Move(NamedTuple):
    """A value before and after a change, by which to tell whether a third value has that change."""

    old: float
    new: float

    def share_in(self, level: float) -> float | None:
        """0 at the old value, and 1 at the new."""
        return (level - self.old) / (self.new - self.old) if self.old != self.new else None

    def is_in(self, level: float) -> bool:
        """Whether that is more than half of it."""
        return abs(level - self.new) < abs(level - self.old)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("pruning_rate", "pruning rate", "ratio", "higher", aggregate="ratio",
               parts=("handlers_pruned", "handlers_reached")),
        Metric("code_size", "code size", "bytes", case_minimum=64, may_buy_speed=True),
        Metric(COST, "estimated cost", "cycles", aggregate="geomean", case_minimum=20, ignores_same_code=True,
               given=("bytecode_size", TRIPS), is_optional=True, is_of_compiled_code=True),
        Metric("freq_accuracy", "frequency accuracy", "ratio", "higher", aggregate="mean"),
        Metric("freq_accuracy_irreducible", "frequency accuracy of irreducible cases", "ratio", "higher",
               aggregate="mean", parts=("freq_accuracy", "irreducible")),
        Metric("freq_accuracy_observed", "observed frequency accuracy", "ratio", "higher", aggregate="mean"),
        Metric("allocated_bytes", "allocation", "bytes"),
        Metric("instructions", "instructions run", "instructions", may_buy_speed=True,
               is_of_compiled_code=True),
        Metric("deopts", "deoptimizations", "deopts"),
        Metric("verify_checks", "verifier checks", "checks", run_tolerance=0.02, case_minimum=500),
        Metric("verify_time", "verification time", "seconds", kind="timed", run_tolerance=0.03,
               case_minimum=0.001),
        Metric("compile_time", "compile time", "seconds", kind="timed", run_tolerance=0.03,
               case_minimum=0.001),
        Metric(RUN_TIME, "run time", "seconds", kind="timed", judged_by="pairs", run_tolerance=0.03,
               case_minimum=0.001, shortest=0.02, is_optional=True),
    )
}  # fmt: skip


def run_totals(cases: Sequence[Mapping[str, float]], metrics: Iterable[Metric]) -> dict[str, float]:
    """Each metric that has a value over these cases."""
    totals = {}
    for metric in metrics:
        measured = [case for case in cases if metric.measured(case)]
        if measured and (value := metric.total(measured).value) is not None:
            totals[metric.name] = value
    return totals

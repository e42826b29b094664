"""Finds what two runs leave uncompared, so that no verdict passes over it in silence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from heapq import nsmallest
from typing import NamedTuple

from lab.analysis.cases import BAILOUT, METHOD, OK, PROGRAM, CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.verdicts import Verdict

_EXAMPLES = 3

Pair = tuple[CaseResult, CaseResult]
"""One case: the baseline's result, then the candidate's."""


class GapKind(StrEnum):
    """Gravest first."""

    LOST_METRIC = "lost_metric"
    CHANGED_UNIT = "changed_unit"
    CANNOT_RUN = "cannot_run"  # A program that fails on both sides.
    NOT_CHECKED = "not_checked"  # A batch of checks that the lab could not run to its end.
    REMOVED = "removed"
    ADDED = "added"
    STILL_FAILING = "still_failing"  # Any other case that does.
    NEW_METRIC = "new_metric"
    OTHER_BYTECODE = "other_bytecode"  # A method that inlines other callees, whose cost a call hides.
    VARYING = "varying"  # A program whose output is not the same twice.
    TOO_SHORT = "too_short"  # To be timed.
    NOT_TIMED = "not_timed"  # Within the budget.
    TIMED_COLD = "timed_cold"  # With the start of its process, which dilutes any change.


@dataclass(frozen=True)
class Gap:
    kind: GapKind
    count: int  # Of cases.
    examples: tuple[str, ...]  # The first of their names.
    metric: str | None = None  # None if the whole cases were not compared.
    units: tuple[str, str] | None = None  # The baseline's and the candidate's, if they differ.
    verdict: Verdict | None = None  # The best that the comparison can be. None if the gap is only named.
    title: str | None = None  # The metric's.


class Uncompared(NamedTuple):
    case: str
    why: GapKind


class Overlap(NamedTuple):
    """How the pairs of a comparison share one metric."""

    both: list[Pair]
    lost: list[Pair]
    gaps: list[Gap]


def uncompared(
    base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult], *, same_cases: bool = True
) -> list[Uncompared]:
    """Every case on one side only or failing on both, gravest first. One that newly fails is a `Change`."""
    rows = [
        Uncompared(name, why)
        for name in {**base, **candidate}
        if (why := _why(base.get(name), candidate.get(name), same_cases))
    ]
    order = list(GapKind)
    return sorted(rows, key=lambda row: (order.index(row.why), row.case))


def with_varying(rows: Iterable[Uncompared], programs: Iterable[str]) -> list[Uncompared]:
    return [*rows, *(Uncompared(name, GapKind.VARYING) for name in sorted(programs))]


def untimed(metric: Metric, kind: GapKind, cases: Sequence[str]) -> list[Gap]:
    return [_gap(kind, cases, metric)] if cases else []


def unchecked(batches: Sequence[str]) -> list[Gap]:
    return [_gap(GapKind.NOT_CHECKED, batches, verdict=Verdict.INCONCLUSIVE)] if batches else []


def of_cases(rows: Iterable[Uncompared]) -> list[Gap]:
    names: dict[GapKind, list[str]] = {}
    for case, why in rows:
        names.setdefault(why, []).append(case)
    # Only a program shows that the code is right, and smaller code that may be wrong is no gain.
    return [
        _gap(why, cases, verdict=Verdict.INCONCLUSIVE if why is GapKind.CANNOT_RUN else None)
        for why, cases in names.items()
    ]


def overlap(
    name: str, old: Metric | None, new: Metric | None, pairs: Sequence[Pair], loss: Verdict
) -> Overlap:
    """`old` and `new` are each side's declaration of the metric, and `loss` is the verdict on losing it."""
    is_plain = old and new and old.unit == new.unit and not (old.parts or new.parts or old.given)
    if is_plain and all(name in before.metrics and name in after.metrics for before, after in pairs):
        return Overlap([*pairs], [], [])
    units = (old.unit, new.unit) if old and new and old.unit != new.unit else None
    both, lost, rescaled, gained, unlike = (list[Pair]() for _ in range(5))
    declared = new or old
    is_owed = not (declared and declared.is_optional)
    for pair in pairs:
        before, after = pair[0].metrics, pair[1].metrics
        had, has = old and old.measured(before), new and new.measured(after)
        if old and had and has and not old.can_compare(before, after):
            unlike.append(pair)
        elif had and has:
            (rescaled if units else both).append(pair)
        elif (had or has) and not any(_divides_by_zero(old or new, side) for side in (before, after)):
            (lost if had else gained).append(pair)
    gaps = [
        _gap(kind, [after.case for _, after in its], declared, its_units, verdict)
        for kind, its, its_units, verdict in (
            (GapKind.LOST_METRIC, lost, None, loss if is_owed else None),
            (GapKind.CHANGED_UNIT, rescaled, units, loss),
            (GapKind.NEW_METRIC, gained, None, None),
            (GapKind.OTHER_BYTECODE, unlike, None, None),
        )
        if its
    ]
    return Overlap(both, lost * is_owed + rescaled, gaps)


def merged(gaps: Iterable[Gap]) -> tuple[Gap, ...]:
    """Those that are alike as one, gravest first."""
    alike: dict[Gap, list[Gap]] = {}
    for gap in gaps:
        alike.setdefault(replace(gap, count=0, examples=()), []).append(gap)
    whole = [
        replace(
            key, count=sum(it.count for it in parts), examples=_first(n for it in parts for n in it.examples)
        )
        for key, parts in alike.items()
    ]
    return tuple(sorted(whole, key=lambda gap: list(GapKind).index(gap.kind)))


def _why(before: CaseResult | None, after: CaseResult | None, same_cases: bool) -> GapKind | None:
    if after is None:
        is_owed = before and same_cases and before.status == OK and before.kind in (METHOD, PROGRAM)
        return None if is_owed else GapKind.REMOVED
    if before is None:
        return GapKind.ADDED if after.status in (OK, BAILOUT) else None
    if OK in (before.status, after.status) or (before.status == BAILOUT and after.status != BAILOUT):
        return None
    return GapKind.CANNOT_RUN if after.kind == PROGRAM else GapKind.STILL_FAILING


def _divides_by_zero(metric: Metric | None, case: Mapping[str, float]) -> bool:
    return metric is not None and metric.parts is not None and case.get(metric.parts[1]) == 0


def _gap(
    kind: GapKind,
    cases: Sequence[str],
    metric: Metric | None = None,
    units: tuple[str, str] | None = None,
    verdict: Verdict | None = None,
) -> Gap:
    name, title = (metric.name, metric.title) if metric else (None, None)
    return Gap(kind, len(cases), _first(cases), name, units, verdict, title)


def _first(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(nsmallest(_EXAMPLES, set(names)))

"""What a comparison left out, in sentences."""

from collections.abc import Iterator, Sequence

from lab.analysis.gaps import EXAMPLES, Gap, GapKind
from lab.analysis.summary import Summary
from lab.wording.numbers import count

_WHY = {
    GapKind.CANNOT_RUN: "cannot run on either side",
    GapKind.REMOVED: "removed",
    GapKind.ADDED: "added",
    GapKind.STILL_FAILING: "failing on both sides",
    GapKind.VARYING: "output varies under the baseline",
}


def describe(gap: Gap) -> str:
    cases, names = count(gap.count, "case"), _some(gap.examples, gap.count)
    match gap.kind:
        case GapKind.LOST_METRIC:
            return f"The patch no longer reports {gap.metric} in {cases}: {names}."
        case GapKind.NEW_METRIC:
            return f"Only the patch reports {gap.metric} in {cases}: {names}."
        case GapKind.CHANGED_UNIT:
            return f"The unit of {_metric(gap)} changed, so it is not compared in {cases}: {names}."
        case GapKind.CANNOT_RUN:
            return f"{count(gap.count, 'program')} {why(gap.kind)}: {names}."
        case GapKind.NOT_CHECKED:
            return f"Some checks could not be run to their end: {names}."
        case GapKind.VARYING:
            programs = count(gap.count, "program")
            return f"The output of {programs} varies under the baseline, so it is not compared: {names}."
        case GapKind.OTHER_BYTECODE:
            return f"{gap.metric} is not compared in {cases} with other bytecode or loop counts: {names}."
        case GapKind.TOO_SHORT:
            return f"{gap.metric} is too short to judge in {cases}: {names}."
        case GapKind.NOT_TIMED:
            return f"The budget for timing had no room for {gap.metric} in {cases}: {names}."
        case GapKind.TIMED_COLD:
            return f"{gap.metric} includes start-up in {cases} whose main cannot be called again: {names}."
        case _:
            return f"{cases} {why(gap.kind)}, and not compared: {names}."


def why(kind: str) -> str:
    """For a row of `uncompared`."""
    return _WHY[GapKind(kind)]


def in_brief(summary: Summary) -> Iterator[str]:
    """For a headline: a short sentence for each kind of gap, however many metrics have one."""
    if lost := _metrics(summary, GapKind.LOST_METRIC):
        yield f"The patch no longer reports {lost}."
    if rescaled := _metrics(summary, GapKind.CHANGED_UNIT):
        yield f"The unit changed for {rescaled}."
    programs = [gap for gap in summary.gaps if gap.kind is GapKind.CANNOT_RUN]
    yield from map(describe, programs)
    # From the counts, which summaries that were stored without gaps have too.
    cases = summary.cases
    one_sided = {"removed case": cases.only_base, "added case": cases.only_candidate}
    if counted := [count(number, noun) for noun, number in one_sided.items() if number]:
        yield f"Not compared: {' and '.join(counted)}."
    if failing := cases.still_failing - sum(gap.count for gap in programs):
        yield f"Neither side could measure {count(failing, 'other')}."
    yield from (describe(gap) for gap in summary.gaps if gap.kind in (GapKind.NOT_CHECKED, GapKind.VARYING))
    if unlike := _metrics(summary, GapKind.OTHER_BYTECODE):
        yield f"Not compared, since the bytecode or its loop counts differ: {unlike}."
    if short := _metrics(summary, GapKind.TOO_SHORT):
        yield f"Too short to judge: {short}."
    if late := _metrics(summary, GapKind.NOT_TIMED):
        yield f"Not timed within the budget: {late}."
    if cold := _metrics(summary, GapKind.TIMED_COLD):
        yield f"Timed cold, with start-up: {cold}."
    if new := _metrics(summary, GapKind.NEW_METRIC):
        yield f"Only the patch reports {new}."


def _metrics(summary: Summary, kind: GapKind) -> str:
    names = [f"{_metric(gap)} in {count(gap.count, 'case')}" for gap in summary.gaps if gap.kind is kind]
    return _some(names[:EXAMPLES], len(names))


def _metric(gap: Gap) -> str:
    return f"{gap.metric} ({' → '.join(gap.units)})" if gap.units else f"{gap.metric}"


def _some(names: Sequence[str], total: int) -> str:
    return ", ".join(names) + (f" and {total - len(names):,} more" if total > len(names) else "")

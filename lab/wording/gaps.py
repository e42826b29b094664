"""What a comparison left out, in sentences."""

from collections.abc import Iterator

from lab.analysis.gaps import Gap, GapKind
from lab.analysis.summary import Summary
from lab.wording.numbers import count, some

_OF_CASES = {
    GapKind.CANNOT_RUN: "cannot run on either side",
    GapKind.REMOVED: "removed",
    GapKind.ADDED: "added",
    GapKind.STILL_FAILING: "failing on both sides",
    GapKind.VARYING: "output varies under the baseline",
}
# Each of these goes on with a metric's title.
_OF_A_LOST_METRIC = {
    GapKind.LOST_METRIC: "The patch no longer reports",
    GapKind.CHANGED_UNIT: "The unit changed for",
}
_OF_AN_UNJUDGED_METRIC = {
    GapKind.OTHER_BYTECODE: "Not compared, since the bytecode or its loop counts differ:",
    GapKind.TOO_SHORT: "Too short to judge:",
    GapKind.NOT_TIMED: "Not timed within the budget:",
    GapKind.TIMED_COLD: "Timed cold, with start-up:",
    GapKind.NEW_METRIC: "Only the patch reports",
}


def describe(gap: Gap) -> str:
    names = some(gap.examples, gap.count)
    if opening := (_OF_A_LOST_METRIC | _OF_AN_UNJUDGED_METRIC).get(gap.kind):
        return f"{opening} {_metric(gap)}, namely {names}."
    match gap.kind:
        case GapKind.CANNOT_RUN:
            return f"{count(gap.count, 'program')} {why(gap.kind)}: {names}."
        case GapKind.NOT_CHECKED:
            return f"Some checks could not be run to their end: {names}."
        case GapKind.VARYING:
            programs = count(gap.count, "program")
            return f"The output of {programs} varies under the baseline, so it is not compared: {names}."
        case _:
            return f"{count(gap.count, 'case')} {why(gap.kind)}, and not compared: {names}."


def why(kind: str) -> str:
    """For a row of `uncompared`."""
    return _OF_CASES[GapKind(kind)]


def in_brief(summary: Summary) -> Iterator[str]:
    """For a headline: a short sentence for each kind of gap, however many metrics have one."""
    yield from _of_metrics(summary, _OF_A_LOST_METRIC)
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
    yield from _of_metrics(summary, _OF_AN_UNJUDGED_METRIC)


def _of_metrics(summary: Summary, openings: dict[GapKind, str]) -> Iterator[str]:
    for kind, opening in openings.items():
        if metrics := [_metric(gap) for gap in summary.gaps if gap.kind is kind]:
            yield f"{opening} {some(metrics)}."


def _metric(gap: Gap) -> str:
    units = f" ({' → '.join(gap.units)})" if gap.units else ""
    return f"{gap.title or gap.metric}{units} in {count(gap.count, 'case')}"

"""Amends a summary with what is learned after comparing, and adds several up."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

from lab.analysis import checks, gaps
from lab.analysis.checks import Findings
from lab.analysis.gaps import Gap
from lab.analysis.metrics import Total
from lab.analysis.summary import FAILURES, Coverage, MetricSummary, Summary, held_back, judged
from lab.analysis.verdicts import Verdict, strictly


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
            strictly(part.verdict for part in parts),
            worse=sum(part.worse for part in parts),
            better=sum(part.better for part in parts),
            regressed=sum(part.regressed for part in parts),
            traded=sum(part.traded for part in parts),
            dearer=sum(part.dearer for part in parts),
        )
        for parts in by_name.values()
    ]
    cases = Coverage(*map(sum, zip(*(astuple(summary.cases) for summary in summaries), strict=True)))
    checked = [summary.checks for summary in summaries if summary.checks]
    all_gaps = gaps.merged(gap for summary in summaries for gap in summary.gaps)
    return Summary(
        held_back(strictly(summary.verdict for summary in summaries), all_gaps),
        cases,
        metrics,
        accepted=tuple(dict.fromkeys(topic for summary in summaries for topic in summary.accepted)),
        has_baseline=any(summary.has_baseline for summary in summaries),
        gaps=all_gaps,
        restored=tuple(dict.fromkeys(topic for summary in summaries for topic in summary.restored)),
        checks=checks.total(checked) if checked else None,
        miscompiled=tuple(dict.fromkeys(method for summary in summaries for method in summary.miscompiled)),
        unjudged_corpora=tuple(summary.is_smaller_at_unknown_speed for summary in summaries),
    )


def _most_telling(parts: Sequence[MetricSummary]) -> MetricSummary | None:
    """Intervals do not add up, so one corpus speaks for all."""
    if not any(part.timing for part in parts):
        return None
    verdict = strictly(part.verdict for part in parts)
    return next(part for part in parts if part.verdict is verdict)


def excused(summary: Summary, *, accepted: Sequence[str] = (), restored: Sequence[str] = ()) -> Summary:
    """Those metrics, or FAILURES, are at an accepted or a last good level, and against it are unchanged."""
    topics = (*summary.accepted, *accepted, *restored)
    metrics = [
        replace(m, verdict=Verdict.UNCHANGED) if m.metric.name in topics else m for m in summary.metrics
    ]
    return judged(replace(summary, metrics=metrics, accepted=topics, restored=(*summary.restored, *restored)))


def with_checks(summary: Summary, found: Findings) -> Summary:
    """Each group of failed checks counts as one case, which excusing the other failures did not cover."""
    summary = replace(summary, gaps=gaps.merged([*summary.gaps, *gaps.unchecked(found.broken)]))
    if not found.failures:
        return replace(summary, verdict=held_back(summary.verdict, summary.gaps), checks=found)
    return replace(
        summary,
        verdict=Verdict.REGRESSION,
        cases=replace(summary.cases, failed=summary.cases.failed + len(found.failures)),
        accepted=tuple(topic for topic in summary.accepted if topic != FAILURES),
        restored=tuple(topic for topic in summary.restored if topic != FAILURES),
        checks=found,
    )


def with_miscompiled(summary: Summary, methods: Iterable[str]) -> Summary:
    return replace(summary, miscompiled=tuple(dict.fromkeys([*methods, *summary.miscompiled])))


def amended(summary: Summary, timed: Iterable[MetricSummary], untimed: Iterable[Gap] = ()) -> Summary:
    """With what counts or pairs have found, and what they left out."""
    found = {each.metric.name: each for each in timed}
    metrics = [
        replace(found[each.metric.name], of_runs=each.of_runs or (each.base, each.candidate))
        if each.metric.name in found
        else each
        for each in summary.metrics
    ]
    # An unchanged time settles no doubt about another metric, and an inconclusive one is only named.
    moves = (each.verdict for each in metrics if each.verdict is not Verdict.INCONCLUSIVE)
    verdict = strictly([summary.verdict, *moves])
    return replace(
        summary,
        verdict=held_back(verdict, summary.gaps),
        metrics=metrics,
        gaps=gaps.merged([*summary.gaps, *untimed]),
    )

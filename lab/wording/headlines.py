"""A verdict in one sentence."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from lab.analysis.checks import Findings
from lab.analysis.summary import FAILURES, MetricSummary, Summary
from lab.analysis.verdicts import Verdict, total_verdict
from lab.wording import gaps, timings
from lab.wording.checks import miscompiled
from lab.wording.numbers import count, show, show_change, show_timing, some


def headline(summary: Summary) -> str:
    sentences = [_verdict(summary)]
    if summary.miscompiled and summary.has_failures:
        sentences.append(miscompiled(summary.miscompiled))
    if summary.verdict is not Verdict.REGRESSION:
        if accepted := [topic for topic in summary.accepted if topic not in summary.restored]:
            sentences.append(f"Accepted earlier: {_losses(summary, accepted)}.")
        if summary.restored:
            sentences.append(f"Back at the last good values: {_losses(summary, summary.restored)}.")
        unjudged = summary.unjudged_corpora or [summary.is_smaller_at_unknown_speed]
        if any(unjudged):
            where = "" if all(unjudged) else f" in {sum(unjudged)} of {len(unjudged)} corpora"
            sentences.append(f"The code is smaller{where}, and its speed was not judged.")
    if summary.verdict in (Verdict.UNCHANGED, Verdict.IMPROVEMENT) and (doubted := _doubted(summary)):
        sentences.append(f"No verdict on {some(doubted)}.")
    sentences += [sentence for each in summary.metrics for sentence in _trades(each)]
    causes = dict.fromkeys(
        timings.cause(each.timing) for each in summary.metrics if each.verdict is Verdict.REGRESSION
    )
    return " ".join([*sentences, *(f"{cause}." for cause in causes if cause), *gaps.in_brief(summary)])


def _doubted(summary: Summary) -> list[str]:
    """The metrics that were looked at to no end. A time that nothing counted or paired is not one."""
    looked_at = (each for each in summary.metrics if each.metric.kind != "timed" or each.timing)
    return [each.metric.title for each in looked_at if each.verdict is Verdict.INCONCLUSIVE]


def _trades(summary: MetricSummary) -> Iterator[str]:
    move = f"{summary.metric.title} {show_change(summary.base.value, summary.candidate.value)}"
    if summary.traded:
        yield f"A lower cost in {count(summary.traded, 'case')} pays for {move}."
    if summary.dearer:
        yield f"A higher or unknown cost in {count(summary.dearer, 'case')} cancels {move}."


def _verdict(summary: Summary) -> str:
    verdict, cases = summary.verdict, summary.cases
    if verdict is Verdict.ERROR:
        return "Nothing could be compared: no case succeeded on both sides."
    if not summary.has_baseline:
        return f"Measured {count(cases.compared, 'case')}. There is nothing earlier to compare with."
    if verdict is Verdict.REGRESSION:
        regressed = [each.metric.name for each in summary.metrics if each.verdict is verdict]
        return f"Regression: {_losses(summary, regressed + [FAILURES] * summary.has_failures)}."
    if verdict is Verdict.INCONCLUSIVE and any(gap.verdict is verdict for gap in summary.gaps):
        return "Inconclusive: not everything could be compared."
    if summary.accepted and not (verdict is Verdict.IMPROVEMENT and summary.accepted == summary.restored):
        return "No new regression."
    if verdict is Verdict.INCONCLUSIVE:
        return "Inconclusive: the samples are too few, or too scattered, to tell a change from noise."
    if verdict is Verdict.UNCHANGED:
        return _unchanged(summary)
    gains = [f"{count(cases.fixed, 'case')} stopped failing"] if cases.fixed else []
    gains += [_describe(each) for each in summary.metrics if each.verdict is verdict]
    return f"Improvement: {'; '.join(gains)}."


def _unchanged(summary: Summary) -> str:
    cases = summary.cases
    if not cases.changed:
        noisy = any(each.metric.kind == "noisy" for each in summary.metrics)
        difference = "difference beyond noise" if noisy else "exact difference"
        return f"No {difference} in {count(cases.compared, 'case')}."
    changed = f"{cases.changed:,} of {count(cases.compared, 'case')}"
    return f"No regression: {changed} changed, within the tolerances."


def _losses(summary: Summary, topics: Collection[str]) -> str:
    causes = []
    if FAILURES in topics:
        checks = summary.checks or Findings()
        if others := summary.cases.failed - len(checks.failures):
            causes.append(f"{count(others, 'case')} newly failed")
        if checks.failures:
            causes.append(f"{count(checks.failed, 'check')} of compiled code failed")
        if lost := {gap.metric for gap in summary.gaps if gap.verdict is Verdict.REGRESSION}:
            causes.append(f"{count(len(lost), 'metric')} lost")
    regressed = (each for each in summary.metrics if each.metric.name in topics)
    return "; ".join(causes + [_describe(replace(each, verdict=Verdict.REGRESSION)) for each in regressed])


def _describe(summary: MetricSummary) -> str:
    metric, base, candidate = summary.metric, summary.base.value, summary.candidate.value
    if summary.timing and summary.timing.verdict is summary.verdict:
        return f"{metric.title} {show_timing(summary.timing)}"
    if summary.timing or total_verdict(metric, base, candidate) is not summary.verdict:
        if summary.regressed:
            return f"{metric.title} much worse in {count(summary.regressed, 'case')}"
        if metric.kind == "noisy":
            return f"{metric.title} in some cases, {show_change(base, candidate)} in all"
        return f"{metric.title} in part of the corpora, {show_change(base, candidate)} in all"
    if metric.unit == "ratio" or not base:
        return f"{metric.title} {show(metric, base)} → {show(metric, candidate)}"
    return f"{metric.title} {show_change(base, candidate)}"

"""What a bisection follows, and how much of that loss one of its steps has."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy.orm import Session

from lab.analysis.bisection import SHARE
from lab.analysis.cases import OK
from lab.analysis.checks import batches_of, parts_of
from lab.analysis.metrics import relative_change
from lab.analysis.summary import MetricSummary
from lab.analysis.verdicts import Verdict
from lab.checks import calls
from lab.service.results import comparisons
from lab.service.triage.findings import Evidence
from lab.store import results, summaries
from lab.store.models import Bisection, Comparison, Job, Status

MAX_CASES = 50


class Loss(NamedTuple):
    comparison: Comparison
    metric: str | None  # None for failures.
    cases: list[str] | None  # The worst. None for all, or for the sample that is timed.


def to_follow(job: Job) -> Loss | None:
    """A patch that cannot be measured; else failures; else a metric that regressed; else one that moved."""
    if broken := next((each for each in job.comparisons if each.candidate.status is Status.FAILED), None):
        return Loss(broken, None, None)
    found = [(each, summary) for each in job.comparisons if (summary := comparisons.summary(each))]
    for each, summary in found:
        if summary.has_failures:
            rows = summaries.changes(each)
            return Loss(each, None, [row.case for row in rows if row.status != OK][:MAX_CASES])
    moved = [(each, it) for each, summary in found for it in summary.metrics if _weight(it) > (False, 0)]
    if not moved:
        return None
    comparison, worst = max(moved, key=lambda pair: _weight(pair[1]))
    return Loss(comparison, worst.metric.name, _worst_cases(comparison, worst))


def to_measure(session: Session, bisection: Bisection) -> list[str] | None:
    """A step's cases. Checks are none of the corpus, and a job without one of those fails unchecked."""
    cases = bisection.cases or []
    if not (checks := [parts for parts in map(parts_of, cases) if parts]):
        return bisection.cases
    called = [method for batch, method in checks if batch == calls.BATCH]
    measured = results.each(session, bisection.comparison.candidate_id)
    return [*cases, *called, *islice((it.case for it in measured if it.status == OK), 1)]


def of_step(session: Session, bisection: Bisection, step: Job) -> float | None:
    """None for a commit that cannot tell, such as one that does not build."""
    whole, [tried] = bisection.comparison, step.comparisons
    if whole.candidate.status is Status.FAILED:
        if tried.candidate.status is Status.FAILED:
            return 1 if tried.candidate.stage == whole.candidate.stage else None
        return 0 if tried.candidate.status is Status.DONE else None
    if tried.candidate.status is not Status.DONE:
        return None
    if bisection.metric is None:
        return _fails_alike(bisection.cases or [], whole, tried)
    overall, here = (
        it.of(bisection.metric) if it else None for it in map(comparisons.summary, (whole, tried))
    )
    if overall is None or here is None:
        return None
    if overall.metric.kind == "timed":
        return _slows_alike(overall, here, of_methods=bool(bisection.cases))
    return _loses_alike(session, bisection.metric, whole, tried)


def _weight(summary: MetricSummary) -> tuple[bool, float]:
    """Exact metrics come first among those that regressed, and otherwise the one that moved most."""
    is_exact = summary.metric.kind == "exact"
    if summary.verdict is Verdict.REGRESSION:
        return True, is_exact
    change = relative_change(summary.base.value or 0, summary.candidate.value or 0)
    return False, abs(change) if is_exact or summary.verdict is Verdict.IMPROVEMENT else 0


def _worst_cases(comparison: Comparison, summary: MetricSummary) -> list[str] | None:
    metric = summary.metric
    is_loss = (
        summary.verdict is Verdict.REGRESSION
        or metric.worsening(summary.base.value or 0, summary.candidate.value or 0) > 0
    )
    moves = {
        row.case: (row.verdict == Verdict.REGRESSION, abs((row.candidate or 0) - (row.base or 0)))
        for row in summaries.changes(comparison)
        if row.metric == metric.listed_as
        and (metric.worsening(row.base or 0, row.candidate or 0) > 0) == is_loss
    }
    return sorted(moves, key=moves.__getitem__, reverse=True)[:MAX_CASES] or None


def _fails_alike(cases: Sequence[str], whole: Comparison, tried: Comparison) -> float | None:
    def failures(comparison: Comparison) -> set[tuple[str, str]]:
        rows = summaries.changes(comparison)
        return {(row.case, row.status) for row in rows if row.status != OK and row.case in cases}

    here, summary = failures(tried), comparisons.summary(tried)
    if len(here & failures(whole)) >= SHARE * len(cases):
        return 1
    passed = summary.checks.passed if summary and summary.checks else {}
    is_checked = all(batch in passed for batch in batches_of(cases))
    return 0 if here <= failures(whole) and summary and is_checked else None


def _loses_alike(session: Session, metric: str, whole: Comparison, tried: Comparison) -> float | None:
    evidence = Evidence(session)
    loss, run = evidence.step(whole).loss(metric), evidence.run(tried.candidate_id)
    return loss.share_in(run, run.cases.keys() & (tried.candidate.cases or run.cases)) if loss else None


def _slows_alike(whole: MetricSummary, tried: MetricSummary, *, of_methods: bool) -> float | None:
    if tried.timing is None:  # With the baseline's own source, as after a revert, it needed no pairs.
        return 0 if tried.verdict is Verdict.UNCHANGED else None
    if not (whole.timing and whole.timing.change and tried.timing.interval):
        return None
    if of_methods:
        return None if tried.verdict is Verdict.INCONCLUSIVE else float(bool(tried.regressed))
    return tried.timing.change / whole.timing.change

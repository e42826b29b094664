"""What a history shows and no single night does. The detector only suspects it; a job then decides.

That job compares the night with the last one before the change, on the metrics concerned. So an alert about a
trend is like any other: it has a table of cases, and for a timed metric it rests on pairs.
A timed step is placed only to within about two nights, and a drift has no one culprit, so a trend is
bisected only on request.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import Metric
from lab.analysis.series import shifts
from lab.analysis.verdicts import Verdict
from lab.service.jobs import submission
from lab.service.measure import runs
from lab.service.results import comparisons, history
from lab.service.results.history import Point
from lab.service.triage import alerts
from lab.store import results
from lab.store.database import get
from lab.store.models import ACTIVE, Alert, Comparison, Job, JobKind, Priority, Run

NEWEST_VERSIONS = 3  # Of a corpus. Each costs a run to read.

Results = Callable[[int], dict[str, CaseResult]]


def examine(session: Session, night: Job) -> None:
    """Queue at most one job, since a patch has at most one alert. Other trends wait for a later night."""
    if alerts.for_job(session, night):
        return
    for comparison in night.comparisons:
        if suspected := list(_suspicions(session, comparison)):
            since = suspected[0][1]
            metrics = [metric for metric, point in suspected if point is since]
            check = Job(
                kind=JobKind.TREND,
                title=f"{night.history}: {', '.join(m.title for m in metrics)} since job {since.job_id}",
                patch=night.patch,
                baseline=get(session, Job, since.job_id).patch,
                priority=Priority.SCHEDULE,
                notices=[
                    f"The history suggested a change over the nights since {since.at:%Y-%m-%d %H:%M %Z}."
                ],
                schedule=night.schedule,
                night_id=night.id,
                metrics=[metric.name for metric in metrics],
            )
            stored = [] if runs.is_at_hand(session, check.baseline) else [get(session, Run, since.run_id)]
            submission.measure(session, check, [comparison.candidate.corpus], stored=stored)
            return


def _suspicions(session: Session, tonight: Comparison) -> Iterator[tuple[Metric, Point]]:
    """Each metric that seems to have got worse, with the last night before it did."""
    night, corpus, summary = tonight.job, tonight.candidate.corpus.name, comparisons.summary(tonight)
    assert night.history and summary
    points = [point for point in history.series(session, night.history, corpus) if point.job_id <= night.id]
    earlier = [job for job in _checks(session, points) if job.comparisons[0].candidate.corpus.name == corpus]
    moved = {
        (point.job_id, each.metric.name)
        for point in points
        for each in point.summary.metrics
        if each.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT)
        or each.metric.name in point.summary.accepted
    }
    load = cache(partial(results.load, session))
    for metric in (each.metric for each in summary.metrics):
        checks = [job for job in earlier if metric.name in (job.metrics or ())]
        if any(_is_pending(session, job) for job in checks):
            continue
        # Whatever has been reported or checked is not found again.
        known = [job.night_id or 0 for job in checks] + [job for job, name in moved if name == metric.name]
        fresh = [p for p in points if p.job_id >= max(known, default=0) and metric.name in p.totals]
        if len(fresh) > 2 and (since := _worse_since(metric, fresh, load)):
            yield metric, since


def _checks(session: Session, points: Sequence[Point]) -> Sequence[Job]:
    return session.scalars(
        select(Job).where(Job.night_id.in_(p.job_id for p in points), Job.kind == JobKind.TREND)
    ).all()


def _is_pending(session: Session, check: Job) -> bool:
    unresolved = select(Alert.id).where(Alert.job_id == check.id, Alert.state.in_(alerts.UNRESOLVED))
    return check.status in ACTIVE or session.scalar(unresolved) is not None


def _worse_since(metric: Metric, points: Sequence[Point], load: Results) -> Point | None:
    found = shifts(metric, history.readings(points, metric.name))
    exact = metric.kind == "exact"
    last = found[-1] if found and points[found[-1].at].corpus_version == points[-1].corpus_version else None
    # An exact step was its own night's regression.
    if last and metric.worsening(last.before, last.after) > 0 and (last.gradual or not exact):
        return points[last.since]
    if not exact:
        return None
    level = points[max((shift.at for shift in found if not shift.gradual), default=0) :]
    # The series of a case that was edited or added starts with that version of the corpus.
    versions = [after for before, after in pairwise(level) if before.corpus_version != after.corpus_version]
    starts = [level[0], *versions[-NEWEST_VERSIONS:]]
    return next((it for it in starts if _a_case_crept(metric, load(it.run_id), load(level[-1].run_id))), None)


def _a_case_crept(metric: Metric, then: dict[str, CaseResult], now: dict[str, CaseResult]) -> bool:
    """A case's series outlasts a corpus version, and starts afresh when its own bytecode is edited."""
    moved = {
        case: after
        for case, after in now.items()
        if (before := then.get(case))
        and (before.status, after.status, before.fingerprint) == (OK, OK, after.fingerprint)
        and before.metrics.get(metric.name) != after.metrics.get(metric.name)
    }
    summary, _ = compare({case: then[case] for case in moved}, moved, {metric.name: metric})
    return any(each.regressed for each in summary.metrics)

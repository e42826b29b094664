"""Ending a job when its runs have ended, and reading what its comparisons found."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, CaseResult
from lab.analysis.comparison import Change, Summary, combine, compare, count
from lab.analysis.verdicts import Verdict
from lab.service import alerts, history, paging, runs, summaries, timings, tolerances
from lab.store import results
from lab.store.columns import utcnow
from lab.store.database import get, lock, transaction
from lab.store.models import ACTIVE, Comparison, Job, Run, Status

CASE, METRIC, BASE, CANDIDATE = map(Change._fields.index, ("case", "metric", "base", "candidate"))


def summary(comparison: Comparison) -> Summary | None:
    """None until both runs are done."""
    return None if comparison.summary is None else summaries.read(comparison)


def job_summary(job: Job) -> Summary | None:
    """All of a job's corpora together."""
    parts = [part for part in map(summary, job.comparisons) if part]
    return combine(parts) if len(parts) == len(job.comparisons) else None


def changes(
    comparison: Comparison,
    *,
    metric: str | None = None,
    search: str = "",
    page: int = 1,
    size: int = paging.PAGE_SIZE,
) -> paging.Page[Change]:
    """Every exact difference, worst first. `search` is a part of a case's name."""
    return page_of(stored_changes(comparison, metric, search), page, size)


def stored_changes(comparison: Comparison, metric: str | None, search: str = "") -> list[list[Any]]:
    """Each as the list of a Change's fields. There may be 100,000, and a page needs few as objects."""
    rows = comparison.changes or []
    if metric:
        rows = [row for row in rows if row[METRIC] == metric]
    if part := search.lower():
        rows = [row for row in rows if part in row[CASE].lower()]
    return rows


def page_of(rows: list[list[Any]], page: int, size: int) -> paging.Page[Change]:
    found = paging.of_list(rows, page, size)
    items = [Change(case, kind, Verdict(word), *rest) for case, kind, word, *rest in found.items]
    return paging.Page(items, found.number, found.size, found.total)


def settle_jobs_of(run_id: int) -> None:
    """Call after the run's change is committed: of two runs that end together, one then sees the other."""
    with transaction() as session:
        waiting = runs.waiting_jobs(session, run_id)
    for job_id in waiting:
        with transaction() as session:
            settle(session, job_id)


def settle(session: Session, job_id: int) -> None:
    """Bring a job up to date with its runs. Whoever comes second finds nothing to do."""
    job = get(session, Job, job_id)
    if job.status not in ACTIVE or job.status is _status_of_work(session, job):
        return
    session.flush()
    session.expire_all()
    if lock(session, Job, job_id).status not in ACTIVE:
        return
    job.status = _status_of_work(session, job)
    if job.status in ACTIVE:
        return
    if job.status is Status.FAILED:
        _blame_run(job, next(run for run in runs.of_job(job) if run.status is Status.FAILED))
        runs.cancel_unwanted(session, job)
    elif timings.finish(session, job):
        whole = job_summary(job)
        assert whole
        job.verdict, job.headline = whole.verdict, whole.headline
    else:
        _conclude(session, job)
        if job.status is Status.DONE and timings.start(session, job):
            job.status = Status.RUNNING
    if job.night_id is None or job.verdict is Verdict.REGRESSION:
        alerts.review(session, job)  # Also before timing, which cannot undo an exact regression.
    if job.status not in ACTIVE:
        job.finished_at = utcnow()
    elif job.verdict is not Verdict.REGRESSION:
        job.verdict = None


def _status_of_work(session: Session, job: Job) -> Status:
    statuses = {run.status for run in runs.of_job(job)}
    if Status.FAILED in statuses:
        return Status.FAILED
    if statuses == {Status.DONE}:
        return Status.RUNNING if timings.under_way(session, job) else Status.DONE
    return Status.RUNNING if Status.RUNNING in statuses else job.status


def _blame_run(job: Job, run: Run) -> None:
    side = "patch" if any(run is comparison.candidate for comparison in job.comparisons) else "baseline"
    job.verdict, job.error = Verdict.ERROR, run.error
    job.headline = f"The {side} could not be measured on {run.corpus.label}."


def _conclude(session: Session, job: Job) -> None:
    parts = []
    for comparison in job.comparisons:
        base = results.load(session, comparison.base_id)
        if comparison.base.corpus.is_imported:
            history.lend_samples(session, comparison.base, base)
        candidate = results.load(session, comparison.candidate_id)
        metrics = tolerances.metrics_of(session, comparison.candidate.corpus.name, comparison.candidate)
        if job.metrics is not None:
            metrics = {name: metric for name, metric in metrics.items() if name in job.metrics}
        if job.metrics:  # Whatever failed in the meantime has an alert of its own.
            base, candidate = _ok_in(base, candidate), _ok_in(candidate, base)
        found, comparison.changes = compare(
            base, candidate, metrics, same_cases=runs.have_same_cases(comparison)
        )
        summaries.write(comparison, found)
        parts.append(found)
        if found.verdict is Verdict.ERROR:
            example = next((f" {r.case}: {r.reason}" for r in candidate.values() if r.reason), "")
            job.status = Status.FAILED
            job.error = f"No case of {comparison.candidate.corpus.label} succeeded on both sides.{example}"
    whole = combine(parts)
    job.verdict, job.headline = whole.verdict, whole.headline
    if job.status is Status.DONE and _starts_history(session, job):
        job.headline = (
            f"Measured {count(whole.cases.compared, 'case')}. There is nothing earlier to compare with."
        )
        job.verdict = Verdict.INCONCLUSIVE
        for comparison in job.comparisons:
            comparison.verdict = Verdict.INCONCLUSIVE


def _ok_in(one: dict[str, CaseResult], other: dict[str, CaseResult]) -> dict[str, CaseResult]:
    return {case: it for case, it in one.items() if case in other and it.status == other[case].status == OK}


def _starts_history(session: Session, job: Job) -> bool:
    """Such a job is its own baseline, which proves nothing."""
    if job.patch_id == job.baseline_id and job.comparisons[0].candidate.corpus.is_imported:
        return True
    if job.history is None or job.patch_id != job.baseline_id:
        return False
    earlier = select(Job.id).where(Job.history == job.history, Job.id < job.id, Job.status == Status.DONE)
    return session.scalar(earlier.limit(1)) is None

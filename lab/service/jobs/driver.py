"""Takes a job from its runs to its verdict and its alert, as far as the work that has been done allows."""

from sqlalchemy.orm import Session

from lab.analysis.verdicts import Verdict
from lab.service.catalog import subjects
from lab.service.jobs import lifecycle
from lab.service.jobs.lifecycle import COMPARE, Event, Outcome
from lab.service.measure import pipeline, runs
from lab.service.results import comparing, comparisons
from lab.service.triage import acceptance, alerts
from lab.store import results
from lab.store.database import get, lock, transaction
from lab.store.models import ACTIVE, QUIET, Comparison, Job, Status


def advance_jobs_of(run_id: int) -> None:
    """Call after the run's change is committed: of two runs that end together, one then sees the other."""
    with transaction() as session:
        waiting = runs.waiting_jobs(session, run_id)
    for job_id in waiting:
        with transaction() as session:
            advance(session, job_id)


def advance(session: Session, job_id: int) -> None:
    """Safe to call at any time. Whoever comes second finds nothing to do."""
    if not _due(session, get(session, Job, job_id)):
        return
    session.flush()
    session.expire_all()
    job = lock(session, Job, job_id)
    match _due(session, job):
        case Event.START:
            lifecycle.move(job, Event.START)
        case Event.FAIL:
            _fail(session, job, _blame(job))
        case Event.PROCEED:
            _proceed(session, job)


def _due(session: Session, job: Job) -> Event | None:
    if job.status not in ACTIVE:
        return None
    statuses = {run.status for run in runs.of_job(job)}
    if Status.FAILED in statuses:
        return Event.FAIL
    if statuses == {Status.DONE}:
        return None if pipeline.is_under_way(session, job) else Event.PROCEED
    return Event.START if job.status is Status.QUEUED and Status.RUNNING in statuses else None


def _proceed(session: Session, job: Job) -> None:
    if job.stage in (None, COMPARE) or pipeline.conclude(session, job).may_acquit:
        for comparison in job.comparisons:
            comparing.compare_runs(session, comparison)
    if empty := [each for each in job.comparisons if each.verdict is Verdict.ERROR]:
        _fail(session, job, _found(job, COMPARE)._replace(error=_why_empty(session, empty[-1])))
        return
    subjects.lock_those_of(session, [job.patch, job.baseline])
    for comparison in job.comparisons if job.kind not in QUIET else ():
        acceptance.excuse(session, comparison)
    if (stage := pipeline.begin_next(session, job)) and stage.may_acquit:
        lifecycle.move(job, Event.PROCEED, Outcome(stage=stage.name))
        return
    if stage:
        lifecycle.move(job, Event.PROCEED, _found(job, stage.name))
    else:
        lifecycle.move(job, Event.FINISH, _found(job, job.stage or COMPARE))
    alerts.review(session, job)


def _fail(session: Session, job: Job, outcome: Outcome) -> None:
    lifecycle.move(job, Event.FAIL, outcome)
    runs.cancel_unwanted(session, job)
    alerts.review(session, job)


def _found(job: Job, stage: str) -> Outcome:
    summary = comparisons.job_summary(job)
    assert summary
    return Outcome.of(summary, stage)


def _blame(job: Job) -> Outcome:
    run = next(it for it in runs.of_job(job) if it.status is Status.FAILED)
    side = "patch" if any(run is comparison.candidate for comparison in job.comparisons) else "baseline"
    return Outcome(Verdict.ERROR, f"The {side} {pipeline.failure(run)}.", run.error)


def _why_empty(session: Session, comparison: Comparison) -> str:
    failures = (each for each in results.each(session, comparison.candidate_id) if each.reason)
    example = next((f" {each.case}: {each.reason}" for each in failures), "")
    return f"No case of {comparison.candidate.corpus.label} succeeded on both sides.{example}"

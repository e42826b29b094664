"""Old per-case results of one-off jobs expire. Verdicts and totals stay, and so does all that is watched."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, or_, select
from sqlalchemy.orm import Session

from lab.service.measure import broker, explanations, made_builds, runs
from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.database import lock, transaction
from lab.store.models import (
    Alert,
    CheckReport,
    Comparison,
    Explanation,
    Finding,
    Job,
    ResultPage,
    Run,
    Shard,
    StoredCount,
)

NOTICE = "Its results for single cases have expired. Submit it again to measure them anew."

log = logging.getLogger(__name__)


def tidy() -> None:
    """Safe to call at any time, and from many processes at once."""
    broker.prune()
    with transaction() as session:
        made_builds.evict(session)
        explanations.drop_unanswered(session)
    with transaction() as session:
        session.execute(delete(CheckReport).where(CheckReport.created_at < _oldest_kept()))
        job_ids = session.scalars(select(Job.id).where(_job_is_due())).all()
        run_ids = session.scalars(select(Run.id).where(_run_is_due())).all()
    for job_id in job_ids:
        with transaction() as session:
            _expire_job(session, lock(session, Job, job_id))
    for run_id in run_ids:
        with transaction() as session:
            _expire_run(session, lock(session, Run, run_id))


def _oldest_kept() -> datetime:
    return utcnow() - timedelta(days=settings().retention_days)


def _job_is_kept() -> ColumnElement[bool]:
    return or_(
        Job.finished_at.is_(None),
        Job.finished_at > _oldest_kept(),
        Job.history.is_not(None),
        exists().where((Alert.job_id == Job.id) | (Alert.patch_id == Job.patch_id)),
    )


def _job_is_due() -> ColumnElement[bool]:
    return ~_job_is_kept() & Job.comparisons.any(Comparison.changes.is_not(None))


def _run_is_due() -> ColumnElement[bool]:
    compared = (Comparison.base_id == Run.id) | (Comparison.candidate_id == Run.id)
    return (
        (Run.worker_seconds > 0)  # What was imported cannot be measured again.
        & runs.HAS_RESULTS
        & ~select(Comparison.id).join(Comparison.job).where(compared, _job_is_kept()).exists()
        & ~exists().where((Finding.base_id == Run.id) | (Finding.candidate_id == Run.id))
    )


def _expire_job(session: Session, job: Job) -> None:
    if session.scalar(select(Job.id).where(Job.id == job.id, _job_is_due())):
        job.notices = [*job.notices, NOTICE]
        for comparison in job.comparisons:
            comparison.changes = comparison.uncompared = None
        log.info("job=%d: its results for single cases have expired", job.id)


def _expire_run(session: Session, run: Run) -> None:
    """A new job may have come to share the run before it was locked, so this asks again."""
    if session.scalar(select(Run.id).where(Run.id == run.id, _run_is_due())):
        run.reuse_key = None
        for table in (ResultPage, Explanation, StoredCount, Shard):
            session.execute(delete(table).where(table.run_id == run.id))

"""Fills a new schedule's history from past commits, oldest first, so that its first day shows a chart."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service.catalog import corpora, patches, subjects
from lab.service.jobs import submission
from lab.service.results import history
from lab.service.triage import alerts
from lab.store.database import get, lock, transaction
from lab.store.models import ACTIVE, Job, JobKind, Priority, Schedule

MAX_COMMITS = history.MAX_POINTS

# One at a time, so that each is compared with the last that could be measured.
_IS_BUSY = exists().where(
    Job.schedule_id == Schedule.id, Job.kind == JobKind.BACKFILL, Job.status.in_(ACTIVE)
)
UNFINISHED = select(Schedule.id).where(Schedule.past_commits.is_not(None), ~_IS_BUSY)


def advance(schedule_id: int) -> None:
    while True:
        with transaction() as session:
            if not session.scalar(UNFINISHED.where(Schedule.id == schedule_id)):
                return
            seen = get(session, Schedule, schedule_id)
            kind, (commit, *later) = subjects.kind_of(seen.subject), seen.past_commits or []
        commits = kind.commits(seen.ref, commit)
        try:
            draft = kind.with_flags(commits.draft(commit), seen.flags)
        except LabError:  # Such as one from before a flag of the schedule.
            draft = None
        with transaction() as session:
            if (schedule := lock(session, Schedule, schedule_id)).past_commits != seen.past_commits:
                return
            schedule.past_commits = later or None
            if draft:
                patch = patches.store(session, schedule.subject_id, draft)
                last = history.last_point(session, schedule.name, [JobKind.BACKFILL])
                job = Job(
                    kind=JobKind.BACKFILL,
                    title=f"{schedule.name}: {patch.message}",
                    patch=patch,
                    baseline=last.patch if last else patch,
                    has_baseline=last is not None,
                    priority=Priority.BACKGROUND,
                    schedule=schedule,
                    history=schedule.name,
                    place=-1 - len(later),  # Before every night.
                )
                submission.measure(session, job, corpora.choose(session, kind, schedule.corpora))


def give_up(session: Session, schedule_id: int, cause: str) -> None:
    schedule = lock(session, Schedule, schedule_id)
    schedule.past_commits = None
    alerts.raise_unsubmitted(session, schedule, cause)

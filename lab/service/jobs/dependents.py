"""What still needs a subject, or one of its builds."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.service.catalog import subjects
from lab.store.models import ACTIVE, Job, Patch, Schedule
from lab.subjects.kinds.kind import HEAD


def of(session: Session, subject: str, build: str | None = None) -> tuple[int, list[str]]:
    """The number of unfinished jobs, and the names of the schedules."""
    found = subjects.find(session, subject)
    patches = select(Patch.id).filter_by(subject_id=found.id)
    schedules = select(Schedule.name).filter_by(subject_id=found.id).order_by(Schedule.name)
    if build:
        is_newest = build in [each.name for each in found.builds[-1:]]
        patches = patches.filter_by(revision=build)
        schedules = schedules.where(Schedule.ref.in_([build, HEAD] if is_newest else [build]))
    either_side = Job.patch_id.in_(patches) | Job.baseline_id.in_(patches)
    jobs = select(func.count(Job.id)).where(Job.status.in_(ACTIVE), either_side)
    return session.scalars(jobs).one(), [*session.scalars(schedules)]

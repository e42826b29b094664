"""Finding jobs."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased, joinedload, selectinload

from lab.analysis.cases import finder
from lab.service import paging
from lab.store.database import get
from lab.store.models import ACTIVE, QUIET, Comparison, Job, Patch, Run, Subject

# With all that a row of a list shows, its progress too.
_ROWS = select(Job).options(
    joinedload(Job.patch),
    joinedload(Job.baseline),
    joinedload(Job.user),
    selectinload(Job.comparisons)
    .load_only(Comparison.job_id)
    .options(*(joinedload(side).joinedload(Run.patch) for side in (Comparison.base, Comparison.candidate))),
)


class Commit(NamedTuple):
    """Or a build, or the revision of an import."""

    subject: str
    revision: str
    version: str
    message: str


def find(session: Session, job_id: int) -> Job:
    return get(session, Job, job_id)


def recent(
    session: Session,
    *,
    active: bool = False,
    history: str | None = None,
    with_quiet: bool = True,
    page: int = 1,
    size: int = paging.PAGE_SIZE,
) -> paging.Page[Job]:
    """Newest first."""
    query = _ROWS.order_by(Job.id.desc())
    if active:
        query = query.where(Job.status.in_(ACTIVE))
    if not with_quiet:
        query = query.where(Job.kind.not_in(QUIET))
    if history:
        query = query.where(Job.history == history)
    return paging.of_query(session, query, page, size)


def search(session: Session, text: str, *, page: int = 1, size: int = paging.PAGE_SIZE) -> paging.Page[Job]:
    """Newest first, by title, history, flags or either commit. The job of that number comes before them."""
    finds, number, baseline = finder(text), text.strip().removeprefix("#"), aliased(Patch)
    words = Job.title, Job.history, Patch.revision, Patch.message, baseline.revision
    every = select(Job.id, Patch.flags, *words).join(Job.patch).join(baseline, Job.baseline_id == baseline.id)
    ids = [
        job_id
        for job_id, flags, *texts in session.execute(every.order_by(Job.id.desc()))
        if str(job_id) == number or any(finds(each or "") for each in (*texts, " ".join(flags)))
    ]
    found = paging.of_list(sorted(ids, key=lambda job_id: str(job_id) != number), page, size)
    jobs = {job.id: job for job in session.scalars(_ROWS.where(Job.id.in_(found.items)))}
    return found.holding([jobs[job_id] for job_id in found.items])


def commits(session: Session, text: str) -> list[Commit]:
    """Of those that a job has measured, the ones found by their id or their message. Newest first."""
    finds = finder(text)
    every = select(Subject.name, Patch.revision, Patch.version, Patch.message).join(Patch.subject)
    found = {
        (subject, revision): Commit(subject, revision, version, message)
        for subject, revision, version, message in session.execute(every.order_by(Patch.id.desc()))
        if revision and (finds(revision) or finds(message))
    }
    return [*found.values()]


def unfinished(session: Session) -> Sequence[Job]:
    """In the order in which workers take them."""
    return session.scalars(_ROWS.where(Job.status.in_(ACTIVE)).order_by(Job.priority.desc(), Job.id)).all()

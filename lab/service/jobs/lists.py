"""Finding jobs."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload, selectinload

from lab.service import paging
from lab.store.database import get
from lab.store.models import ACTIVE, QUIET, Comparison, Job, Run

# With all that a row of a list shows, its progress too.
_ROWS = select(Job).options(
    joinedload(Job.patch),
    joinedload(Job.baseline),
    joinedload(Job.user),
    selectinload(Job.comparisons)
    .load_only(Comparison.job_id)
    .options(*(joinedload(side).joinedload(Run.patch) for side in (Comparison.base, Comparison.candidate))),
)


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


def unfinished(session: Session) -> Sequence[Job]:
    """In the order in which workers take them."""
    return session.scalars(_ROWS.where(Job.status.in_(ACTIVE)).order_by(Job.priority.desc(), Job.id)).all()

"""Finished runs, any two of which can be compared."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, joinedload

from lab.analysis.comparison import count
from lab.errors import LabError
from lab.service import comparisons, paging
from lab.store import results
from lab.store.database import get
from lab.store.models import Comparison, Job, Priority, ResultPage, Run, Status, User

_HAS_RESULTS = exists().where(ResultPage.run_id == Run.id)


def recent(session: Session, *, page: int = 1, size: int = paging.PAGE_SIZE) -> paging.Page[Run]:
    query = select(Run).where(_HAS_RESULTS).options(joinedload(Run.patch), joinedload(Run.corpus))
    return paging.of_query(session, query.order_by(Run.id.desc()), page, size)


def finished(session: Session, run_id: int) -> Run:
    run = get(session, Run, run_id)
    if run.status is not Status.DONE:
        raise LabError(f"Run {run.id} is {run.status}, so it has no results.")
    if not session.scalar(select(Run.id).where(Run.id == run.id, _HAS_RESULTS)):
        raise LabError(f"The results of run {run.id} have expired. Submit its patch again.")
    return run


def compare(session: Session, base_id: int, candidate_id: int, user: User | None = None) -> Job:
    """A job that uses the results as they are. It only answers a question, so it raises no alert."""
    base, candidate = finished(session, base_id), finished(session, candidate_id)
    if base is candidate:
        raise LabError("Choose two different runs.")
    before, after = results.load(session, base.id), results.load(session, candidate.id)
    if not (shared := before.keys() & after.keys()):
        raise LabError(f"Runs {base.id} and {candidate.id} have no case in common.")
    notices = []
    if base.corpus_id != candidate.corpus_id:
        edited = sum(before[case].fingerprint != after[case].fingerprint for case in shared)
        notices.append(
            f"The baseline ran on {base.corpus.label} and the patch on {candidate.corpus.label}. "
            f"The corpora differ in the bytecode of {count(edited, 'shared case')}."
        )
    job = Job(
        title=f"Run {candidate.id} against run {base.id}",
        patch=candidate.patch,
        baseline=base.patch,
        notices=notices,
        user_id=user.id if user else None,
        priority=Priority.PERSON,
        quiet=True,
        comparisons=[Comparison(base=base, candidate=candidate)],
    )
    session.add(job)
    session.flush()
    comparisons.settle(session, job.id)
    return job

"""Finished runs, any two of which can be compared."""

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from lab.errors import LabError
from lab.service import paging
from lab.service.jobs import submission
from lab.service.measure import runs
from lab.store import results
from lab.store.models import Comparison, Job, JobKind, Priority, Run, User
from lab.wording.numbers import count


def recent(session: Session, *, page: int = 1, size: int = paging.PAGE_SIZE) -> paging.Page[Run]:
    query = select(Run).where(runs.HAS_RESULTS).options(joinedload(Run.patch), joinedload(Run.corpus))
    return paging.of_query(session, query.order_by(Run.id.desc()), page, size)


def compare(session: Session, base_id: int, candidate_id: int, user: User | None = None) -> Job:
    """A job that uses the results as they are. It only answers a question, so it raises no alert."""
    base, candidate = runs.finished(session, base_id), runs.finished(session, candidate_id)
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
        kind=JobKind.RUNS,
        title=f"Run {candidate.id} against run {base.id}",
        patch=candidate.patch,
        baseline=base.patch,
        notices=notices,
        user_id=user.id if user else None,
        priority=Priority.PERSON,
    )
    return submission.enqueue(session, job, [Comparison(base=base, candidate=candidate)])

"""Sharing a run between the jobs that ask for the same measurement, and ending it."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Integer, bindparam, delete, exists, select
from sqlalchemy.orm import Session

import lab
from lab.analysis.cases import OK, TIMEOUT, CaseResult, matcher
from lab.analysis.metrics import run_totals
from lab.errors import LabError
from lab.service.catalog import subjects, tolerances
from lab.service.measure import fleet
from lab.store import results
from lab.store.columns import utcnow
from lab.store.database import get, lock
from lab.store.models import ACTIVE, Comparison, Corpus, Job, Patch, ResultPage, Run, Shard, Status, Worker
from lab.subjects.contents import identify
from lab.subjects.kinds.kind import Capability

HAS_RESULTS = exists().where(ResultPage.run_id == Run.id)
_OFFERABLE = Capability.PROFILE, Capability.EXPLAIN

# The lab's own code that stands between a subject and its stored results.
_SCORING = (
    *("analysis/cost.py", "analysis/flow.py", "analysis/metrics.py", "analysis/scoring.py"),
    "service/measure/stages/*.py",
    *("subjects/hotspot/*.py", "subjects/kinds/*.py", "subjects/protocol/*.py", "subjects/toolchain/*.py"),
    *("subjects/hotspot/warm.jar", "checks/calls.py", "checks/modes.py"),
)

# Each shard asks this, and building a query costs more than answering it.
_RUN = bindparam("run", type_=Integer)
_WAITING_JOBS = select(Job.id).where(
    Job.status.in_(ACTIVE),
    Job.comparisons.any((Comparison.base_id == _RUN) | (Comparison.candidate_id == _RUN)),
)


class Measurement(NamedTuple):
    """What a run is of."""

    patch: Patch
    corpus: Corpus
    method: str | None = None
    cases: list[str] | None = None

    @classmethod
    def of(cls, run: Run) -> "Measurement":
        return cls(run.patch, run.corpus, run.method, run.cases)

    @property
    def case_count(self) -> int:
        """As far as is known before the subject has listed them."""
        if self.cases:
            return len(self.cases)
        if self.method:
            return sum(map(matcher(self.method), self.corpus.case_names))
        return self.corpus.case_count


def ensure(session: Session, wanted: Measurement, priority: int, *, afresh: bool = False) -> Run:
    """The run that another job has asked for, or else a new one. `afresh` puts a finished one out of use."""
    patch, corpus, method, cases = wanted
    subjects.lock_those_of(session, [patch])
    needs = subjects.kind_of(patch.subject).needs(patch, fleet.offered(fleet.live_workers(session)))
    compiler = patch.subject.name, patch.source_hash, patch.flags
    key = identify([*compiler, corpus.id, method, cases, needs, scoring_version()])
    if shared_id := session.scalar(select(Run.id).filter_by(reuse_key=key)):
        shared = lock(session, Run, shared_id)
        if afresh and shared.status not in ACTIVE:
            shared.reuse_key = None
            session.flush()
        if shared.reuse_key:  # It may have failed just now.
            shared.priority = max(shared.priority, priority)
            return shared
    run = Run(**wanted._asdict(), reuse_key=key, needs=needs, priority=priority, case_count=wanted.case_count)
    session.add(run)
    session.flush()
    return run


@cache
def scoring_version() -> str:
    root = Path(lab.__file__).parent
    return identify(
        [sha256(it.read_bytes()).hexdigest() for glob in _SCORING for it in sorted(root.glob(glob))]
    )


def can(run: Run, capability: Capability) -> bool:
    """By its subject's kind, or by its own hello."""
    is_offered = capability in _OFFERABLE and capability.name.lower() in (run.capabilities or ())
    return is_offered or subjects.can(run.patch.subject, capability)


def finished(session: Session, run_id: int) -> Run:
    run = get(session, Run, run_id)
    if run.status is not Status.DONE:
        raise LabError(f"Run {run.id} is {run.status}, so it has no results.")
    if not has_results(session, run):
        raise LabError(f"The results of run {run.id} have expired. Submit its patch again.")
    return run


def has_results(session: Session, run: Run) -> bool:
    return session.scalar(select(Run.id).where(Run.id == run.id, HAS_RESULTS)) is not None


def is_at_hand(session: Session, patch: Patch) -> bool:
    """Whether it can be measured again. Of a build that was made anew or removed, only its runs are left."""
    offers = (offer for each in session.scalars(select(Worker.offers)) for offer in each.values())
    return patch.source_blob is not None or patch.source_hash in offers


def last_whole(session: Session, patch: Patch, corpus: Corpus) -> Run | None:
    """The newest stored run of that compiler over all cases, whichever version of the lab scored it."""
    alike = select(Run).join(Patch).where(Patch.source_hash == patch.source_hash, Run.corpus_id == corpus.id)
    stored = session.scalars(alike.where(Run.method.is_(None), HAS_RESULTS).order_by(Run.id.desc()))
    return next((run for run in stored if run.patch.flags == patch.flags and not run.cases), None)


def finish(session: Session, run: Run, measured: Sequence[CaseResult]) -> None:
    results.save(session, run, measured)
    succeeded = [result.metrics for result in measured if result.status == OK]
    run.totals = run_totals(succeeded, tolerances.declared(run).values())
    _end(session, run, Status.DONE)


def fail(session: Session, run: Run, error: str) -> None:
    run.error = error
    _end(session, run, Status.FAILED)


def cancel_unwanted(session: Session, job: Job) -> None:
    """Stop the work of a job that has ended, but for the runs that another job waits for."""
    subjects.lock_those_of(session, [job.patch, job.baseline])
    for run in [lock(session, Run, each.id) for each in of_job(job)]:
        if run.status in ACTIVE and not waiting_jobs(session, run.id):
            _end(session, run, Status.CANCELLED)
    session.execute(delete(Shard).where(Shard.comparison_id.in_(each.id for each in job.comparisons)))


def of_job(job: Job) -> list[Run]:
    sides = (run for comparison in job.comparisons for run in (comparison.candidate, comparison.base))
    return list(dict.fromkeys(sides))


def have_same_cases(comparison: Comparison) -> bool:
    """True of every job but one that compares two stored runs."""
    base, candidate = ((it.corpus_id, it.method, it.cases) for it in (comparison.base, comparison.candidate))
    return base == candidate


def waiting_jobs(session: Session, run_id: int) -> Sequence[int]:
    return session.scalars(_WAITING_JOBS, {"run": run_id}).all()


def outputs(session: Session, run: Run, stage: str) -> Sequence[Any]:
    of_stage = select(Shard.output).where(Shard.run_id == run.id, Shard.stage == stage)
    return session.scalars(of_stage.order_by(Shard.id)).all()


def _end(session: Session, run: Run, status: Status) -> None:
    run.status, run.finished_at = status, utcnow()
    if status is not Status.DONE or TIMEOUT in run.statuses:
        run.reuse_key = None
    # A worker that still holds one of them finds its lease gone, and stops.
    session.execute(delete(Shard).where(Shard.run_id == run.id))

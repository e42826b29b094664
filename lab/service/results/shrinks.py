"""Asking for a case to be shrunk, following that, and taking its test away."""

from contextlib import suppress

from pydantic import BaseModel, Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.errors import LabError, NotFound
from lab.service.measure import pipeline
from lab.service.measure.shrinking import goals, kits
from lab.service.measure.shrinking.search import Shrunk
from lab.service.measure.stages.shrinking import Shrinking
from lab.store import blobs
from lab.store.database import get, lock
from lab.store.models import ACTIVE, Comparison, Job, Run, Shard, Shrink, Status
from lab.subjects.source.archives import zipped
from lab.wording.numbers import count


class ShrinkRequest(BaseModel):
    name: str = Field(description="Of the case, or of the failed check.")
    corpus: str | None = Field(None, description="By default, the job's first in which it can be shrunk.")


class ShrinkReport(BaseModel):
    job: int
    corpus: str
    case: str
    status: Status | None = Field(description="Null until it has been asked for.")
    tries: int = Field(default=0, description="So far, while it runs.")
    error: str | None = None
    best: Shrunk | None = Field(default=None, description="Kept however it ends.")

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def may_start(self) -> bool:
        return not (self.is_active or (self.best and self.best.is_smallest))

    @property
    def sentence(self) -> str:
        states = {
            None: "It has not been shrunk.",
            Status.QUEUED: "Waiting for a worker.",
            Status.RUNNING: f"Shrinking, after {count(self.tries, 'attempt')}.",
            Status.DONE: "Time ran out." if self.may_start else "",
            Status.CANCELLED: "Cancelled.",
            Status.FAILED: self.error or "",
        }
        if not (best := self.best):
            return states[self.status]
        sizes = f"from {best.bytecode_before:,} to {count(best.bytecode_after, 'byte')} of bytecode"
        return f"{states[self.status]} {best.method} went {sizes}.".lstrip()


def is_possible(comparison: Comparison, base: CaseResult | None, candidate: CaseResult | None) -> bool:
    with suppress(LabError):
        return bool(base and candidate and goals.goal_in(goals.summary_of(comparison), base, candidate))
    return False


def report(session: Session, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    return _report(*_find(session, job_id, wanted), wanted.name)


def start(session: Session, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    """It goes on from the best test so far. While one runs, or once none is smaller, this does nothing."""
    lock(session, Job, job_id)
    comparison, shrink = _find(session, job_id, wanted)
    if _report(comparison, shrink, wanted.name).may_start:
        goals.goal_of(session, comparison, wanted.name)
        if not pipeline.has_room_for_aside(session):
            raise LabError("The workers have too many such requests waiting. Try again soon.")
        session.add(shrink := shrink or Shrink(comparison=comparison, case_name=wanted.name))
        session.flush()
        shrink.shard = pipeline.queue_aside(session, Shrinking, comparison.candidate, [shrink.id])
        shrink.ending = shrink.error = None
        session.flush()
    return _report(comparison, shrink, wanted.name)


def cancel(session: Session, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    """Its worker finds that the lease is gone."""
    comparison, shrink = _find(session, job_id, wanted)
    if shrink and shrink.shard_id:
        lock(session, Run, comparison.candidate_id)
        session.execute(delete(Shard).filter_by(id=shrink.shard_id))
        session.expire(shrink)
    return _report(comparison, shrink, wanted.name)


def kit(session: Session, job_id: int, wanted: ShrinkRequest) -> bytes:
    """A zip of the best test so far, with both compilers."""
    comparison, shrink = _find(session, job_id, wanted)
    if not (shrink and shrink.kit):
        raise NotFound(f"No test has been cut from {wanted.name} yet.")
    files = kits.unzipped(shrink.kit)
    is_on_core = kits.Manifest.model_validate_json(files[kits.MANIFEST]).probe.on_core_library
    digests = {
        kits.PATCH: comparison.candidate.patch.source_blob,
        kits.BASELINE: comparison.base.patch.source_blob,
        kits.LIBRARY: None if is_on_core else comparison.candidate.corpus.library_blob,
    }
    stored = {name: blobs.read(session, digest) for name, digest in digests.items() if digest}
    return zipped((files | stored).items())


def _find(session: Session, job_id: int, wanted: ShrinkRequest) -> tuple[Comparison, Shrink | None]:
    comparisons = get(session, Job, job_id).comparisons
    refusals: list[LabError] = []
    for comparison in (each for each in comparisons if wanted.corpus in (None, each.candidate.corpus.name)):
        known = select(Shrink).filter_by(comparison_id=comparison.id, case_name=wanted.name)
        try:
            if (shrink := session.scalar(known)) or goals.goal_of(session, comparison, wanted.name):
                return comparison, shrink
        except LabError as error:
            refusals.append(error)
    unknown = NotFound(f"Job {job_id} did not measure a corpus {wanted.corpus!r}.")
    raise min(refusals, key=lambda each: isinstance(each, NotFound), default=unknown)


def _report(comparison: Comparison, shrink: Shrink | None, case: str) -> ShrinkReport:
    found = ShrinkReport(
        job=comparison.job_id, corpus=comparison.candidate.corpus.name, case=case, status=None
    )
    if shrink:
        shard = shrink.shard
        found.status = shard.status if shard else shrink.ending or Status.CANCELLED
        found.tries, found.error = shard.cases_done if shard else 0, shrink.error
        found.best = Shrunk(**shrink.result) if shrink.result else None
    return found

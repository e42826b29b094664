"""How a run compiled a case: its IR after each phase, its code and its control-flow graph.

Storing that for every case would dwarf the results, so a worker compiles the case again when someone first
asks. That goes ahead of any shard, since a person is waiting, and the answer is kept.
"""

import time
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import exists, select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from lab.analysis.cases import METHOD, OK, CaseResult
from lab.service import fleet, leases, workloads
from lab.service.leases import LeaseLost
from lab.settings import settings
from lab.store import results
from lab.store.columns import utcnow
from lab.store.database import get, transaction, upsert
from lab.store.models import BUILT_IN_SUBJECT, Explanation, Run, Status
from lab.subjects import measuring, protocol
from lab.subjects.process import SubjectError
from lab.subjects.subject import Subject

# A failure may have been the worker's, so it is not kept for good.
FAILURE_KEPT = timedelta(minutes=10)

_ANY_QUEUED = select(exists().where(Explanation.status == Status.QUEUED))


class Compilation(protocol.Explanation):
    same_code: bool  # Whether compiling again gave the code that was measured.

    @property
    def dumps(self) -> dict[str, str]:
        return {phase.name: phase.text for phase in self.phases}


def can_explain(run: Run, result: CaseResult | None) -> bool:
    compiled = result is not None and result.status == OK and result.kind in (METHOD, "osr")
    return compiled and run.patch.subject == BUILT_IN_SUBJECT


def request(session: Session, run: Run, case: str) -> Explanation:
    """For a case that `can_explain` allows. It is queued unless someone has asked before."""
    find = select(Explanation).filter_by(run_id=run.id, case_name=case)
    known = session.scalar(find)
    if known is None:
        session.execute(
            upsert(session, Explanation).values(run_id=run.id, case_name=case).on_conflict_do_nothing()
        )
    elif known.status is Status.FAILED and known.expires_at and known.expires_at < utcnow():
        known.status, known.attempts, known.error = Status.QUEUED, 0, None
    else:
        return known
    fleet.wake(session)
    return session.scalars(find).one()


def compilation(explanation: Explanation) -> Compilation | None:
    """None until it is done."""
    return Compilation.model_validate(explanation.content) if explanation.status is Status.DONE else None


def compile_again(subject: Subject, measured: CaseResult) -> Compilation:
    case = protocol.Case(case=measured.case, kind=measured.kind)
    again = measuring.result_of(case, measuring.ask(subject, case))
    if again.status != OK:
        raise SubjectError(f"{again.status}: {again.reason}")
    return Compilation(
        **dict(subject.explain(measured.case)), same_code=again.code_hash == measured.code_hash
    )


def work_once() -> bool:
    """Whether there was an explanation to make."""
    with transaction() as session:
        attempt = _claim(session)
    if attempt is None:
        return False
    with suppress(LeaseLost):
        attempt.perform()
    with transaction() as session:
        fleet.wake(session)
    return True


def take_back_expired(session: Session) -> None:
    late = update(Explanation).where(Explanation.status == Status.RUNNING, Explanation.expires_at < utcnow())
    session.execute(late.where(Explanation.attempts < leases.MAX_ATTEMPTS).values(status=Status.QUEUED))
    session.execute(late.values(**_failure(f"Its worker died {leases.MAX_ATTEMPTS} times.")))


def _claim(session: Session) -> "_Attempt | None":
    if not session.scalar(_ANY_QUEUED):  # As before nearly every shard.
        return None
    queued = Explanation.status == Status.QUEUED
    oldest = select(Explanation.id).where(queued).order_by(Explanation.id).limit(1)
    first = oldest.with_for_update(skip_locked=True).correlate(None).scalar_subquery()
    taken = session.execute(
        update(Explanation)
        .where(Explanation.id == first, queued)
        .values(status=Status.RUNNING, attempts=Explanation.attempts + 1, expires_at=leases.expiry())
        .returning(Explanation.id, Explanation.attempts)
    ).first()
    return _Attempt(*taken) if taken else None


def _failure(error: str) -> dict[str, object]:
    return {"status": Status.FAILED, "error": error, "expires_at": utcnow() + FAILURE_KEPT}


class _Attempt:
    def __init__(self, explanation_id: int, number: int) -> None:
        self._id, self._number = explanation_id, number
        self._renewed = time.monotonic()

    def perform(self) -> None:
        try:
            made = self._compile()
        except SubjectError as error:
            self._write(**_failure(str(error)))
        else:
            self._write(status=Status.DONE, content=made.model_dump())

    def _compile(self) -> Compilation:
        with transaction() as session:
            asked = get(session, Explanation, self._id)
            measured = results.load_case(session, asked.case_name, [asked.run_id])[asked.run_id]
            launch, workload = workloads.of_run(session, asked.run)
        with Subject(launch, workload, self._pulse) as subject:
            return compile_again(subject, measured)

    def _pulse(self) -> None:
        if time.monotonic() - self._renewed >= settings().lease_seconds / 4:
            with suppress(OperationalError):
                self._write(expires_at=leases.expiry())
            self._renewed = time.monotonic()

    def _write(self, **values: object) -> None:
        held = update(Explanation).filter_by(id=self._id, attempts=self._number, status=Status.RUNNING)
        with transaction() as session:
            if session.scalar(held.values(**values).returning(Explanation.id)) is None:
                raise LeaseLost

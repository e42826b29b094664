"""Compiles one case again, to show its IR after each phase, its code and its control-flow graph."""

from datetime import timedelta

from sqlalchemy import update
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, PART, CaseResult
from lab.service.measure.stages.stage import Aside, Attempt
from lab.store import results
from lab.store.columns import utcnow
from lab.store.database import transaction
from lab.store.models import Explanation, Shard, Status
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol import measuring, messages
from lab.subjects.protocol.conversation import Conversation
from lab.subjects.sandbox.process import SubjectError

# A failure may have been the worker's, so it is not kept for good.
_FAILURE_KEPT = timedelta(minutes=10)


class Compilation(messages.Explanation):
    same_code: bool  # Whether compiling again gave the code that was measured.

    @property
    def dumps(self) -> dict[str, str]:
        return {phase.name: phase.text for phase in self.phases}


class Explaining(Aside):
    name = "explain"
    activity = "Explaining"
    needs = Capability.EXPLAIN

    def perform(self, attempt: Attempt) -> object:
        [case], run_id = attempt.shard.cases, attempt.run.id
        with transaction() as session:
            measured = results.load_case(session, case, [run_id])[run_id]
        with attempt.subject() as subject:
            return compile_again(subject, measured).model_dump()

    def conclude(self, session: Session, shard: Shard) -> None:
        failure = {"error": shard.output, "expires_at": utcnow() + _FAILURE_KEPT}
        outcome = {"content": shard.output} if shard.status is Status.DONE else failure
        session.execute(
            update(Explanation).filter_by(run_id=shard.run_id, case_name=shard.cases[0]).values(outcome)
        )


def compile_again(subject: Conversation, measured: CaseResult) -> Compilation:
    part, _, whole = measured.case.partition(" in ") if measured.kind == PART else ("", "", measured.case)
    case = messages.Case(case=whole)
    result = measuring.result_of(case, measuring.ask(subject, case))
    again = next((each for each in result.parts if each.case == measured.case), result)
    if again.status != OK:
        raise SubjectError(f"{again.status}: {again.reason}")
    return Compilation(**dict(subject.explain(whole, part)), same_code=again.code_hash == measured.code_hash)

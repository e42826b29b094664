"""Compiles a case again, to show its IR and code, or runs a program again, to show where its costs arise."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import update
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, PART, PROGRAM, CaseResult
from lab.analysis.metrics import significant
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


class CompilationInProgram(Compilation, messages.ExplanationInProgram):
    pass


class Breakdown(messages.Breakdown):
    same_counts: bool  # Whether running again gave the totals that were measured.


class Question(NamedTuple):
    case: str
    method: str | None = None  # As the program `case` compiles it.
    compilation: int | None = None  # Of that method, from 1. None is the one that ran most.

    @property
    def key(self) -> str:
        """Under which the answer is kept."""
        return json.dumps(self) if self.method else self.case

    @property
    def as_cases(self) -> list[object]:
        """For a shard."""
        return [self.key, [*self]] if self.method else [self.key]


class Explaining(Aside):
    name = "explain"
    activity = "Explaining"
    needs = Capability.EXPLAIN

    def perform(self, attempt: Attempt) -> object:
        key, *asked = attempt.shard.cases
        case, method, number = asked[0] if asked else Question(key)
        run_id = attempt.run.id
        with transaction() as session:
            measured = results.load_case(session, case, [run_id])[run_id]
        with attempt.subject() as subject:
            if measured.kind != PROGRAM:
                return compile_again(subject, measured).model_dump()
            if method:
                shown = subject.explain_in(case, method, number)
                return shown.model_dump() | {"same_code": _agree(shown.metrics, measured)}
            breakdown = subject.break_down(case)
            return breakdown.model_dump() | {"same_counts": _agree(breakdown.metrics, measured)}

    def conclude(self, session: Session, shard: Shard) -> None:
        failure = {"error": shard.output, "expires_at": utcnow() + _FAILURE_KEPT}
        outcome = {"content": shard.output} if shard.status is Status.DONE else failure
        session.execute(
            update(Explanation).filter_by(run_id=shard.run_id, case_name=shard.cases[0]).values(outcome)
        )


def _agree(totals: Mapping[str, float], measured: CaseResult) -> bool:
    return all(
        significant(totals[name]) == measured.metrics[name] for name in totals.keys() & measured.metrics
    )


def compile_again(subject: Conversation, measured: CaseResult) -> Compilation:
    part, _, whole = measured.case.partition(" in ") if measured.kind == PART else ("", "", measured.case)
    case = messages.Case(case=whole)
    result = measuring.result_of(case, measuring.ask(subject, case))
    again = next((each for each in result.parts if each.case == measured.case), result)
    if again.status != OK:
        raise SubjectError(f"{again.status}: {again.reason}")
    return Compilation(**dict(subject.explain(whole, part)), same_code=again.code_hash == measured.code_hash)

"""Cuts a case down to a small test: docs/shrinking.md. A shard has the id of one shrink."""

from functools import partial
from itertools import chain

from sqlalchemy import update
from sqlalchemy.orm import Session, undefer

from lab.checks.naming import Culprit
from lab.errors import LabError
from lab.service.catalog import subjects
from lab.service.measure import workloads
from lab.service.measure.shrinking import goals
from lab.service.measure.shrinking.goals import Goal
from lab.service.measure.shrinking.leads import leads
from lab.service.measure.shrinking.search import Search, Shrunk, resumed
from lab.service.measure.stages.naming import culprit_of
from lab.service.measure.stages.stage import Aside, Attempt
from lab.store.database import transaction
from lab.store.models import Shard, Shrink, Status
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol.probing import Bench, Compiler
from lab.subjects.sandbox.process import SubjectError


class Shrinking(Aside):
    name = "shrink"
    activity = "Shrinking"
    needs = Capability.CHECK

    def perform(self, attempt: Attempt) -> object:
        [shrink_id] = attempt.shard.cases
        with transaction() as session:
            shrink = session.get_one(Shrink, shrink_id, options=[undefer(Shrink.kit)])
            base = workloads.read_run(session, shrink.comparison.base_id)
            try:
                goal = goals.goal_of(session, shrink.comparison, shrink.case_name)
            except LabError as error:  # Its results have expired since.
                raise SubjectError(str(error)) from None

        def report(tries: int) -> None:
            attempt.cases_done = tries
            attempt.pulse()

        def save(found: Shrunk, kit: bytes) -> None:
            before = {"bytecode_before": shrink.result["bytecode_before"]} if shrink.result else {}
            with attempt.fenced() as session:
                best = {"result": found.model_dump() | before, "kit": kit}
                session.execute(update(Shrink).filter_by(id=shrink_id).values(best))

        patch, baseline = (
            Compiler(workloads.launch_of(run, attempt.report), run.patch.flags) for run in (attempt.run, base)
        )
        oracle = subjects.kind_of(attempt.run.patch.subject).oracle()
        _, corpus = workloads.of_run(attempt.run, attempt.report)
        with Bench(patch, baseline, oracle, corpus.library, attempt.pulse) as bench:
            search = Search(bench, report, save)
            anew = leads(goal, corpus, partial(_blame, attempt, goal), search.pulse)
            search.run(chain([resumed(shrink.kit)] if shrink.kit else [], anew))
        return None

    def conclude(self, session: Session, shard: Shard) -> None:
        error = shard.output if shard.status is Status.FAILED else None
        session.execute(update(Shrink).filter_by(id=shard.cases[0]).values(ending=shard.status, error=error))


def _blame(attempt: Attempt, goal: Goal) -> Culprit:
    assert goal.base
    return culprit_of(attempt, goal.base)

"""Asks the subject for its cases and its metrics."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis.cases import matcher, whole_of
from lab.service.catalog import corpora
from lab.service.measure import runs
from lab.service.measure.stages.stage import Attempt, RunStage
from lab.store.database import lock, transaction
from lab.store.models import Run
from lab.subjects.source import own_tests


class Listing(RunStage):
    name = "list"
    activity = "Listing cases"

    def plan(self, session: Session, run: Run) -> Iterable[list[Any]]:
        return [[]]

    def perform(self, attempt: Attempt) -> list[dict[str, Any]]:
        run = attempt.run
        with attempt.subject() as subject:
            reply = subject.cases(osr=run.corpus.osr, own_tests=run.corpus.name == corpora.BUNDLED)
        if subject.metrics is not None or subject.capabilities():
            with transaction() as session:
                stored = lock(session, Run, run.id)
                stored.metrics = subject.metrics and [asdict(each.metric()) for each in subject.metrics]
                stored.capabilities = subject.capabilities()
        named = {name for case in run.cases or () for name in (case, whole_of(case))}
        wanted = named.__contains__ if run.cases else matcher(run.method)
        listed = {case.case: case for case in reply.cases}.values()
        cases = [case for case in listed if wanted(case.case) or case.case == own_tests.UNBUILT]
        return [case.model_dump() for case in cases or [case for case in listed if case.has_parts]]

    def conclude(self, session: Session, run: Run, outputs: Iterable[Any]) -> None:
        run.case_count = sum(map(len, outputs))


def cases_of(session: Session, run: Run) -> list[dict[str, Any]]:
    [cases] = runs.outputs(session, run, Listing.name)
    return list(cases)

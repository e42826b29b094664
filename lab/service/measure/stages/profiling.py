"""Has the patch's own interpreter run each program, so that methods are compiled from fresh profiles."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis.cases import PROGRAM, TEST, CaseResult
from lab.service.measure import runs
from lab.service.measure.stages import listing, shards
from lab.service.measure.stages.stage import Attempt, RunStage
from lab.store import blobs
from lab.store.columns import pack
from lab.store.models import Run
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol import measuring
from lab.subjects.protocol.conversation import SubjectUnusable
from lab.subjects.protocol.messages import Case
from lab.subjects.sandbox.process import SubjectError


class Profiling(RunStage):
    name = "profile"
    activity = "Profiling programs"
    needs = Capability.PROFILE

    def plan(self, session: Session, run: Run) -> Iterable[list[Any]]:
        """A test warms itself up."""
        only_tests = {case["kind"] for case in listing.cases_of(session, run)} == {TEST}
        return [] if only_tests else shards.of_programs(run.corpus.programs)

    def perform(self, attempt: Attempt) -> dict[str, list[Any]]:
        profiles, failures = [], []
        with attempt.subject() as subject:
            for program in attempt.shard.cases:
                try:
                    profiles.append(b64encode(subject.profile(program)).decode())
                except SubjectUnusable:
                    raise
                except SubjectError as error:
                    case, status = Case(case=program, kind=PROGRAM), measuring.status_after(error)
                    failures.append(
                        measuring.failure(case, status, f"while being profiled: {error}").as_row()
                    )
        return {"profiles": profiles, "failures": failures}

    def conclude(self, session: Session, run: Run, outputs: Iterable[Any]) -> None:
        """The profiles outlast the shards, so that a case can be compiled again."""
        run.profiles_blob = blobs.put(
            session, pack([each for output in outputs for each in output["profiles"]])
        )

    def results(self, outputs: Iterable[Any]) -> Iterable[CaseResult]:
        return (CaseResult(**row) for output in outputs for row in output["failures"])


def failed_programs(session: Session, run: Run) -> set[str]:
    return {result.case for result in Profiling().results(runs.outputs(session, run, Profiling.name))}

"""Builds a patch from its source, unless some worker already has."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import Session

from lab.service.measure import made_builds
from lab.service.measure.stages.stage import Attempt, RunStage
from lab.store.models import Run
from lab.subjects.kinds.kind import Capability


class Building(RunStage):
    name = "build"
    activity = "Building"
    failure = "does not build"
    needs = Capability.BUILD

    def plan(self, session: Session, run: Run) -> Iterable[list[Any]]:
        return [[]]

    def product(self, run: Run) -> str:
        return made_builds.key_of(run)

    def perform(self, attempt: Attempt) -> None:
        made_builds.ensure(attempt.run, attempt.report)

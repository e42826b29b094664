"""What a case's page shows of how each side compiled it."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup, escape

from lab.analysis.cases import CaseResult
from lab.service.measure import explanations, reproduction
from lab.service.measure.stages.explaining import Compilation, Question
from lab.service.records import Comparison, Run
from lab.web import inlining, listings
from lab.web.database import db
from lab.wording import flow_drawing


@dataclass(frozen=True)
class Side:
    label: str
    command: str | None
    waiting: bool = False
    error: str | None = None
    compilation: Compilation | None = None

    @property
    def drawing(self) -> Markup:
        if not (self.compilation and self.compilation.flow):
            return escape("The subject sent no graph.")
        try:
            return Markup(flow_drawing.draw(self.compilation.flow))  # Made of numbers alone.
        except ValueError as error:
            return escape(f"The graph cannot be drawn: {error}.")


@dataclass(frozen=True)
class Cause:
    sides: list[Side]  # The baseline's, then the patch's, as far as they have the case.

    @classmethod
    def ask_for(
        cls, comparison: Comparison, base: CaseResult | None, candidate: CaseResult | None
    ) -> "Cause":
        both = ("Baseline", comparison.base, base), ("Patch", comparison.candidate, candidate)
        sides = [
            _side(label, run, result)
            for label, run, result in both
            if result and (reproduction.has_kit(run, result) or explanations.can_explain(run, result))
        ]
        db().commit()
        return cls(sides)

    @property
    def waiting(self) -> bool:
        return any(side.waiting for side in self.sides)

    @cached_property
    def code(self) -> listings.Diff | None:
        """None unless both sides have code."""
        return listings.disassembly_diff(*(each.disassembly for each in self._pair)) if self._pair else None

    @cached_property
    def decisions(self) -> listings.Diff | None:
        sides = [each.decisions for each in self._pair]
        return listings.lines_diff(*sides) if any(sides) else None

    @cached_property
    def calls(self) -> inlining.Tree | None:
        """Of the sides that report their inlining."""
        trees = {side.label: side.compilation.inlining for side in self.sides if side.compilation}
        reported = {label: calls for label, calls in trees.items() if calls is not None}
        return inlining.Tree.of(reported) if reported else None

    @cached_property
    def first_difference(self) -> tuple[str, listings.Diff] | None:
        return listings.first_difference(*(each.dumps for each in self._pair)) if self._pair else None

    @property
    def _pair(self) -> list[Compilation]:
        made = [side.compilation for side in self.sides if side.compilation]
        return made if len(made) == 2 else []


def _side(label: str, run: Run, result: CaseResult) -> Side:
    end_of_options = ["--"] if result.case.startswith("-") else []
    words = ["lab", "reproduce", str(run.id), *end_of_options, result.case]
    command = shlex.join(words) if reproduction.has_kit(run, result) else None
    if not explanations.can_explain(run, result):
        return Side(label, command)
    return answered(label, run, Question(result.case), Compilation, command)


def answered(
    label: str, run: Run, question: Question, form: type[Compilation], command: str | None = None
) -> Side:
    if (answer := explanations.request(db(), run, question)) is None:
        return Side(label, command, waiting=True)
    return Side(label, command, error=answer.error, compilation=answer.content and form(**answer.content))

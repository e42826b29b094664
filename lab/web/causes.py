"""What a case's page shows of how each side compiled it."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup, escape

from lab.analysis import flow_drawing, listings
from lab.analysis.cases import CaseResult
from lab.service import explanations, kits
from lab.service.explanations import Compilation
from lab.store.models import ACTIVE, Comparison, Run
from lab.web.database import db


@dataclass(frozen=True)
class Side:
    label: str
    command: str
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
            _side(label, run, result) for label, run, result in both if result and kits.has_kit(run, result)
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
    def first_difference(self) -> tuple[str, listings.Diff] | None:
        return listings.first_difference(*(each.dumps for each in self._pair)) if self._pair else None

    @property
    def _pair(self) -> list[Compilation]:
        made = [side.compilation for side in self.sides if side.compilation]
        return made if len(made) == 2 else []


def _side(label: str, run: Run, result: CaseResult) -> Side:
    end_of_options = ["--"] if result.case.startswith("-") else []
    command = shlex.join(["lab", "reproduce", str(run.id), *end_of_options, result.case])
    if not explanations.can_explain(run, result):
        return Side(label, command)
    asked = explanations.request(db(), run, result.case)
    return Side(label, command, asked.status in ACTIVE, asked.error, explanations.compilation(asked))

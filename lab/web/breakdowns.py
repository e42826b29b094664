"""What a program's page shows of where its instructions, allocations and deoptimizations arise."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lab.analysis.cases import OK, PROGRAM, CaseResult
from lab.errors import NotFound
from lab.service.measure import explanations
from lab.service.measure.stages.explaining import Breakdown, CompilationInProgram, Question
from lab.service.records import Comparison, Run
from lab.service.results import browsing
from lab.web import causes
from lab.web.database import db

_TOTALS = {"instructions", "allocated_bytes", "deopts"}


class Entry(NamedTuple):
    """What one side reports of a method or a site."""

    amount: int
    method: str
    bci: int | None = None
    line: int | None = None
    what: str | None = None  # The class allocated, or the reason to deoptimize.
    within: str | None = None  # The compiled method that held the site.
    compilation: int | None = None


class Row(NamedTuple):
    entry: Entry  # The largest, whose code is the one to look at.
    amounts: list[int]  # By side.

    @property
    def change(self) -> int:
        return self.amounts[-1] - self.amounts[0]


@dataclass(frozen=True)
class Side:
    label: str
    run: Run
    is_able: bool
    waiting: bool = False
    error: str | None = None
    breakdown: Breakdown | None = None


@dataclass(frozen=True)
class Program:
    name: str
    sides: list[Side]  # The baseline's, then the patch's, as far as they ran it rightly.

    @classmethod
    def ask_for(
        cls, comparison: Comparison, base: CaseResult | None, candidate: CaseResult | None
    ) -> "Program | None":
        """None for a case that has no such totals."""
        both = ("Baseline", comparison.base, base), ("Patch", comparison.candidate, candidate)
        ran = [
            (label, run, result.case)
            for label, run, result in both
            if result and (result.kind, result.status) == (PROGRAM, OK) and _TOTALS & result.metrics.keys()
        ]
        sides = [_side(*each) for each in ran]
        db().commit()
        return cls(ran[0][2], sides) if ran else None

    @classmethod
    def named(cls, comparison: Comparison, name: str) -> "Program":
        if program := cls.ask_for(comparison, *browsing.both_sides(db(), comparison, name)):
            return program
        raise NotFound(f"{name!r} is no program that ran and was counted.")

    @property
    def waiting(self) -> bool:
        return any(side.waiting for side in self.sides)

    @property
    def explained(self) -> dict[str, Breakdown]:
        return {side.label: side.breakdown for side in self.sides if side.breakdown}

    @cached_property
    def methods(self) -> list[Row]:
        return self._moved(self._rows(_methods))

    @cached_property
    def allocations(self) -> list[Row]:
        return self._moved(self._rows(_allocations))

    @cached_property
    def deoptimizations(self) -> list[Row]:
        return self._rows(_deoptimizations)

    @property
    def unplaced_bytes(self) -> list[int]:
        """By side: what was allocated at no site."""
        return [
            max(0, int(each.metrics.get("allocated_bytes", 0)) - sum(site.bytes for site in each.allocations))
            for each in self.explained.values()
        ]

    def compilations(self, method: str) -> dict[str, list[int]]:
        """By side: the instructions that each compilation of the method executed."""
        return {
            label: next((each.compilations for each in breakdown.methods if each.method == method), [])
            for label, breakdown in self.explained.items()
        }

    def ask_for_method(self, method: str, compilation: int | None) -> causes.Cause:
        """Each answer takes a run of the program, so only what a breakdown names may be asked for."""
        if self.waiting:
            return causes.Cause([causes.Side(side.label, None, waiting=True) for side in self.sides])
        if method not in self._named():
            raise NotFound(f"The breakdown of {self.name} names no method {method!r}.")
        if compilation is not None and not 1 <= compilation <= max(
            map(len, self.compilations(method).values())
        ):
            raise NotFound(f"{self.name} made no compilation {compilation} of {method}.")
        question = Question(self.name, method, compilation)
        sides = [
            causes.answered(side.label, side.run, question, CompilationInProgram)
            for side in self.sides
            if side.breakdown
        ]
        db().commit()
        return causes.Cause(sides)

    def _named(self) -> set[str | None]:
        return {
            name
            for breakdown in self.explained.values()
            for entries in (_methods, _allocations, _deoptimizations)
            for entry in entries(breakdown)
            for name in (entry.method, entry.within)
        }

    def _rows(self, entries: Callable[[Breakdown], Iterable[Entry]]) -> list[Row]:
        """The worst change first, and then the largest."""
        found: defaultdict[Hashable, list[tuple[int, Entry]]] = defaultdict(list)
        for side, breakdown in enumerate(self.explained.values()):
            for entry in entries(breakdown):
                found[entry.method, entry.bci, entry.what].append((side, entry))
        rows = []
        for reports in found.values():
            amounts = [0] * len(self.explained)
            for side, entry in reports:
                amounts[side] += entry.amount
            rows.append(Row(max((entry for _, entry in reports), key=lambda entry: entry.amount), amounts))
        return sorted(rows, key=lambda row: (-row.change, -row.amounts[-1]))

    def _moved(self, rows: list[Row]) -> list[Row]:
        """With one side, nothing is known to have stayed."""
        return [row for row in rows if (row.change if len(row.amounts) > 1 else row.amounts[0])]


def _side(label: str, run: Run, program: str) -> Side:
    if not explanations.can_break_down(run):
        return Side(label, run, is_able=False)
    if (answer := explanations.request(db(), run, Question(program))) is None:
        return Side(label, run, is_able=True, waiting=True)
    breakdown = answer.content and Breakdown(**answer.content)
    return Side(label, run, is_able=True, error=answer.error, breakdown=breakdown)


def _methods(breakdown: Breakdown) -> Iterator[Entry]:
    for each in breakdown.methods:
        yield Entry(sum(each.compilations), each.method)


def _allocations(breakdown: Breakdown) -> Iterator[Entry]:
    for each in breakdown.allocations:
        yield Entry(each.bytes, each.method, each.bci, each.line, each.type, each.within)


def _deoptimizations(breakdown: Breakdown) -> Iterator[Entry]:
    for each in breakdown.deoptimizations:
        yield Entry(each.count, each.method, each.bci, each.line, each.reason, each.within, each.compilation)

"""A method's profile: one array of cells, in three sections.

| Section | Cells |
|---|---|
| Bytecodes | A branch: fell through, taken. A switch: the default, then each case. A call: a count |
| | A virtual call or type test: a count, nulls seen, then a type row |
| Parameters | A type row for each argument that is a reference |
| Handlers | One *entered* bit for each handler, in the order of their bytecode indices |

A type row is `TYPE_WIDTH` pairs of class name and count, then a count of all other classes. The layout counts
from where each section starts, and never back from the end, so adding a section cannot misplace another.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from lab.compiler.classfile.bytecode import BRANCHES, INVOKES
from lab.compiler.classfile.structures import Instruction, Method

TYPE_WIDTH = 2
TYPE_ROW_SIZE = 2 * TYPE_WIDTH + 1
TYPED_OPS = frozenset(["invokevirtual", "invokeinterface", "checkcast", "instanceof"])


class TypeProfile(NamedTuple):
    classes: tuple[tuple[str, int], ...]
    """Names and counts, the most frequent first."""
    others: int


def _cell_count(instruction: Instruction) -> int:
    if instruction.op in BRANCHES:
        return 2
    if instruction.op == "switch":
        return 1 + len(instruction.operand.cases)
    if instruction.op in TYPED_OPS:
        return 2 + TYPE_ROW_SIZE
    return 1 if instruction.op in INVOKES else 0


class Layout:
    def __init__(self, method: Method) -> None:
        assert method.code
        self.bytecode_cells: dict[int, int] = {}
        """The first cell of each profiled instruction, by bytecode index."""
        offset = 0
        for instruction in method.code.instructions.values():
            if count := _cell_count(instruction):
                self.bytecode_cells[instruction.bci] = offset
                offset += count
        references = [n for n, descriptor in enumerate(method.argument_descriptors) if descriptor[0] in "L["]
        self.parameter_cells = {argument: offset + n * TYPE_ROW_SIZE for n, argument in enumerate(references)}
        self.handlers_offset = offset + len(references) * TYPE_ROW_SIZE
        handlers = sorted({handler.bci for handler in method.code.handlers})
        self.handler_cells = {bci: self.handlers_offset + n for n, bci in enumerate(handlers)}
        self.size = self.handlers_offset + len(handlers)


class MethodData:
    """The profile that the runtime writes."""

    def __init__(self, method: Method) -> None:
        self.layout = Layout(method)
        self.cells: list[Any] = [0] * self.layout.size
        self.invocations = 0
        self.back_edges = 0
        self.traps: Counter[tuple[int, str]] = Counter()
        """Speculations that failed, by bytecode index and reason."""

    def record_type(self, row: int, class_name: str, count: int = 1) -> None:
        cells = self.cells
        if cells[row] == class_name:  # Nearly always, and the interpreter comes here on most calls.
            cells[row + 1] += count
            return
        for cell in range(row, row + 2 * TYPE_WIDTH, 2):
            if cells[cell] == class_name or not cells[cell]:
                cells[cell] = class_name
                cells[cell + 1] += count
                return
        cells[row + 2 * TYPE_WIDTH] += count

    def enter_handler(self, bci: int) -> None:
        self.cells[self.layout.handler_cells[bci]] = 1

    def snapshot(self) -> Snapshot:
        traps = MappingProxyType(dict(self.traps))
        return Snapshot(self.layout, tuple(self.cells), self.invocations, self.back_edges, traps)


@dataclass(frozen=True)
class Snapshot:
    """The profile that the compiler reads: it cannot change during a compilation."""

    layout: Layout
    cells: Sequence[Any]
    invocations: int
    back_edges: int
    traps: Mapping[tuple[int, str], int]

    def counts(self, bci: int, how_many: int) -> Sequence[int]:
        first = self.layout.bytecode_cells[bci]
        return self.cells[first : first + how_many]

    def types_at(self, bci: int) -> TypeProfile:
        return self._type_row(self.layout.bytecode_cells[bci] + 2)

    def parameter_types(self, argument: int) -> TypeProfile:
        return self._type_row(self.layout.parameter_cells[argument])

    def was_entered(self, handler_bci: int) -> bool:
        return bool(self.cells[self.layout.handler_cells[handler_bci]])

    def _type_row(self, row: int) -> TypeProfile:
        *pairs, others = self.cells[row : row + TYPE_ROW_SIZE]
        seen = [(name, count) for name, count in zip(pairs[::2], pairs[1::2], strict=True) if name]
        return TypeProfile(tuple(sorted(seen, key=lambda pair: -pair[1])), others)

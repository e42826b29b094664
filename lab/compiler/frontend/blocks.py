"""The control-flow graph of a method's bytecode.

Exceptions take ordinary edges. A block that can throw leads to a chain of *dispatch* blocks, one for each row
of the exception table that covers it. Each leads to a *handler* block, which is where pruning happens, and to
the next in the chain. The chain ends in *unwind*. All returns meet in *exit*.
"""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from lab.compiler.classfile.bytecode import BRANCHES, INVOKES, RETURNS, successors
from lab.compiler.classfile.structures import Code, Handler, Instruction
from lab.compiler.errors import Bailout
from lab.compiler.flow.loops import find_loops

_ENDS_BLOCK = BRANCHES | RETURNS | {"goto", "switch", "athrow"}
_CAN_THROW = INVOKES | {
    *(f"{prefix}a{verb}" for prefix in "ilfdabcs" for verb in ("load", "store")),
    *("getfield", "putfield", "getstatic", "putstatic", "idiv", "irem", "ldiv", "lrem", "frem", "drem"),
    *(
        "new",
        "newarray",
        "multianewarray",
        "arraylength",
        "checkcast",
        "instanceof",
        "monitorenter",
        "athrow",
    ),
}
_LINKED_CONSTANTS = ("Class", "MethodType", "MethodHandle", "Dynamic")


@dataclass(eq=False)
class BytecodeBlock:
    role: Literal["entry", "code", "dispatch", "handler", "unwind", "exit"]
    bci: int = 0
    instructions: list[Instruction] = field(default_factory=list)
    targets: dict[int, BytecodeBlock] = field(default_factory=dict)
    """Where control goes, by the bytecode index that it asks for."""
    on_exception: BytecodeBlock | None = None
    catches: str | None = None
    """The class that a dispatch block tests for."""

    rank: int = -1
    """The place in reverse postorder."""
    loop_depth: int = 0
    late_edges: bool = False
    """Whether a predecessor may be parsed after this block."""
    changed_locals: set[int] | None = None
    """The locals that may differ on those edges. None stands for all."""

    def successors(self) -> list[BytecodeBlock]:
        return [*self.targets.values(), self.on_exception] if self.on_exception else [*self.targets.values()]


def entry_block(code: Code, bci: int) -> BytecodeBlock:
    """A new graph, which starts at `bci`."""
    return _Linker(code).entry(bci)


def numbered(entry: BytecodeBlock) -> tuple[list[BytecodeBlock], list[list[int]]]:
    """The blocks that `entry` reaches, and their successors as indices into that list."""
    blocks, numbers = [entry], {entry: 0}
    for block in blocks:
        for target in block.successors():
            if numbers.setdefault(target, len(blocks)) == len(blocks):
                blocks.append(target)
    return blocks, [[numbers[target] for target in reversed(block.successors())] for block in blocks]


def ordered(entry: BytecodeBlock) -> list[BytecodeBlock]:
    """Put the blocks in reverse postorder, and mark their loops."""
    blocks, edges = numbered(entry)
    forest = find_loops(edges)
    for rank, number in enumerate(forest.order):
        blocks[number].rank, blocks[number].loop_depth = rank, forest.depth[number]
    if forest.irreducible:
        # Pruning may leave a cycle only its second entry, so any merge can be reached late.
        entered = set()
        for number in (number for targets in edges for number in dict.fromkeys(targets)):
            blocks[number].late_edges = number in entered
            entered.add(number)
    else:
        for loop in forest.loops:
            header = blocks[loop.header]
            header.late_edges = True
            header.changed_locals = {local for n in loop.blocks for local in _assigned_locals(blocks[n])}
    return [blocks[number] for number in forest.order]


def loop_entries(code: Code) -> list[int]:
    """The targets of backward jumps, where the interpreter may enter compiled code."""
    jumps = (instruction for instruction in code.instructions.values() if instruction.op in _ENDS_BLOCK)
    return sorted({target for jump in jumps for target in successors(jump) if target <= jump.bci})


def covering_rows(code: Code) -> dict[int, list[Handler]]:
    """By bytecode index: the rows of the exception table that cover it, in order, if there are any."""
    indices = list(code.instructions)
    covering: dict[int, list[Handler]] = {}
    for row in code.handlers:
        for bci in indices[bisect_left(indices, row.start) : bisect_left(indices, row.end)]:
            covering.setdefault(bci, []).append(row)
    return covering


def uses_subroutines(code: Code) -> bool:
    return not {"jsr", "ret"}.isdisjoint(map(attrgetter("op"), code.instructions.values()))


def _assigned_locals(block: BytecodeBlock) -> list[int]:
    return [
        operand[0] if op == "iinc" else operand
        for _, op, operand, _ in block.instructions
        if op == "iinc" or op[1:] == "store"
    ]


def _can_throw(instruction: Instruction) -> bool:
    return instruction.op in _CAN_THROW or (
        instruction.op == "const" and instruction.operand.tag in _LINKED_CONSTANTS
    )


class _Linker:
    def __init__(self, code: Code) -> None:
        if uses_subroutines(code):
            raise Bailout("jsr and ret are not compiled")
        self.code = code
        self.exit, self.unwind = BytecodeBlock("exit"), BytecodeBlock("unwind")
        self.handlers: dict[int, BytecodeBlock] = {}
        self.dispatches: dict[tuple[int, str | None, BytecodeBlock | None], BytecodeBlock] = {}
        starts = {0, *(bci for handler in code.handlers for bci in handler[:3])}
        for instruction in code.instructions.values():
            if instruction.op in _ENDS_BLOCK:
                starts.update(successors(instruction), [instruction.next])
        self.blocks = {bci: BytecodeBlock("code", bci) for bci in starts}

    def entry(self, bci: int) -> BytecodeBlock:
        block, covering = self.blocks[0], covering_rows(self.code)
        for instruction in self.code.instructions.values():
            block = self.blocks.get(instruction.bci, block)
            block.instructions.append(instruction)
            if not block.on_exception and _can_throw(instruction):
                block.on_exception = self._dispatch(covering.get(instruction.bci, []))
            if instruction.op in RETURNS:
                block.targets = {instruction.bci: self.exit}
            elif instruction.op in _ENDS_BLOCK or instruction.next in self.blocks:
                block.targets = {target: self.blocks[target] for target in successors(instruction)}
        return BytecodeBlock("entry", bci, targets={bci: self.blocks[bci]})

    def _dispatch(self, rows: list[Handler]) -> BytecodeBlock:
        following = self.unwind
        for _, _, bci, catches in reversed(rows):
            if bci not in self.handlers:
                self.handlers[bci] = BytecodeBlock("handler", bci, targets={bci: self.blocks[bci]})
            if catches in (None, "java/lang/Throwable"):
                following = self.handlers[bci]
                continue
            test = BytecodeBlock("dispatch", bci, [], {bci: self.handlers[bci]}, following, catches)
            following = self.dispatches.setdefault((bci, catches, following), test)
        return following

"""Mach nodes: instructions whose operands are not yet registers, and the graph that holds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from types import MappingProxyType

from lab.compiler.backend.asm.writer import Writer
from lab.compiler.flow.loops import Loop
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.dump import describe
from lab.compiler.ir.node import Block, Control, Node
from lab.compiler.ir.writes import Writes

_GENERAL = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16))]
REGISTER_NAMES = _GENERAL + [f"xmm{number}" for number in range(16)]


class MachNode(Node):
    """The first `operand_count` inputs must be in registers. The rest are kept for a trap, anywhere."""

    mnemonic = ""

    # What the register allocator must respect.
    fixed_inputs: Mapping[int, int] = MappingProxyType({})
    fixed_output: int | None = None
    clobbers = 0
    """A mask of registers."""
    is_two_address = False
    """The result is made in a copy of operand 0, so it shares a register with no other operand."""
    is_commutative = False
    writes_early = False
    """The result shares a register with no operand."""

    # What code motion must respect.
    is_fixed = False
    ends_block = False
    memory: Control | None = None
    """A load reads the slice `slices` as it is after this node."""
    slices = 0
    """The memory that a load reads, or that a fixed node writes."""
    order = -1
    """The place in its block of the control node that a fixed node comes from."""

    is_silent = False
    """Whether it has no bytes."""

    origin: Node | None = None
    """The ideal node that it was selected for. The register allocator's copies have none."""
    block: Block
    """At first the highest block that a floating node may go in."""
    out: int | None = None
    debug_places: Sequence[Place] = ()
    """Of the inputs that are kept for a trap."""
    slot: int | None = None
    """The value's home in the frame, if it needs one."""

    def __init__(self, kind: str, *operands: Node) -> None:
        # Not through `Node.__init__`, which would give it a type, and take longer.
        self.kind, self.inputs, self.uses, self.type = kind, list(operands), {}, None
        self.operand_count = len(operands)
        self.registers: list[int] = []

    @property
    def name(self) -> str:
        return self.mnemonic

    @property
    def size(self) -> int:
        return size_of(self.kind)

    @property
    def result(self) -> int:
        assert self.out is not None
        return self.out

    @property
    def operands(self) -> list[MachNode]:
        return self.inputs[: self.operand_count]

    def set_operands(self, operands: Sequence[MachNode]) -> None:
        for old in self.operands:
            old.uses[self] -= 1
            if not old.uses[self]:
                del old.uses[self]
        self.inputs[: self.operand_count] = operands
        self.operand_count = len(operands)
        for new in operands:
            new.uses[self] = new.uses.get(self, 0) + 1

    def set_operand(self, index: int, value: MachNode) -> None:
        self.set_operands([value if at == index else old for at, old in enumerate(self.operands)])

    @property
    def can_swap(self) -> bool:
        return self.is_commutative

    def swap_operands(self) -> bool:
        """Exchange the first two, if the result can stay the same."""
        if self.can_swap:
            self.inputs[:2] = self.inputs[1::-1]
        return self.can_swap

    def operands_text(self) -> str:
        """What a subclass adds to the dump."""
        return ""

    def details(self) -> str:
        registers = ", ".join(REGISTER_NAMES[register] for register in self.registers)
        if self.out is not None:
            registers = f"{REGISTER_NAMES[self.out]} <- {registers}".rstrip(" <-")
        return " ".join(filter(None, [self.operands_text(), registers]))

    def emit(self, asm: Writer) -> None:
        if not self.is_silent:
            raise NotImplementedError(self.name)


Place = int | MachNode
"""A register, or a value that stands for its own slot. A constant has none: it is made again where needed."""


def size_of(kind: str) -> int:
    return 8 if kind in "JD" else 4


class MachPhi(MachNode):
    """An input for each predecessor."""

    mnemonic = "Phi"
    may_close_cycle = True
    is_fixed = True
    is_silent = True


@dataclass
class MachGraph:
    flow: ControlFlow
    writes: Writes
    phis: list[list[MachNode]]
    code: list[list[MachNode]]
    """By block: the fixed nodes, and after code motion all of them."""
    floating: list[MachNode] = field(default_factory=list)
    """Until code motion places them."""
    constants: list[MachNode] = field(default_factory=list)
    frequencies: list[float] = field(default_factory=list)
    loop_tops: set[int] = field(default_factory=set)
    """The block that goes first in each rotated loop."""
    frame_size: int = 0
    node_count: int = 0

    def number(self, node: MachNode) -> MachNode:
        node.id = self.node_count
        self.node_count += 1
        return node

    def derive(self, node: MachNode, model: MachNode, block: Block) -> MachNode:
        """Take in a node that is made after matching, to do some of the work of `model`."""
        node.position, node.origin, node.block = model.position, model.origin, block
        for operand in node.inputs:
            operand.uses[node] = operand.uses.get(node, 0) + 1
        return self.number(node)

    def append(self, node: MachNode) -> None:
        """Put a node as late in its block as it can be."""
        code = self.code[node.block.index]
        code.insert(len(code) - bool(code and code[-1].ends_block), node)

    def latches(self, loop: Loop) -> list[Block]:
        """The blocks that go back to the header. An irreducible loop may have none."""
        header = self.flow.blocks[loop.header]
        return [source for source in header.predecessors if self.flow.dominates(header, source)]

    def phi_inputs(self, block: Block) -> list[tuple[MachNode, MachNode]]:
        """The phis that follow this block, each with the value that it gets from here."""
        if len(block.successors) != 1 or not (phis := self.phis[block.successors[0].index]):
            return []
        return [(phi, phi.inputs[block.edge]) for phi in phis]

    def nodes(self) -> Iterator[MachNode]:
        by_block = chain.from_iterable(zip(self.phis, self.code, strict=True))
        return chain(self.constants, *by_block, self.floating)

    def text(self) -> str:
        lines = [*map(describe, self.constants), *map(describe, self.floating)]
        for block in self.flow.blocks:
            frequency = f" Freq: {self.frequencies[block.index]:.6g}" if self.frequencies else ""
            top = " top-of-loop" * (block.index in self.loop_tops)
            lines.append(f"{block}: in{block.predecessors} out{block.successors}{top}{frequency}")
            lines += map(describe, self.phis[block.index] + self.code[block.index])
        return "".join(line + "\n" for line in lines)

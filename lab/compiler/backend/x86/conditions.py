"""Tests set the flags for the Mach node that holds them. No flags are live between two Mach nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.compiler.backend.asm import assembler as x86
from lab.compiler.backend.asm.assembler import CMP, EQUAL, Immediate, Label, Memory, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachNode, size_of
from lab.compiler.backend.x86.floats import compare_floats
from lab.compiler.backend.x86.memory import MayReadMemory
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.model.abi import HEAP, SCRATCH, Symbol, is_float
from lab.compiler.model.classes import Klass
from lab.compiler.model.layout import CLASS_ID

_CONDITIONS = {"eq": EQUAL, "lt": x86.LESS, "ult": x86.BELOW, "gt": x86.GREATER, "ugt": x86.ABOVE}

MIRRORED = {"eq": "eq", "lt": "gt", "gt": "lt", "ult": "ugt", "ugt": "ult"}
"""The relation that holds when the operands are exchanged."""


@dataclass
class Test:
    operands: list[Node]

    def emit(self, asm: Writer, registers: list[int]) -> int:
        """Set the flags, and return the condition code that means true."""
        raise NotImplementedError


@dataclass
class CompareIntegers(Test):
    relation: str
    number: Immediate | None

    def __str__(self) -> str:
        return self.relation + (f" {self.number.symbol or self.number.value}" if self.number else "")

    def emit(self, asm: Writer, registers: Sequence[int | Memory]) -> int:
        left, size = registers[0], size_of(self.operands[0].kind)
        if self.number == (0, None) and isinstance(left, int):
            asm.test(left, left, size)
        else:
            asm.arithmetic(CMP, left, self.number or registers[1], size)
        return _CONDITIONS[self.relation]


@dataclass
class NoCommonBits(Test):
    number: Immediate | None

    def __str__(self) -> str:
        return "no bits" + (f" of {self.number.value}" if self.number else "")

    def emit(self, asm: Writer, registers: list[int]) -> int:
        size = size_of(self.operands[0].kind)
        if self.number:
            is_byte = 0 <= self.number.value < 256
            asm.op(0xF6 if is_byte else 0xF7, 0, registers[0], 1 if is_byte else size)
            asm.immediate(self.number, 1 if is_byte else 4)
        else:
            asm.test(registers[1], registers[0], size)
        return EQUAL


@dataclass
class CompareFloats(Test):
    relation: str

    def __str__(self) -> str:
        return self.relation

    def emit(self, asm: Writer, registers: list[int]) -> int:
        left, right = reversed(registers) if self.relation == "lt" else registers
        compare_floats(asm, left, right, size_of(self.operands[0].kind))
        if self.relation != "eq":
            return x86.ABOVE if self.relation == "lt" else x86.BELOW
        asm.jump(differ := Label(), x86.NOT_EQUAL)
        asm.set_if(x86.PARITY, SCRATCH)
        asm.arithmetic(CMP, SCRATCH, Immediate(0), 1)
        asm.bind(differ)
        return EQUAL


@dataclass
class HasClass(Test):
    """`null_answer` is None for a reference that is not null. If it is False, an `exact` class is a leaf."""

    klass: Klass
    exact: bool
    null_answer: bool | None

    def __str__(self) -> str:
        return f"{'is' if self.exact else 'extends'} {self.klass.name}"

    def emit(self, asm: Writer, registers: list[int]) -> int:
        (reference,), done = registers, Label()
        if self.null_answer is not None:
            asm.test(reference, reference)
            asm.jump(done, EQUAL)
        # Null leaves the zero flag set, so the compare is chosen to mean the same by it.
        equal_means = self.null_answer is not False
        if self.exact and equal_means:
            asm.arithmetic(CMP, in_arena(CLASS_ID, reference), Immediate(0, Symbol("class_id", self.klass)))
        else:
            asm.move(SCRATCH, in_arena(CLASS_ID, reference))
            asm.arithmetic(
                CMP, in_arena(0, SCRATCH, Symbol("subtypes", self.klass)), Immediate(equal_means), 1
            )
        asm.bind(done)
        return EQUAL if equal_means else x86.NOT_EQUAL


class FitsArray(Test):
    def __str__(self) -> str:
        return "fits array"

    def emit(self, asm: Writer, registers: list[int]) -> int:
        (array, value), done = registers, Label()
        asm.test(value, value)
        asm.jump(done, EQUAL)
        asm.move(SCRATCH, in_arena(CLASS_ID, array))
        asm.move(SCRATCH, Memory(HEAP, SCRATCH, 2, 0, Symbol("element_subtypes")))
        asm.op(0x03, SCRATCH, in_arena(CLASS_ID, value))
        asm.arithmetic(CMP, in_arena(0, SCRATCH), Immediate(1), 1)
        asm.bind(done)
        return EQUAL


class Testing(MayReadMemory):
    """Its operands are those of its test."""

    test: Test

    @property
    def can_read_memory(self) -> bool:
        return type(self.test) is CompareIntegers

    @property
    def can_swap(self) -> bool:
        return type(self.test) is CompareIntegers and not (self.test.number or self.source)

    def swap_operands(self) -> bool:
        if is_swapped := super().swap_operands():
            assert isinstance(self.test, CompareIntegers)
            self.test.relation = MIRRORED[self.test.relation]
        return is_swapped

    def operands_text(self) -> str:
        return str(self.test)

    def set_flags(self, asm: Writer) -> int:
        """Return the condition code that means true."""
        if isinstance(self.test, CompareIntegers):
            return self.test.emit(asm, self.places(asm))
        return self.test.emit(asm, self.registers)


class SetCondition(Testing):
    mnemonic = "setCon"

    def __init__(self, test: Test) -> None:
        super().__init__("I", *test.operands)
        self.test = test

    def emit(self, asm: Writer) -> None:
        asm.set_if(self.set_flags(asm), self.result)
        asm.op(0x0FB6, self.result, self.result, 1)


class ConditionalMove(MachNode):
    """Operands: the value that is kept, the one that may replace it, then those of the test."""

    is_two_address = True
    can_swap = True

    def __init__(self, mnemonic: str, test: Test, otherwise: Node, chosen: Node) -> None:
        super().__init__(chosen.kind, otherwise, chosen, *test.operands)
        self.mnemonic = f"{mnemonic}{SUFFIX[self.kind]}_rReg"
        self.test, self.moves_on = test, True

    def swap_operands(self) -> bool:
        self.moves_on = not self.moves_on
        return super().swap_operands()

    def operands_text(self) -> str:
        return f"{'if' if self.moves_on else 'unless'} {self.test}"

    def emit(self, asm: Writer) -> None:
        kept, other, *tested = self.registers
        condition = self.test.emit(asm, tested)
        asm.move(self.result, kept, self.size)
        asm.move_if(condition if self.moves_on else condition ^ 1, self.result, other, self.size)


class ThreeWayCompare(MachNode):
    """(left > right) - (left < right)"""

    def __init__(self, left: Node, right: Node, unordered: int) -> None:
        super().__init__("I", left, right)
        self.mnemonic = f"cmp{SUFFIX[left.kind]}3_reg"
        self.compared, self.unordered = left.kind, unordered

    def emit(self, asm: Writer) -> None:
        left, right = self.registers
        if not is_float(self.compared):
            asm.arithmetic(CMP, left, right, 8)
            greater, less = x86.GREATER, x86.LESS
        elif self.unordered < 0:
            compare_floats(asm, left, right, size_of(self.compared))
            greater, less = x86.ABOVE, x86.BELOW
        else:
            compare_floats(asm, right, left, size_of(self.compared))
            greater, less = x86.BELOW, x86.ABOVE
        asm.set_if(greater, self.result)
        asm.set_if(less, SCRATCH)
        asm.op(0x28, SCRATCH, self.result, 1)
        asm.op(0x0FBE, self.result, self.result, 1)

"""Constants, and copies between registers and the frame."""

from typing import NamedTuple

from lab.compiler.backend.asm.assembler import Assembler, Immediate, Memory
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import REGISTER_NAMES, MachNode, size_of
from lab.compiler.ir.node import SUFFIX
from lab.compiler.model.abi import FLOAT_SCRATCH, RSP, SCRATCH, XMM0

XORPS = 0x0F57


def scalar_prefix(size: int) -> int:
    """What makes an SSE instruction work on one float or one double."""
    return 0xF2 if size == 8 else 0xF3


def copy(asm: Assembler, target: int | Memory, source: int | Memory, size: int) -> None:
    """Between any two of general register, SSE register and memory."""
    to_float = isinstance(target, int) and target >= XMM0
    from_float = isinstance(source, int) and source >= XMM0
    if target == source:
        return
    if isinstance(target, Memory):
        if isinstance(source, Memory):
            copy(asm, FLOAT_SCRATCH, source, size)
            copy(asm, target, FLOAT_SCRATCH, size)
        elif from_float:
            asm.op(0x0F11, source, target, prefix=scalar_prefix(size))
        else:
            asm.op(0x89, source, target, size)
    elif not (to_float or from_float):
        asm.move(target, source, size)
    elif isinstance(source, Memory):
        asm.op(0x0F10, target, source, prefix=scalar_prefix(size))
    elif to_float and from_float:
        asm.op(0x0F28, target, source)
    elif to_float:
        asm.op(0x0F6E, target, source, size, prefix=0x66)
    else:
        asm.op(0x0F7E, source, target, size, prefix=0x66)


class MachConstant(MachNode):
    """In no block: it is made again wherever a register has to hold it."""

    def __init__(self, kind: str, bits: Immediate) -> None:
        super().__init__(kind)
        self.mnemonic = "loadCon" + SUFFIX[kind]
        self.bits = bits

    def operands_text(self) -> str:
        return str(self.bits.symbol or self.bits.value)

    def load(self, asm: Writer, target: int | Memory) -> None:
        bits = self.bits if self.size == 8 else self.bits._replace(value=self.bits.value & 0xFFFFFFFF)
        if isinstance(target, int) and target < XMM0:
            asm.move_number(target, bits)
        elif isinstance(target, int) and not bits.value:
            asm.op(XORPS, target, target)
        elif isinstance(target, Memory) and -(1 << 31) <= self.bits.value < 1 << 31:
            asm.op(0xC7, 0, target, self.size)
            asm.immediate(bits, 4)
        else:
            asm.move_number(SCRATCH, bits)
            copy(asm, target, SCRATCH, self.size)


class Slot(NamedTuple):
    offset: int

    def __str__(self) -> str:
        return f"[rsp+{self.offset}]"


class Copy(MachNode):
    """A spill, a reload, a move between registers, or the making of a constant."""

    def __init__(self, kind: str, target: int | Slot, source: int | Slot | MachConstant) -> None:
        super().__init__("V")
        self.mnemonic = source.mnemonic if isinstance(source, MachConstant) else "MachSpillCopy"
        self.width = size_of(kind)
        self.target, self.source = target, source

    def operands_text(self) -> str:
        source = self.source.operands_text() if isinstance(self.source, MachConstant) else _text(self.source)
        return f"{_text(self.target)} <- {source}"

    def emit(self, asm: Writer) -> None:
        if isinstance(self.source, MachConstant):
            self.source.load(asm, _operand(self.target))
        else:
            copy(asm, _operand(self.target), _operand(self.source), self.width)


def _operand(place: int | Slot) -> int | Memory:
    return place if isinstance(place, int) else Memory(RSP, offset=place.offset)


def _text(place: int | Slot) -> str:
    return REGISTER_NAMES[place] if isinstance(place, int) else str(place)

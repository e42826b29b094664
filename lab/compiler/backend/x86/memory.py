"""Instructions that read and write the arena."""

from dataclasses import dataclass, field

from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.assembler import ADD, Immediate, Memory, in_arena
from lab.compiler.backend.x86.moves import copy
from lab.compiler.backend.x86.writer import Writer
from lab.compiler.classfile.descriptors import KIND_OF
from lab.compiler.ir.node import Node
from lab.compiler.runtime.abi import RSP, SCRATCH, Symbol
from lab.compiler.runtime.layout import SIZE_OF

_EXTENDING_LOADS = {"Z": 0x0FB6, "B": 0x0FBE, "C": 0x0FB7, "S": 0x0FBF}


@dataclass
class AddressMode:
    """`operands` are the object and the index, as far as they are not constants."""

    letter: str
    offset: int
    symbol: Symbol | None = None
    operands: list[Node] = field(default_factory=list)

    def emit(self, asm: Writer, registers: list[int]) -> Memory:
        """`registers` start with those of the operands."""
        if len(self.operands) < 2:
            return in_arena(self.offset, registers[0] if self.operands else None, self.symbol)
        asm.op(0x8D, SCRATCH, in_arena(0, registers[0]), 8)
        return Memory(SCRATCH, registers[1], SIZE_OF[self.letter].bit_length() - 1, self.offset)


class Access(MachNode):
    def __init__(self, mnemonic: str, kind: str, label: str, mode: AddressMode, *values: Node) -> None:
        super().__init__(kind, *mode.operands, *values)
        self.mnemonic, self.label, self.mode = mnemonic, label, mode

    def operands_text(self) -> str:
        return self.label


class MachLoad(Access):
    def __init__(self, mnemonic: str, label: str, mode: AddressMode) -> None:
        super().__init__(mnemonic, KIND_OF[mode.letter], label, mode)

    def emit(self, asm: Writer) -> None:
        place = self.mode.emit(asm, self.registers)
        if opcode := _EXTENDING_LOADS.get(self.mode.letter):
            asm.op(opcode, self.result, place)
        else:
            copy(asm, self.result, place, self.size)


class MachStore(Access):
    def __init__(self, mnemonic: str, label: str, mode: AddressMode, value: Node | Immediate) -> None:
        self.number = value if isinstance(value, Immediate) else None
        super().__init__(mnemonic, "V", label, mode, *([] if isinstance(value, Immediate) else [value]))

    def emit(self, asm: Writer) -> None:
        place, size = self.mode.emit(asm, self.registers), SIZE_OF[self.mode.letter]
        prefix = 0x66 if size == 2 else 0
        if self.number:
            asm.op(0xC6 if size == 1 else 0xC7, 0, place, size, prefix)
            asm.immediate(self.number, min(size, 4))
        elif size < 4:
            asm.op(0x88 if size == 1 else 0x89, self.registers[-1], place, size, prefix)
        else:
            copy(asm, place, self.registers[-1], size)


class AddToMemory(Access):
    def __init__(self, label: str, mode: AddressMode, amount: int) -> None:
        super().__init__("addI_mem_imm", "V", label, mode)
        self.amount = amount

    def emit(self, asm: Writer) -> None:
        asm.arithmetic(ADD, self.mode.emit(asm, self.registers), Immediate(self.amount))


class MachMemBar(MachNode):
    """Orders memory for code motion. Only a fence needs an instruction on x86: `lock add [rsp], 0`."""

    def __init__(self, is_fence: bool) -> None:
        super().__init__("V")
        self.mnemonic = "membar_volatile" if is_fence else "membar_acquire"
        self.is_silent = not is_fence

    def emit(self, asm: Writer) -> None:
        if not self.is_silent:
            asm.op(0x83, ADD, Memory(RSP), prefix=0xF0)
            asm.immediate(Immediate(0), 1)

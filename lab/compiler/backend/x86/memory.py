"""Instructions that read and write the arena."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from lab.compiler.backend.asm.assembler import ADD, EQUAL, GROUP, Immediate, Memory, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.moves import copy
from lab.compiler.classfile.descriptors import KIND_OF
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.model.abi import RAX, RSP, SCRATCH, Symbol
from lab.compiler.model.layout import SIZE_OF

_EXTENDING_LOADS = {"Z": 0x0FB6, "B": 0x0FBE, "C": 0x0FB7, "S": 0x0FBF}
_LOCK = 0xF0


@dataclass
class AddressMode:
    """`operands` are the object and the index, as far as they are not constants."""

    letter: str
    offset: int
    symbol: Symbol | None = None
    operands: list[Node] = field(default_factory=list)
    index_is_in_bytes: bool = False
    is_decoded: bool = False
    """Whether the first operand is the array's address, and not its offset in the arena."""

    @property
    def scale(self) -> int:
        return 0 if self.index_is_in_bytes else SIZE_OF[self.letter].bit_length() - 1

    def emit(self, asm: Writer, registers: list[int]) -> Memory:
        """`registers` start with those of the operands."""
        if len(self.operands) < 2:
            return in_arena(self.offset, registers[0] if self.operands else None, self.symbol)
        base = registers[0]
        if not self.is_decoded:
            asm.op(0x8D, base := SCRATCH, in_arena(0, registers[0]), 8)
        return Memory(base, registers[1], self.scale, self.offset)

    def emit_offset(self, asm: Writer, registers: list[int]) -> None:
        """Put the place's offset in the arena into the scratch register."""
        if not self.operands:
            asm.move_number(SCRATCH, Immediate(self.offset, self.symbol))
        elif len(self.operands) == 1:
            asm.op(0x8D, SCRATCH, Memory(registers[0], offset=self.offset))
        else:
            asm.op(0x8D, SCRATCH, Memory(registers[0], registers[1], self.scale, self.offset))


class Access(MachNode):
    """Operands: those of the address, then any values. The one that is stored comes last."""

    def __init__(self, mnemonic: str, kind: str, label: str, mode: AddressMode, *values: Node) -> None:
        super().__init__(kind, *mode.operands, *values)
        self.mnemonic, self.label, self.mode = mnemonic, label, mode

    def operands_text(self) -> str:
        return self.label

    @property
    def is_element(self) -> bool:
        """Whether its first operands are an array and an index that is known to be in range."""
        return len(self.mode.operands) == 2 and not self.mode.index_is_in_bytes

    def place(self) -> Hashable:
        mode = self.mode
        return mode.offset, mode.symbol, *self.inputs[: len(mode.operands)]

    def peek(self, asm: Writer) -> int:
        """Read the reference that is about to be overwritten, and return its register."""
        asm.move(SCRATCH, self.mode.emit(asm, self.registers))
        return SCRATCH


class MachLoad(Access):
    def __init__(self, mnemonic: str, label: str, mode: AddressMode) -> None:
        super().__init__(mnemonic, KIND_OF[mode.letter], label, mode)

    def emit(self, asm: Writer) -> None:
        place = self.mode.emit(asm, self.registers)
        if opcode := _EXTENDING_LOADS.get(self.mode.letter):
            asm.op(opcode, self.result, place)
        else:
            copy(asm, self.result, place, self.size)


class MayReadMemory(MachNode):
    """Its last operand may be in memory. The operands of that address then take its place."""

    source: MachLoad | None = None

    @property
    def can_read_memory(self) -> bool:
        raise NotImplementedError

    def read_from(self, load: MachLoad) -> None:
        self.source, self.is_commutative = load, False

    def details(self) -> str:
        return super().details() + (f" reads {self.source.label or 'length'}" if self.source else "")

    def places(self, asm: Writer) -> list[int | Memory]:
        """Where each operand is. This may use the scratch register."""
        if not self.source:
            return [*self.registers]
        own = len(self.registers) - len(self.source.mode.operands)
        return [*self.registers[:own], self.source.mode.emit(asm, self.registers[own:])]


class DecodeReference(MachNode):
    """An object's address. Nothing is ever moved, so it may be kept across a safepoint."""

    mnemonic = "decodeHeapOop"

    def __init__(self, reference: Node) -> None:
        super().__init__("J", reference)

    def emit(self, asm: Writer) -> None:
        asm.op(0x8D, self.result, in_arena(0, self.registers[0]), 8)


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


class GetAndUpdate(Access):
    """`xchg` or `lock xadd`. It works in a copy of the value, which a barrier may still need."""

    writes_early = True

    def __init__(self, label: str, mode: AddressMode, value: Node, adds: bool) -> None:
        mnemonic = ("getAndAdd" if adds else "getAndSet") + SUFFIX[value.kind]
        super().__init__(mnemonic, value.kind, label, mode, value)
        self.adds = adds

    def emit(self, asm: Writer) -> None:
        asm.move(self.result, self.registers[-1], self.size)
        opcode, prefix = (0x0FC1, _LOCK) if self.adds else (0x87, 0)
        asm.op(opcode, self.result, self.mode.emit(asm, self.registers), self.size, prefix)


class CompareAndSwap(Access):
    """`lock cmpxchg`. It gives the old value if it `exchanges`, and otherwise whether it stored."""

    fixed_output = RAX

    def __init__(self, label: str, mode: AddressMode, expected: Node, value: Node, exchanges: bool) -> None:
        mnemonic = ("compareAndExchange" if exchanges else "compareAndSwap") + SUFFIX[value.kind]
        super().__init__(mnemonic, value.kind if exchanges else "I", label, mode, expected, value)
        self.fixed_inputs = {len(mode.operands): RAX}
        self.exchanges = exchanges

    def emit(self, asm: Writer) -> None:
        place = self.mode.emit(asm, self.registers)
        asm.op(0x0FB1, self.registers[-1], place, SIZE_OF[self.mode.letter], _LOCK)
        if not self.exchanges:
            asm.set_if(EQUAL, RAX)
            asm.op(0x0FB6, RAX, RAX, 1)


class UpdateMemory(Access):
    def __init__(self, operation: str, label: str, mode: AddressMode, value: Node | Immediate) -> None:
        self.number = value if isinstance(value, Immediate) else None
        mnemonic = f"{operation}{SUFFIX[mode.letter]}_mem_{'imm' if self.number else 'rReg'}"
        super().__init__(mnemonic, "V", label, mode, *([] if isinstance(value, Immediate) else [value]))
        self.operation = operation

    def emit(self, asm: Writer) -> None:
        place, size = self.mode.emit(asm, self.registers), SIZE_OF[self.mode.letter]
        asm.arithmetic(GROUP[self.operation], place, self.number or self.registers[-1], size)


class MachMemBar(MachNode):
    """Orders memory for code motion. Only a fence needs an instruction on x86: `lock add [rsp], 0`."""

    def __init__(self, is_fence: bool) -> None:
        super().__init__("V")
        self.mnemonic = "membar_volatile" if is_fence else "membar_acquire"
        self.is_silent = not is_fence

    def emit(self, asm: Writer) -> None:
        if not self.is_silent:
            asm.op(0x83, ADD, Memory(RSP), prefix=_LOCK)
            asm.immediate(Immediate(0), 1)

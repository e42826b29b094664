"""Instructions on SSE registers."""

from lab.compiler.backend.asm.assembler import (
    BELOW,
    CMP,
    EQUAL,
    NO_PARITY,
    OVERFLOW,
    PARITY,
    XOR,
    Immediate,
    Label,
)
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachNode, size_of
from lab.compiler.backend.x86.memory import MayReadMemory
from lab.compiler.backend.x86.moves import XORPS, copy, scalar_prefix
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.model.abi import FLOAT_SCRATCH, SCRATCH, is_float

_OPCODES = {"add": 0x0F58, "mul": 0x0F59, "sub": 0x0F5C, "div": 0x0F5E, "sqrt": 0x0F51}
_MINS, _MAXS, _ANDPS, _ORPS = 0x0F5D, 0x0F5F, 0x0F54, 0x0F56


def compare_floats(asm: Writer, left: int, right: int, size: int) -> None:
    """Sets the flags as an unsigned compare does. Unordered sets carry, zero and parity."""
    asm.op(0x0F2E, left, right, prefix=0x66 if size == 8 else 0)


class FloatArithmetic(MayReadMemory):
    is_two_address = True

    def __init__(self, operation: str, *operands: Node) -> None:
        super().__init__(operands[0].kind, *operands)
        self.mnemonic = f"{operation}{self.kind}_reg"
        self.operation = operation
        self.is_commutative = operation in ("add", "mul")
        self.is_binary = len(operands) == 2

    @property
    def can_read_memory(self) -> bool:
        return self.is_binary

    def emit(self, asm: Writer) -> None:
        if self.operation != "sqrt":
            copy(asm, self.result, self.registers[0], self.size)
        if self.operation in ("neg", "abs"):
            sign = 1 << 8 * self.size - 1
            asm.move_number(SCRATCH, Immediate(sign if self.operation == "neg" else sign - 1))
            copy(asm, FLOAT_SCRATCH, SCRATCH, self.size)
            asm.op(XORPS if self.operation == "neg" else _ANDPS, self.result, FLOAT_SCRATCH)
        else:
            asm.op(
                _OPCODES[self.operation], self.result, self.places(asm)[-1], prefix=scalar_prefix(self.size)
            )


class FloatExtreme(MachNode):
    """`min` or `max`. For a NaN or two zeros the instruction gives its second operand, unlike Java."""

    is_two_address = True

    def __init__(self, operation: str, left: Node, right: Node) -> None:
        super().__init__(left.kind, left, right)
        self.mnemonic = f"{operation}{self.kind}_reg"
        self.is_least = operation == "min"

    def emit(self, asm: Writer) -> None:
        out, other, prefix = self.result, self.registers[1], scalar_prefix(self.size)
        done, unordered = Label(), Label()

        def neither_is_greater() -> None:
            asm.jump(unordered, PARITY)
            asm.op(_ORPS if self.is_least else _ANDPS, out, other)
            asm.jump(done)
            asm.bind(unordered)
            asm.op(_OPCODES["add"], out, other, prefix=prefix)
            asm.jump(done)

        copy(asm, out, self.registers[0], self.size)
        compare_floats(asm, out, other, self.size)
        asm.jump(asm.stub(neither_is_greater), EQUAL)
        asm.op(_MINS if self.is_least else _MAXS, out, other, prefix=prefix)
        asm.bind(done)


class MoveBits(MachNode):
    def __init__(self, value: Node, kind: str) -> None:
        super().__init__(kind, value)
        self.mnemonic = f"move{SUFFIX[value.kind]}2{SUFFIX[kind]}_reg"

    def emit(self, asm: Writer) -> None:
        copy(asm, self.result, self.registers[0], self.size)


class ConvertNumber(MachNode):
    def __init__(self, value: Node, kind: str) -> None:
        super().__init__(kind, value)
        self.mnemonic = f"conv{SUFFIX[value.kind]}2{SUFFIX[kind]}_reg"
        self.source_kind = value.kind

    def emit(self, asm: Writer) -> None:
        source_size = size_of(self.source_kind)
        if not is_float(self.source_kind):
            asm.op(0x0F2A, self.result, self.registers[0], source_size, scalar_prefix(self.size))
        elif is_float(self.kind):
            asm.op(0x0F5A, self.result, self.registers[0], prefix=scalar_prefix(source_size))
        else:
            self._truncate(asm, source_size)

    def _truncate(self, asm: Writer, source_size: int) -> None:
        """The processor gives MIN_VALUE for all that does not fit. Java wants 0 for NaN, and saturates."""
        source, out, done, is_number = self.registers[0], self.result, Label(), Label()

        def saturate() -> None:
            asm.op(XORPS, FLOAT_SCRATCH, FLOAT_SCRATCH)
            compare_floats(asm, source, FLOAT_SCRATCH, source_size)
            asm.jump(is_number, NO_PARITY)
            asm.arithmetic(XOR, out, out)
            asm.jump(done)
            asm.bind(is_number)
            asm.jump(done, BELOW)
            asm.op(0xF7, 2, out, self.size)
            asm.jump(done)

        asm.op(0x0F2C, out, source, self.size, scalar_prefix(source_size))
        asm.arithmetic(CMP, out, Immediate(1), self.size)
        asm.jump(asm.stub(saturate), OVERFLOW)
        asm.bind(done)

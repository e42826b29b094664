"""Instructions on general registers. A 32-bit result has zeros above it, so it can be used as an index."""

from lab.compiler.backend.asm.assembler import CMP, EQUAL, GROUP, LESS, XOR, Immediate, Label, Memory
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.memory import MayReadMemory
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.model.abi import RAX, RCX, RDX, SCRATCH

_SHIFTS = {"sal": 4, "shr": 5, "sar": 7, "rol": 0, "ror": 1}


class TwoOperand(MayReadMemory):
    """`left op right`, where the right operand is a register, memory, or a number in the instruction."""

    is_two_address = True

    def __init__(self, operation: str, left: Node, right: Node | Immediate) -> None:
        self.number = right if isinstance(right, Immediate) else None
        super().__init__(left.kind, *([left] if isinstance(right, Immediate) else [left, right]))
        self.operation = operation
        self.mnemonic = f"{operation}{SUFFIX[self.kind]}_rReg" + ("_imm" if self.number else "")
        self.is_commutative = not self.number and operation in ("add", "and", "or", "xor", "mul")
        if operation in _SHIFTS and not self.number:
            self.fixed_inputs = {1: RCX}

    @property
    def can_read_memory(self) -> bool:
        return not self.number and self.operation not in _SHIFTS

    def operands_text(self) -> str:
        return str(self.number.value) if self.number else ""


class Arithmetic(TwoOperand):
    def emit(self, asm: Writer) -> None:
        left, out = self.registers[0], self.result
        if self.operation == "add" and out != left and not self.source:
            total = Memory(left, offset=self.number.value) if self.number else Memory(left, self.registers[1])
            asm.op(0x8D, out, total, self.size)
        else:
            asm.move(out, left, self.size)
            asm.arithmetic(GROUP[self.operation], out, self.number or self.places(asm)[1], self.size)


class Multiply(TwoOperand):
    def emit(self, asm: Writer) -> None:
        if self.number:
            asm.op(0x6B if self.number.is_byte else 0x69, self.result, self.registers[0], self.size)
            asm.immediate(self.number, 1 if self.number.is_byte else 4)
        else:
            asm.move(self.result, self.registers[0], self.size)
            asm.op(0x0FAF, self.result, self.places(asm)[1], self.size)


class Shift(TwoOperand):
    def emit(self, asm: Writer) -> None:
        asm.move(self.result, self.registers[0], self.size)
        asm.op(0xC1 if self.number else 0xD3, _SHIFTS[self.operation], self.result, self.size)
        if self.number:
            asm.immediate(self.number, 1)


class Negate(MachNode):
    is_two_address = True

    def __init__(self, value: Node) -> None:
        super().__init__(value.kind, value)
        self.mnemonic = f"neg{SUFFIX[self.kind]}_rReg"

    def emit(self, asm: Writer) -> None:
        asm.move(self.result, self.registers[0], self.size)
        asm.op(0xF7, 3, self.result, self.size)


class Absolute(MachNode):
    writes_early = True

    def __init__(self, value: Node) -> None:
        super().__init__(value.kind, value)
        self.mnemonic = f"abs{SUFFIX[self.kind]}_rReg"

    def emit(self, asm: Writer) -> None:
        asm.move(self.result, self.registers[0], self.size)
        asm.op(0xF7, 3, self.result, self.size)
        asm.move_if(LESS, self.result, self.registers[0], self.size)


class CountOnes(MachNode):
    def __init__(self, value: Node) -> None:
        super().__init__("I", value)
        self.mnemonic = "popCount" + SUFFIX[value.kind]

    def emit(self, asm: Writer) -> None:
        asm.op(0x0FB8, self.result, self.registers[0], self.inputs[0].size, prefix=0xF3)


class CountZeros(MachNode):
    """With `bsr` or `bsf`. A processor that lacks `lzcnt` or `tzcnt` runs it all the same, wrongly."""

    def __init__(self, value: Node, leading: bool) -> None:
        super().__init__("I", value)
        self.mnemonic = f"count{'Leading' if leading else 'Trailing'}Zeros{SUFFIX[value.kind]}"
        self.leading = leading
        self.may_be_zero = value.type.low <= 0 <= value.type.high

    def emit(self, asm: Writer) -> None:
        size = self.inputs[0].size
        flip = 8 * size - 1 if self.leading else 0
        asm.op(0x0FBD if self.leading else 0x0FBC, self.result, self.registers[0], size)
        if self.may_be_zero:
            asm.move_number(SCRATCH, Immediate(8 * size ^ flip))
            asm.move_if(EQUAL, self.result, SCRATCH)
        if flip:
            asm.arithmetic(XOR, self.result, Immediate(flip))


class MultiplyHigh(MachNode):
    mnemonic = "mulHiL_rReg"
    clobbers = 1 << RDX | 1 << RAX
    fixed_output = RDX

    def __init__(self, left: Node, right: Node) -> None:
        super().__init__("J", left, right)
        self.fixed_inputs = {1: RAX}

    def emit(self, asm: Writer) -> None:
        asm.op(0xF7, 5, self.registers[0], 8)


class Divide(MachNode):
    clobbers = 1 << RAX | 1 << RDX

    def __init__(self, dividend: Node, divisor: Node, wants_remainder: bool) -> None:
        super().__init__(dividend.kind, dividend, divisor)
        self.mnemonic = f"{'mod' if wants_remainder else 'div'}{SUFFIX[self.kind]}_rReg"
        self.fixed_inputs, self.fixed_output = {0: RAX}, RDX if wants_remainder else RAX
        self.may_overflow = divisor.type.low <= -1 <= divisor.type.high

    def emit(self, asm: Writer) -> None:
        divisor, done = self.registers[1], Label()

        def by_minus_one() -> None:
            asm.op(0xF7, 3, RAX, self.size)
            asm.arithmetic(XOR, RDX, RDX)
            asm.jump(done)

        if self.may_overflow:  # idiv faults on MIN_VALUE / -1.
            asm.arithmetic(CMP, divisor, Immediate(-1), self.size)
            asm.jump(asm.stub(by_minus_one), EQUAL)
        asm.raw(b"\x48\x99" if self.size == 8 else b"\x99")
        asm.op(0xF7, 7, divisor, self.size)
        asm.bind(done)


class Resize(MachNode):
    """Between int and `letter`: J widens, I truncates, and B and S extend the sign."""

    is_two_address = True

    def __init__(self, value: Node, letter: str) -> None:
        super().__init__("J" if letter == "J" else "I", value)
        self.mnemonic = {"J": "convI2L_reg", "I": "convL2I_reg", "B": "i2b", "S": "i2s"}[letter]
        self.letter = letter

    def emit(self, asm: Writer) -> None:
        opcode, size = {"J": (0x63, 8), "I": (0x8B, 4), "B": (0x0FBE, 1), "S": (0x0FBF, 4)}[self.letter]
        asm.op(opcode, self.result, self.registers[0], size)

"""Instructions on general registers. A 32-bit result has zeros above it, so it can be used as an index."""

from lab.compiler.backend.asm.assembler import ADD, AND, CMP, EQUAL, OR, SUB, XOR, Immediate, Label, Memory
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachNode
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.model.abi import RAX, RCX, RDX

_GROUP = {"add": ADD, "sub": SUB, "and": AND, "or": OR, "xor": XOR}
_SHIFTS = {"sal": 4, "shr": 5, "sar": 7}


class TwoOperand(MachNode):
    """`left op right`, where the right operand is a register or a number in the instruction."""

    is_two_address = True

    def __init__(self, operation: str, left: Node, right: Node | Immediate) -> None:
        self.number = right if isinstance(right, Immediate) else None
        super().__init__(left.kind, *([left] if isinstance(right, Immediate) else [left, right]))
        self.operation = operation
        self.mnemonic = f"{operation}{SUFFIX[self.kind]}_rReg" + ("_imm" if self.number else "")
        self.is_commutative = not self.number and operation in ("add", "and", "or", "xor", "mul")
        if operation in _SHIFTS and not self.number:
            self.fixed_inputs = {1: RCX}

    def operands_text(self) -> str:
        return str(self.number.value) if self.number else ""


class Arithmetic(TwoOperand):
    def emit(self, asm: Writer) -> None:
        left, out = self.registers[0], self.result
        if self.operation == "add" and out != left:
            total = Memory(left, offset=self.number.value) if self.number else Memory(left, self.registers[1])
            asm.op(0x8D, out, total, self.size)
        else:
            asm.move(out, left, self.size)
            asm.arithmetic(_GROUP[self.operation], out, self.number or self.registers[1], self.size)


class Multiply(TwoOperand):
    def emit(self, asm: Writer) -> None:
        if self.number:
            asm.op(0x6B if self.number.is_byte else 0x69, self.result, self.registers[0], self.size)
            asm.immediate(self.number, 1 if self.number.is_byte else 4)
        else:
            asm.move(self.result, self.registers[0], self.size)
            asm.op(0x0FAF, self.result, self.registers[1], self.size)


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

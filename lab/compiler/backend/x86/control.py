"""Instructions that branch, call, trap and return."""

from functools import partial

from lab.compiler.backend.asm.assembler import ABOVE_EQUAL, CMP, LESS, Immediate, Memory, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.debug_info import TrapState
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.conditions import Test, Testing
from lab.compiler.ir.control import Jump
from lab.compiler.ir.memory import Call
from lab.compiler.ir.node import Node
from lab.compiler.ir.state import VirtualObject
from lab.compiler.ir.values import uncast
from lab.compiler.model import abi
from lab.compiler.model.layout import CLASS_ID

ALL_REGISTERS = (1 << 32) - 1


class Arrival(MachNode):
    """A value that is in its register when the block starts: a parameter, a call's result, an exception."""

    is_silent = True

    def __init__(self, mnemonic: str, kind: str, register: int) -> None:
        super().__init__(kind)
        self.mnemonic, self.fixed_output = mnemonic, register


class Branch(Testing):
    mnemonic = "jmpCon"
    ends_block = True

    def __init__(self, test: Test) -> None:
        super().__init__("V", *test.operands)
        self.test = test

    def emit(self, asm: Writer) -> None:
        condition = self.set_flags(asm)
        otherwise, taken = asm.successors
        if taken is asm.following:
            condition, taken, otherwise = condition ^ 1, otherwise, taken
        asm.jump(taken, condition)
        asm.go_to(otherwise)


class TableJump(MachNode):
    mnemonic = "jumpXtnd"
    ends_block = True

    def __init__(self, jump: Jump) -> None:
        super().__init__("V", jump.inputs[1])
        self.jump = jump

    def operands_text(self) -> str:
        return self.jump.details()

    def emit(self, asm: Writer) -> None:
        jump, index = self.jump, self.registers[0]
        labels = {case.number: label for case, label in zip(jump.cases(), asm.successors, strict=True)}
        outside = jump.below if jump.above is None else jump.above
        if jump.below is not None and jump.below != outside:
            asm.arithmetic(CMP, index, Immediate(jump.low))
            asm.jump(labels[jump.below], LESS)
        if jump.low:
            asm.op(0x8D, index := abi.SCRATCH, Memory(self.registers[0], offset=-jump.low))
        if outside is not None:
            asm.arithmetic(CMP, index, Immediate(len(jump.table)))
            asm.jump(labels[outside], ABOVE_EQUAL)
        asm.jump_through([labels[number] for number in jump.table], index)


class Trapping(MachNode):
    def __init__(self, kind: str, state: TrapState, *operands: Node) -> None:
        super().__init__(kind, *operands)
        self.inputs += state.values
        self.state = state

    def operands_text(self) -> str:
        return f"uncommon_trap(reason='{self.state.reason}')"

    def trap(self, asm: Writer) -> None:
        asm.exit(
            abi.TrapSite(asm.frame_size, self.state.reason, partial(self.state.debug_info, self.debug_places))
        )


class MachTrap(Trapping):
    mnemonic = "CallUncommonTrap"
    ends_block = True

    def emit(self, asm: Writer) -> None:
        self.trap(asm)


class MachGuard(Trapping, Testing):
    mnemonic = "guard"

    def __init__(self, state: TrapState, test: Test, expected: bool) -> None:
        super().__init__("V", state, *test.operands)
        self.test, self.expected = test, expected

    def operands_text(self) -> str:
        return f"{super().operands_text()} {'unless' if self.expected else 'if'} {self.test}"

    def emit(self, asm: Writer) -> None:
        asm.jump(asm.stub(partial(self.trap, asm)), self.set_flags(asm) ^ self.expected)


class MachCallAllocator(Trapping):
    mnemonic = "CallAllocator"

    def operands_text(self) -> str:
        return ""

    def emit(self, asm: Writer) -> None:
        debug = partial(self.state.debug_info, self.debug_places)
        class_id, *length = self.registers
        asm.exit(abi.AllocationSite(asm.frame_size, self.state.reason, debug, self.out, class_id, *length))


class MachCall(MachNode):
    clobbers = ALL_REGISTERS

    def __init__(self, call: Call, kind: str, in_registers: dict[int, Node]) -> None:
        super().__init__(kind, *in_registers.values())
        self.mnemonic = call.name + "Direct"
        self.call = call
        self.ends_block = call.catches
        self.fixed_inputs = dict(enumerate(in_registers))
        self.fixed_output = None if kind == "V" else abi.result_register(kind)

    def operands_text(self) -> str:
        return self.call.method.id

    def emit(self, asm: Writer) -> None:
        call, held = self.call, self.call.inputs[1]
        if call.is_virtual:
            asm.move(abi.SCRATCH, in_arena(CLASS_ID, self.registers[0]))
            cell = Memory(abi.HEAP, abi.SCRATCH, 3, 0, abi.Symbol("dispatch", call.method))
        else:
            cell = in_arena(0, None, abi.Symbol("entry", call.method))
        assert call.position
        bytecodes = [(position.method, position.bci) for position in call.position.chain()]
        locks = sum(type(uncast(lock)) is not VirtualObject for lock in held.inputs) if held else 0
        site = abi.CallSite(asm.frame_size, call.method, call.is_virtual, bytecodes, locks)
        asm.call(cell, site, asm.successors[1] if call.catches else None)
        if call.catches:
            asm.go_to(asm.successors[0])


class Leave(MachNode):
    ends_block = True

    def __init__(self, *result: Node) -> None:
        super().__init__("V", *result)
        self.fixed_inputs = {0: abi.result_register(result[0].kind)} if result else {}


class MachReturn(Leave):
    mnemonic = "Ret"

    def emit(self, asm: Writer) -> None:
        asm.leave()


class MachThrow(Leave):
    mnemonic = "RethrowException"

    def emit(self, asm: Writer) -> None:
        asm.exit(abi.ThrowSite(asm.frame_size))


class MachHalt(Leave):
    mnemonic = "ShouldNotReachHere"

    def emit(self, asm: Writer) -> None:
        asm.raw(b"\x0f\x0b")

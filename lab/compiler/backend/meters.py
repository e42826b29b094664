"""Makes compiled code add up what each of its inline allocations takes from the heap.

    thread.top = end;      →      meter.objects += 1;  meter.bytes += end - thread.top;  thread.top = end;

The sums are outside the arena and their instructions are not counted, so a program measures as without them.
"""

import ctypes

from lab.compiler.backend.asm.assembler import ADD, SUB, Immediate, Memory, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachGraph, MachNode
from lab.compiler.backend.x86.memory import MachStore
from lab.compiler.model.abi import RAX, SCRATCH
from lab.compiler.model.classes import Klass
from lab.compiler.model.layout import ALLOCATION_POINTER
from lab.compiler.opt.macros import class_allocated_by

_PUSH_RAX, _POP_RAX = b"\x50", b"\x58"


class Meter(MachNode):
    """It must outlive its code."""

    mnemonic = "meter"

    def __init__(self, bump: MachStore, klass: Klass) -> None:
        super().__init__("V")
        self.position, self.klass = bump.position, klass
        self._end = bump.registers[-1]
        self.sums = (ctypes.c_uint64 * 2)()
        """Objects, then bytes."""

    def emit(self, asm: Writer) -> None:
        objects, size = Memory(SCRATCH), Memory(SCRATCH, offset=8)
        with asm.uncounted():
            asm.move_number(SCRATCH, Immediate(ctypes.addressof(self.sums)))
            asm.arithmetic(ADD, objects, Immediate(1), 8)
            asm.raw(_PUSH_RAX)
            asm.move(RAX, self._end)
            asm.arithmetic(SUB, RAX, in_arena(ALLOCATION_POINTER))
            asm.arithmetic(ADD, size, RAX, 8)
            asm.raw(_POP_RAX)


def insert_meters(mach: MachGraph) -> list[Meter]:
    """Once registers are allocated."""
    meters = []
    for code in mach.code:
        for index, node in reversed([*enumerate(code)]):
            if isinstance(node, MachStore) and (klass := class_allocated_by(node.origin)):
                meters.append(Meter(node, klass))
                code.insert(index, meters[-1])
    return meters

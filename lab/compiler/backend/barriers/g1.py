"""G1: log what a store overwrites while marking is on, and dirty the card of one that links two regions.

p.f = v;      →      if (marking && p.f != null) log(p.f);                              pre
                     p.f = v;
                     if (v != null && region(&p.f) != region(v)) card(&p.f) = dirty;    post
"""

from collections.abc import Callable
from enum import Flag, auto

from lab.compiler.backend.asm.assembler import CMP, EQUAL, NOT_EQUAL, XOR, Immediate, Label, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.barriers.barrier_set import (
    BarrierSet,
    ReferenceAccess,
    is_weak_load,
    reference_accesses,
)
from lab.compiler.backend.barriers.safepoints import SinceSafepoint
from lab.compiler.backend.barriers.stubs import log, slow_path
from lab.compiler.backend.x86.memory import Access, MachLoad
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import Allocate, Call, Load, Store, allocation_of
from lab.compiler.ir.types import Nullness
from lab.compiler.ir.values import uncast
from lab.compiler.model.abi import CARD_SHIFT, DIRTY, MARKING, REGION_SHIFT, SCRATCH, Symbol


class Bits(Flag):
    PRE = auto()
    POST = auto()
    NOTNULL = auto()


_NONE = Bits(0)
_FOR_VALUE = {
    Nullness.ALWAYS: Bits.PRE,
    Nullness.MAYBE: Bits.PRE | Bits.POST,
    Nullness.NEVER: Bits.PRE | Bits.POST | Bits.NOTNULL,
}


class G1(BarrierSet):
    prefix = "g1"

    def assign_barriers(self, graph: IdealGraph, flow: ControlFlow) -> None:
        accesses = reference_accesses(graph)
        for access in accesses:
            if is_weak_load(access):
                access.barrier = Bits.PRE
            elif not isinstance(access, Load) and (stored := access.inputs[1]):
                access.barrier = _FOR_VALUE[stored.type.nullness]
        # A fresh object holds nothing that was there when marking began, and is young, so it needs no card.
        still_needed = _NONE if self.flags.ReduceInitialCardMarks else ~Bits.PRE
        for store in _stores_into_fresh_objects(flow, accesses):
            assert isinstance(store.barrier, Bits)
            store.barrier &= still_needed

    def emit(self, asm: Writer, access: Access) -> None:
        assert isinstance(access.barrier, Bits)
        if isinstance(access, MachLoad):
            access.emit(asm)
            _while_marking(asm, lambda done: _log_unless_null(asm, access.result, done))
            return
        if Bits.PRE in access.barrier:
            _while_marking(asm, lambda done: _log_unless_null(asm, access.peek(asm), done))
        access.emit(asm)
        if Bits.POST in access.barrier:
            _post_barrier(asm, access, may_be_null=Bits.NOTNULL not in access.barrier)


def _stores_into_fresh_objects(flow: ControlFlow, accesses: list[ReferenceAccess]) -> list[ReferenceAccess]:
    allocations = {
        access: allocation
        for access in accesses
        if type(access) is Store and (allocation := allocation_of(uncast(access.inputs[2])))
    }
    if not allocations:
        return []
    since = SinceSafepoint(
        flow, [block.nodes for block in flow.blocks], allocations.values(), (Call, Allocate)
    )
    return [store for store, allocation in allocations.items() if since.has_run(allocation, before=store)]


def _while_marking(asm: Writer, write: Callable[[Label], None]) -> None:
    asm.arithmetic(CMP, in_arena(MARKING), Immediate(0), 1)
    slow_path(asm, NOT_EQUAL, write, Label())


def _log_unless_null(asm: Writer, reference: int, done: Label) -> None:
    asm.test(reference, reference)
    asm.jump(done, EQUAL)
    log(asm, reference)


def _post_barrier(asm: Writer, access: Access, may_be_null: bool) -> None:
    stored, done = access.registers[-1], Label()

    def dirty_card(_: Label) -> None:
        access.mode.emit_offset(asm, access.registers)
        _shift_scratch_right(asm, CARD_SHIFT)
        asm.op(0xC6, 0, in_arena(0, SCRATCH, Symbol("cards")), 1)
        asm.immediate(Immediate(DIRTY), 1)

    if may_be_null:
        asm.test(stored, stored)
        asm.jump(done, EQUAL)
    access.mode.emit_offset(asm, access.registers)
    asm.arithmetic(XOR, SCRATCH, stored)
    _shift_scratch_right(asm, REGION_SHIFT)
    slow_path(asm, NOT_EQUAL, dirty_card, done)


def _shift_scratch_right(asm: Writer, distance: int) -> None:
    asm.op(0xC1, 5, SCRATCH)
    asm.immediate(Immediate(distance), 1)

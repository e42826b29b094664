"""ZGC: test each reference that is read or overwritten against a mask, unless that was done just before.

v = p.f;      →      v = p.f;  if (v & bad_mask) log(v);
p.f = v;      →      if (p.f & bad_mask) log(p.f);  p.f = v;
"""

from collections.abc import Hashable
from enum import Flag, auto

from lab.compiler.backend.asm.assembler import NOT_EQUAL, Label, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.barriers.barrier_set import BarrierSet, is_weak_load, reference_accesses
from lab.compiler.backend.barriers.safepoints import SinceSafepoint
from lab.compiler.backend.barriers.stubs import log, slow_path
from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi
from lab.compiler.backend.x86.control import MachCall, MachCallAllocator
from lab.compiler.backend.x86.memory import Access, MachLoad, MachStore
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.model.abi import BAD_MASK


class Bits(Flag):
    """As HotSpot has them. No access of this runtime is phantom, nokeepalive or native."""

    STRONG = auto()
    WEAK = auto()
    PHANTOM = auto()
    NOKEEPALIVE = auto()
    NATIVE = auto()
    ELIDED = auto()


class Z(BarrierSet):
    prefix = "z"

    def assign_barriers(self, graph: IdealGraph, flow: ControlFlow) -> None:
        for access in reference_accesses(graph):
            access.barrier = Bits.WEAK if is_weak_load(access) else Bits.STRONG

    def elide_barriers(self, mach: MachGraph) -> None:
        code = [phis + nodes for phis, nodes in zip(mach.phis, mach.code, strict=True)]
        strong = [node for node in mach.nodes() if isinstance(node, Access) and node.barrier is Bits.STRONG]
        allocations = [phi for phis in mach.phis for phi in phis if _is_allocation(phi)]
        since = SinceSafepoint(mach.flow, code, [*strong, *allocations], (MachCall, MachCallAllocator))
        by_place: dict[Hashable, list[MachNode]] = {}
        for access in strong:
            by_place.setdefault(access.place(), []).append(access)
        for access in strong:
            makers = [base for base in access.inputs[: len(access.mode.operands)] if _is_allocation(base)]
            earlier = (node for node in makers + by_place[access.place()] if since.has_run(node, access))
            if any(_covers(node, access) for node in earlier):
                access.barrier = Bits.ELIDED

    def emit(self, asm: Writer, access: Access) -> None:
        if access.barrier is Bits.ELIDED:
            access.emit(asm)
        elif isinstance(access, MachLoad):
            access.emit(asm)
            _log_if_bad(asm, access.result)
        else:
            _log_if_bad(asm, access.peek(asm))
            access.emit(asm)


def _is_allocation(node: MachNode) -> bool:
    """Once expanded, an allocation is where its fast and slow paths meet."""
    return type(node) is MachPhi and any(type(source) is MachCallAllocator for source in node.inputs)


def _covers(earlier: MachNode, later: Access) -> bool:
    if isinstance(earlier, MachLoad):
        return isinstance(later, MachLoad)
    return isinstance(later, MachLoad | MachStore) if _is_allocation(earlier) else True


def _log_if_bad(asm: Writer, reference: int) -> None:
    asm.test(reference, in_arena(BAD_MASK))
    slow_path(asm, NOT_EQUAL, lambda _: log(asm, reference), Label())

"""Gives spilled values their slots, and turns the allocator's moves into copies."""

import heapq
from collections.abc import Iterable

from lab.compiler.backend.liveness import Liveness
from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi, Place
from lab.compiler.backend.x86.moves import Copy, MachConstant, Slot
from lab.compiler.model.abi import SCRATCH

SLOT_SIZE = 8

Move = tuple[str, Place, Place]
"""A kind, a target and a source."""


class Shuffle(MachNode):
    """Moves that happen at once: every source is read before any target is written."""

    def __init__(self, moves: list[Move]) -> None:
        super().__init__("V")
        self.moves = moves

    def copies(self) -> list[Copy]:
        constants = []
        waiting: dict[int | Slot, tuple[str, int | Slot]] = {}
        readers: dict[int | Slot, int] = {}
        for kind, place, value in self.moves:
            target = _resolved(place)
            if type(value) is MachConstant:
                constants.append(Copy(kind, target, value))
            elif (source := _resolved(value)) != target:  # Two values may have one slot.
                waiting[target] = kind, source
                readers[source] = readers.get(source, 0) + 1
        ready = [target for target in waiting if target not in readers]
        copies = []
        while waiting:
            if not ready:  # Only cycles are left.
                target, (kind, source) = next(iter(waiting.items()))
                copies.append(Copy(kind, SCRATCH, source))
                waiting[target] = kind, SCRATCH
                readers[SCRATCH] = 1
                ready.append(source)
            target = ready.pop()
            kind, source = waiting.pop(target)
            copies.append(Copy(kind, target, source))
            readers[source] -= 1
            if not readers[source] and source in waiting:
                ready.append(source)
        return copies + constants  # Last, because making one may need the scratch register.


def _resolved(place: Place) -> int | Slot:
    if isinstance(place, int):
        return place
    assert place.slot is not None
    return Slot(place.slot)


def insert_copies(mach: MachGraph, liveness: Liveness, spilled: set[MachNode]) -> None:
    if spilled:
        _assign_slots(mach, liveness, spilled)
    for index, phis in enumerate(mach.phis):
        code: list[MachNode] = []
        for node in phis + mach.code[index]:
            if type(node) is Shuffle:
                code += map(mach.number, node.copies())
                continue
            if type(node) is not MachPhi:
                code.append(node)
            if node.slot is not None and node.out is not None:
                code.append(mach.number(Copy(node.kind, Slot(node.slot), node.out)))
        mach.code[index] = code


def _assign_slots(mach: MachGraph, liveness: Liveness, spilled: set[MachNode]) -> None:
    """Linear scan, over the span from the first point at which a value is live to the last."""
    first: dict[MachNode, int] = {}
    last: dict[MachNode, int] = {}

    def touch(values: Iterable[MachNode], point: int) -> None:
        for value in values:
            first.setdefault(value, point)
            last[value] = point

    for block in mach.flow.blocks:
        point = liveness.starts[block.index]
        touch([*spilled & liveness.live_in[block.index], *mach.phis[block.index]], point)
        for node in mach.code[block.index]:
            if type(node) is not Shuffle:
                point += 1
                first[node] = last[node] = point
                for value in node.inputs:
                    last[value] = point
        touch(spilled & liveness.live_out[block.index], point + 1)
        for phi, _ in mach.phi_inputs(block):
            if phi.out is None:
                touch([phi], point + 1)

    busy: list[tuple[int, int]] = []
    free: list[int] = []
    for value in sorted(spilled, key=lambda value: (first[value], value.id)):
        while busy and busy[0][0] < first[value]:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(mach.frame_size)
            mach.frame_size += SLOT_SIZE
        value.slot = heapq.heappop(free)
        heapq.heappush(busy, (last[value], value.slot))

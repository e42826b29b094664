"""Gives spilled values their slots, and turns the allocator's moves into copies."""

from __future__ import annotations

import heapq

from lab.compiler.backend.liveness import Liveness
from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi, Place
from lab.compiler.backend.x86.moves import Copy, MachConstant, Slot
from lab.compiler.model.abi import SCRATCH

SLOT_SIZE = 8


class Shuffle(MachNode):
    """Moves that happen at once: every source is read before any target is written."""

    def __init__(self) -> None:
        super().__init__("V")
        self.moves: list[tuple[str, Place, Place]] = []

    def add(self, kind: str, target: Place, source: Place) -> Shuffle:
        if target != source:
            self.moves.append((kind, target, source))
        return self

    def copies(self) -> list[Copy]:
        constants = []
        waiting: dict[int | Slot, tuple[str, int | Slot]] = {}
        readers: dict[int | Slot, int] = {}
        for kind, place, value in self.moves:
            target = _resolved(place)
            if type(value) is MachConstant:
                constants.append(Copy(kind, target, value))
            elif (source := _resolved(value)) != target:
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


def insert_copies(mach: MachGraph, liveness: Liveness, spilled: dict[MachNode, None]) -> None:
    _assign_slots(mach, liveness, spilled)
    for index, phis in enumerate(mach.phis):
        code: list[MachNode] = []
        for node in phis + mach.code[index]:
            if type(node) is Shuffle:
                code += map(mach.number, node.copies() if node.moves else ())
                continue
            if type(node) is not MachPhi:
                code.append(node)
            if node.slot is not None and node.out is not None:
                code.append(mach.number(Copy(node.kind, Slot(node.slot), node.out)))
        mach.code[index] = code


def _assign_slots(mach: MachGraph, liveness: Liveness, spilled: dict[MachNode, None]) -> None:
    """Linear scan, over the span from the first point at which a value is live to the last."""
    first: dict[MachNode, int] = {}
    last: dict[MachNode, int] = {}

    def touch(values: list[MachNode] | set[MachNode], point: int) -> None:
        for value in values:
            if value in spilled:
                first.setdefault(value, point)
                last[value] = point

    for block in mach.flow.blocks if spilled else ():
        point = liveness.starts[block.index]
        touch(liveness.live_in[block.index], point)
        touch(mach.phis[block.index], point)
        for node in mach.code[block.index]:
            if type(node) is not Shuffle:
                touch([node, *node.inputs], point := point + 1)
        touch(liveness.live_out[block.index], point + 1)
        for successor in block.successors:
            touch([phi for phi in mach.phis[successor.index] if phi.out is None], point + 1)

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

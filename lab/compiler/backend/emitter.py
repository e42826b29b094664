"""Orders the blocks so that hot edges fall through, and writes their instructions."""

from itertools import chain
from operator import attrgetter

from lab.compiler.backend.asm.assembler import Label
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.barriers.barrier_set import BarrierSet
from lab.compiler.backend.mach import MachGraph
from lab.compiler.backend.x86.control import MachCall
from lab.compiler.backend.x86.memory import Access
from lab.compiler.flow.edges import Edges

_COLD = 1e-3
_is_silent = attrgetter("is_silent")


def emit(mach: MachGraph, edges: Edges, barrier_set: BarrierSet) -> Writer:
    forward = _skip_empty_blocks(mach)
    order = _layout(mach, edges, forward)
    labels = {index: Label() for index in order}
    asm = Writer(mach.frame_size)
    for index, following in zip(order, [*order[1:], -1], strict=True):
        asm.bind(labels[index], block=index)
        if index == 0:
            asm.enter(makes_calls=MachCall in map(type, chain(*mach.code)))
        asm.successors = [labels[forward[target]] for target, _ in edges[index]]
        asm.following = labels.get(following)
        for node in mach.code[index]:
            if node.barrier and isinstance(node, Access):
                barrier_set.emit(asm, node)
            else:
                node.emit(asm)
        if len(asm.successors) == 1:
            asm.go_to(asm.successors[0])
    asm.write_stubs()
    return asm


def _skip_empty_blocks(mach: MachGraph) -> list[int]:
    """For each block, the one in which its first instruction is."""
    blocks = mach.flow.blocks
    forward = list(range(len(blocks)))
    for block in reversed(blocks[1:]):
        if len(block.successors) == 1 and all(map(_is_silent, mach.code[block.index])):
            target = block.successors[0].index
            while forward[target] != target:
                target = forward[target]
            forward[block.index] = target
    for index in range(len(blocks)):
        while forward[forward[index]] != forward[index]:
            forward[index] = forward[forward[index]]
    return forward


def _layout(mach: MachGraph, edges: Edges, forward: list[int]) -> list[int]:
    """Chain blocks along edges, the most frequent first (Pettis and Hansen). Cold chains go last."""
    frequencies = mach.frequencies
    kept = [index for index, target in enumerate(forward) if index == target]
    following: dict[int, int] = {}
    head_of = {index: index for index in kept}
    """By each chain's last block."""
    tail_of = head_of.copy()
    rotated = {loop.header for top in mach.loop_tops if (loop := mach.flow.loops.innermost[top])}

    def closes_loop(source: int, target: int) -> bool:
        """Such an edge is chained last, so it is the one that jumps."""
        return target in mach.loop_tops or (forward[target] <= source and forward[target] not in rotated)

    weighted = [
        (closes_loop(source, target), -frequencies[source] * probability, source, forward[target])
        for source in kept
        for target, probability in edges[source]
        if probability * frequencies[source] >= _COLD * frequencies[forward[target]]
    ]
    for _, _, source, target in sorted(weighted):
        if source in head_of and target in tail_of and head_of[source] != target:
            following[source] = target
            head, tail = head_of.pop(source), tail_of.pop(target)
            head_of[tail], tail_of[head] = head, tail
    order = []
    for head in sorted(tail_of, key=lambda head: (frequencies[head] < _COLD, head)):
        order.append(head)
        while order[-1] in following:
            order.append(following[order[-1]])
    return order

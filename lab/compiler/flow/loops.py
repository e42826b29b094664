"""The loop nesting forest, irreducible regions included (Havlak's definition).

An outermost loop is a strongly connected component, and its header is the block that a depth-first
search reaches first. The loops nested in it are the components that remain without the header.
"""

from dataclasses import dataclass, field
from functools import cached_property

from lab.compiler.flow.order import Successors, depth_first, positions, predecessors


@dataclass(eq=False)
class Loop:
    header: int
    entries: list[int]
    """The blocks that control can come to from outside: the header, then any others."""
    parent: "Loop | None" = field(default=None, repr=False)
    children: "list[Loop]" = field(default_factory=list, repr=False)
    own_blocks: list[int] = field(default_factory=list)
    """The blocks that are in no nested loop, in reverse postorder."""

    @property
    def irreducible(self) -> bool:
        return len(self.entries) > 1

    @cached_property
    def blocks(self) -> list[int]:
        """Every block, the header first and those of nested loops last."""
        nest = [self]
        for loop in nest:
            nest.extend(loop.children)
        return [block for loop in nest for block in loop.own_blocks]


@dataclass(frozen=True, slots=True)
class LoopForest:
    order: list[int]
    """The reachable blocks in reverse postorder."""
    loops: list[Loop]
    """In the order of their headers, so each comes after the loops around it."""
    innermost: list[Loop | None]
    depth: list[int]
    """How many loops hold each block."""
    irreducible: bool


def find_loops(successors: Successors) -> LoopForest:
    count = len(successors)
    preorder, postorder, _ = depth_first(successors)
    order = postorder[::-1]
    rank = positions(order, count)
    innermost: list[Loop | None] = [None] * count
    depth = [0] * count

    latches: dict[int, list[int]] = {}
    for block in order:
        for target in successors[block]:
            if rank[target] <= rank[block]:
                latches.setdefault(target, []).append(block)
    if not latches:
        return LoopForest(order, [], innermost, depth, irreducible=False)

    number = positions(preorder, count)
    # The forward edges into each block. Once a loop is found, its header stands for all of it.
    entering = [
        [(source, block) for source in sources if 0 <= rank[source] < rank[block]]
        for block, sources in enumerate(predecessors(successors))
    ]
    merged_into = list(range(count))
    loops = []
    for header in sorted(latches, key=number.__getitem__, reverse=True):
        members = []
        side_entries = []
        pending = latches[header]
        while pending:
            member = _representative(merged_into, pending.pop())
            if member == header:
                continue
            merged_into[member] = header
            members.append(member)
            for edge in entering[member]:
                source = edge[0]
                if number[source] >= number[header] and rank[source] >= rank[header]:
                    pending.append(source)  # The search came to it through the header.
                else:
                    side_entries.append(edge)
        entering[header] += side_entries

        loop = Loop(header, [header, *sorted({target for _, target in side_entries})])
        loops.append(loop)
        innermost[header] = loop
        for member in members:
            if nested := innermost[member]:
                nested.parent = loop
            else:
                innermost[member] = loop

    loops.sort(key=lambda loop: rank[loop.header])
    for loop in loops:
        depth[loop.header] = 1
        if loop.parent:
            loop.parent.children.append(loop)
            depth[loop.header] += depth[loop.parent.header]
    for block in order:
        if owner := innermost[block]:
            owner.own_blocks.append(block)
            depth[block] = depth[owner.header]
    return LoopForest(order, loops, innermost, depth, any(loop.irreducible for loop in loops))


def _representative(merged_into: list[int], block: int) -> int:
    """The header of the outermost loop found so far around `block`, or the block itself."""
    while merged_into[block] != block:
        merged_into[block] = merged_into[merged_into[block]]
        block = merged_into[block]
    return block

"""Basic blocks, found from the chain of control. Passes that need dominance make a fresh view of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from lab.compiler.flow.dominators import Dominators
from lab.compiler.flow.loops import LoopForest, find_loops
from lab.compiler.flow.order import reverse_postorder
from lab.compiler.ir.control import Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Block, Control

_HEADS = Region, Proj


class ControlFlow:
    def __init__(self, graph: IdealGraph) -> None:
        found = _find_blocks(graph.start)
        graph.blocks += found
        order = reverse_postorder(
            [[target.index for target in reversed(block.successors)] for block in found]
        )
        self.blocks = [found[index] for index in order]
        """In reverse postorder."""
        for index, block in enumerate(self.blocks):
            block.index = index
        self._successors = [[target.index for target in block.successors] for block in self.blocks]
        self._dominators = dominators = Dominators(self._successors)
        for block in self.blocks[1:]:
            block.predecessors = [source.block for source in block.nodes[0].inputs]
            for edge, source in enumerate(block.predecessors):
                source.edge = edge
            block.dominator = self.blocks[dominators.parent[block.index]]
            block.depth = dominators.depth[block.index]

    @cached_property
    def loops(self) -> LoopForest:
        return find_loops(self._successors)

    def dominates(self, a: Block, b: Block) -> bool:
        return self._dominators.dominates(a.index, b.index)

    def precedes(self, a: Control, b: Control) -> bool:
        """Whether `a` is not `b`, and is on every path to it."""
        return a.order < b.order if a.block is b.block else self.dominates(a.block, b.block)

    def common_dominator(self, a: Block, b: Block) -> Block:
        return self.blocks[self._dominators.common(a.index, b.index)]

    def dominator_preorder(self) -> Iterator[Block]:
        children: list[list[Block]] = [[] for _ in self.blocks]
        for block in reversed(self.blocks):
            if block.dominator:
                children[block.dominator.index].append(block)
        pending = [self.blocks[0]]
        while pending:
            yield (block := pending.pop())
            pending += children[block.index]

    def on_the_way(self, inside: Callable[[Block], int]) -> list[int]:
        """For each block, the union of the bit masks `inside` the blocks between its dominator and itself."""
        masks = [inside(block) for block in self.blocks]
        between = [0] * len(masks)
        merges = [block for block in self.blocks if len(block.predecessors) > 1]
        changed = True
        while changed:
            changed = False
            for merge in merges:
                union, seen = 0, {merge.dominator}
                for source in merge.predecessors:
                    block: Block | None = source
                    while block and block not in seen:
                        seen.add(block)
                        union |= masks[block.index] | between[block.index]
                        block = block.dominator
                changed |= union != between[merge.index]
                between[merge.index] = union
        return between


def _find_blocks(start: Control) -> list[Block]:
    blocks = {start: Block(start)}
    found = list(blocks.values())
    for index, block in enumerate(found):
        block.index = index
        node = block.nodes[0]
        while True:
            node.block, node.order = block, len(block.nodes) - 1
            following = node.successors()
            if not following or isinstance(following[0], _HEADS):
                break
            node = following[0]
            block.nodes.append(node)
        if len(following) > 1:
            following.sort(key=lambda head: type(head) is Proj and head.is_taken)
        for head in following:
            if head not in blocks:
                blocks[head] = Block(head)
                found.append(blocks[head])
            block.successors.append(blocks[head])
    return found

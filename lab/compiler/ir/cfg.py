"""Basic blocks, found from the chain of control. Passes that need dominance make a fresh view of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lab.compiler.flow.dominators import Dominators
from lab.compiler.flow.loops import LoopForest, find_loops
from lab.compiler.ir.control import Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Block, Control

_HEADS = Region, Proj


class ControlFlow:
    def __init__(self, graph: IdealGraph) -> None:
        self.blocks = blocks = _in_reverse_postorder(graph.start)
        graph.blocks += blocks
        for index, block in enumerate(blocks):
            block.index = index
        self.has_cycles = False
        self._successors: list[list[int]] = []
        for block in blocks:
            self._successors.append(targets := [])
            for target in block.successors:
                targets.append(target.index)
                self.has_cycles |= target.index <= block.index
        self._dominators = dominators = Dominators(self._successors)
        for block in blocks[1:]:
            for edge, source in enumerate(block.nodes[0].inputs):
                block.predecessors.append(source.block)
                source.block.edge = edge
            block.dominator = blocks[dominators.parent[block.index]]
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

    def on_the_way(self, masks: list[int]) -> list[int]:
        """For each block, the union of the bit masks of the blocks between its dominator and itself."""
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
            changed = changed and self.has_cycles
        return between


def _in_reverse_postorder(start: Control) -> list[Block]:
    """Blocks are made as the search comes to them. It goes the taken way first, which puts that way last."""
    blocks = {start: Block(start)}
    postorder = []
    path = [(blocks[start], _extend(blocks[start]))]
    while path:
        block, heads = path[-1]
        if not heads:
            postorder.append(block)
            path.pop()
            continue
        head = heads.pop()
        if (target := blocks.get(head)) is None:
            target = blocks[head] = Block(head)
            path.append((target, _extend(target)))
        block.successors.insert(0, target)
    return postorder[::-1]


def _extend(block: Block) -> list[Control]:
    """Give a block the nodes after its head, and return the heads that follow. A taken way comes last."""
    nodes: list[Any] = block.nodes
    heads: list[Any] = []
    for order, node in enumerate(nodes):
        node.block, node.order = block, order
        for use in node.uses:
            if use.is_control:
                (heads if isinstance(use, _HEADS) else nodes).append(use)
    if len(heads) == 2 and heads[0].is_taken:
        heads.reverse()
    return heads

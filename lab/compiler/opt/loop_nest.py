"""What the loop passes share: which values a loop cannot change, and guards before it that speculate.

The passes add and remove guards but leave the blocks alone, so one view serves them all. Unrolling is last.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from lab.compiler.flow.loops import Loop as BlockLoop
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.control import Guard, LoopEntry, Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Block, Control, Node
from lab.compiler.ir.values import Phi
from lab.compiler.opt.linear import Linear


class Counter(NamedTuple):
    """An induction variable that never overflows, and the test that bounds it."""

    phi: Phi
    stride: int
    first: Linear
    last: Linear
    """A trip passes the test exactly if the variable is not beyond this."""
    passed: Proj | Guard
    """Where control is once it has."""


class LoopNest:
    def __init__(self, graph: IdealGraph, flow: ControlFlow) -> None:
        self.graph, self.flow = graph, flow
        self.loops = [Loop(self, loop) for loop in flow.loops.loops if _has_one_way_in(flow, loop)]
        """Each comes after the loops around it."""
        self._depths: dict[Node, int] = {}

    def depth_of(self, value: Node) -> int:
        """How far down the tree of dominators control must be before the value can be computed."""
        depths, pending = self._depths, [value]
        while pending:
            node = pending.pop()
            if node in depths:
                continue
            if isinstance(node, Control):
                depths[node] = node.block.depth
                continue
            sources = node.inputs[:1] if type(node) is Phi else [*filter(None, node.inputs)]
            if unknown := [source for source in sources if source not in depths]:
                pending += [node, *unknown]
            else:
                depths[node] = max((depths[source] for source in sources), default=0)
        return depths[value]

    def remove_guard(self, guard: Guard, proof: Control) -> None:
        """What had to wait for the guard now waits for `proof`."""
        moved = [use for use in guard.uses if use.is_pinned and use.inputs[0] is guard]
        for use in moved:
            self.graph.set_input(use, 0, proof)
        for node in moved:
            if self._depths.pop(node, None) is not None:
                moved += [use for use in node.uses if type(use) is not Phi and not use.is_control]
        self.graph.bypass(guard)

    def close(self, entries: Iterable[LoopEntry]) -> bool:
        """No more predicates will be made. Return whether any entry was left to remove."""
        self.loops.clear()  # They refer to this.
        left = [entry for entry in entries if entry in self.graph.nodes]
        for entry in left:
            self.graph.bypass(entry)
        return bool(left)


def _has_one_way_in(flow: ControlFlow, loop: BlockLoop) -> bool:
    head = flow.blocks[loop.header]
    region, latches = head.nodes[0], head.predecessors[1:]
    if loop.irreducible or not (isinstance(region, Region) and region.is_loop):
        return False
    return all(latch.index >= head.index for latch in latches)


class Loop:
    """The first input of its header is the way in, and the others are back edges."""

    def __init__(self, nest: LoopNest, loop: BlockLoop) -> None:
        self.nest, self.graph = nest, nest.graph
        self.blocks = [nest.flow.blocks[index] for index in loop.own_blocks]
        """Without those of inner loops."""
        header = nest.flow.blocks[loop.header].nodes[0]
        assert isinstance(header, Region)
        self.header = header
        self.spine = [*self._up_from_the_back_edges(loop)][::-1]
        """Those of `blocks` that every whole trip passes, in order."""
        self.counter: Counter | None = None
        above = header.inputs[0]
        while type(above) is Guard:
            above = above.inputs[0]
        self._entry = above if type(above) is LoopEntry else None

    def _up_from_the_back_edges(self, loop: BlockLoop) -> Iterator[Block]:
        flow, head = self.nest.flow, self.header.block
        block: Block | None = reduce(flow.common_dominator, head.predecessors[1:])
        while block and block.depth >= head.depth:
            inner = flow.loops.innermost[block.index]
            if inner and inner is not loop:
                block = flow.blocks[inner.header]
            else:
                yield block
            block = block.dominator

    def guards(self, blocks: Iterable[Block]) -> list[Guard]:
        live = self.graph.nodes
        return [node for block in blocks for node in block.nodes if type(node) is Guard and node in live]

    def is_invariant(self, *values: Node) -> bool:
        """The values must be available somewhere in the loop."""
        return all(self.nest.depth_of(value) < self.header.block.depth for value in values)

    def may_speculate(self, reason: str) -> bool:
        return self._entry is not None and reason in self._entry.open_reasons

    def add_predicate(self, condition: Node, expected: bool, reason: str) -> Guard:
        """A guard just before the loop. If it fails, the interpreter runs the loop from its start."""
        graph, entry, block = self.graph, self._entry, self.header.block.predecessors[0]
        assert entry
        graph.position = entry.position
        guard = graph.insert(Guard(self.header.inputs[0], entry.inputs[1], reason, condition, expected))
        for state in entry.object_states():
            graph.append_input(guard, state)
        graph.set_input(self.header, 0, guard)
        guard.block, guard.order = block, len(block.nodes)
        block.nodes.append(guard)
        return guard

    def can_ensure(self, margins: Iterable[Linear], reason: str) -> bool:
        """Whether each is known not to be negative, or else may be tested before the loop."""
        return all(
            margin.low >= 0
            or (
                margin.high >= 0
                and self.may_speculate(reason)
                and self.is_invariant(*margin.terms)
                and margin.can_be_tested()
            )
            for margin in margins
        )

    def ensure(self, margins: Iterable[Linear], reason: str) -> None:
        """Of those that differ only by a constant, the least is tested."""
        least: dict[object, Linear] = {}
        for margin in sorted(margins, key=lambda margin: margin.constant):
            if margin.low < 0:
                least.setdefault(frozenset(margin.terms.items()), margin)
        for margin in least.values():
            self.graph.position = self.header.position
            self.add_predicate(margin.is_negative(self.graph), False, reason)

"""Which slices of memory are written where, as bit masks."""

from bisect import bisect_right
from functools import cached_property

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.memory import Clobber, Location, Store
from lab.compiler.ir.node import Block, Control

EVERYTHING = -1
_WRITERS = Store, Clobber


class Writes:
    def __init__(self, flow: ControlFlow) -> None:
        self._bits: dict[Location, int] = {}
        self._writers: dict[tuple[Block, int], list[Control]] = {}
        self._blocks = flow.blocks
        self.of: dict[Control, int] = {}
        """For each node that writes."""
        self.inside = [0] * len(flow.blocks)
        for block in flow.blocks:
            for node in block.nodes:
                if isinstance(node, _WRITERS):
                    slices = self.of[node] = self.bit(node.location) if type(node) is Store else EVERYTHING
                    self._writers.setdefault((block, slices), []).append(node)
                    self.inside[block.index] |= slices
        self.before = flow.on_the_way(self.inside)
        """What is written between each block's dominator and the block."""

    def bit(self, location: Location) -> int:
        return self._bits.setdefault(location, 1 << len(self._bits))

    def last_change(self, bit: int, block: Block, order: int) -> Control:
        """The nearest node, at this place or above, that writes the slice or merges versions of it."""
        while not (change := self._last_in(bit, block, order)):
            if not self.before[block.index] & bit:
                block = self.highest_untouched(bit, block, self._blocks[0])
            above = block.dominator
            # A call that ends its block leaves no place after it there.
            if (
                not above
                or self.before[block.index] & bit
                or (len(above.successors) > 1 and above.nodes[-1] in self.of)
            ):
                return block.nodes[0]
            block, order = above, len(above.nodes)
        return change

    def highest_untouched(self, bit: int, block: Block, top: Block) -> Block:
        """Climb the dominators, at most to `top`, but to none that writes the slice in or before it."""
        while (above := block.dominator) and block is not top and not self._touching(above) & bit:
            far, written = self._leaps[block.index]
            block = above if written & bit or far.depth < top.depth else far
        return block

    def _touching(self, block: Block) -> int:
        return self.inside[block.index] | self.before[block.index]

    @cached_property
    def _leaps(self) -> list[tuple[Block, int]]:
        """For each block: a dominator, and what is written from there down to the block's own dominator.

        They are Myers's jump pointers, so a climb takes logarithmic time, and many fields are not quadratic.
        """
        leaps = [(self._blocks[0], 0)]
        for block in self._blocks[1:]:
            above = block.dominator
            assert above
            middle, lower = leaps[above.index]
            far, upper = leaps[middle.index]
            is_even = above.depth - middle.depth == middle.depth - far.depth
            written = self._touching(above)
            leaps.append((far, written | lower | upper) if is_even else (above, written))
        return leaps

    def changes_after(self, bit: int, memory: Control) -> bool:
        """Whether the slice is written in the rest of `memory`'s block."""
        last = self._last_in(bit, memory.block, len(memory.block.nodes))
        return last is not None and last.order > memory.order

    def _last_in(self, bit: int, block: Block, order: int) -> Control | None:
        last = None
        for slices in (bit, EVERYTHING) if self.inside[block.index] & bit else ():
            writers = self._writers.get((block, slices), [])
            count = bisect_right(writers, order, key=lambda node: node.order)
            if count and (last is None or writers[count - 1].order > last.order):
                last = writers[count - 1]
        return last

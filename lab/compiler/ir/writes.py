"""Which slices of memory are written where, as bit masks."""

from bisect import bisect_right

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.memory import Clobber, Location, Store
from lab.compiler.ir.node import Block, Control

EVERYTHING = -1


class Writes:
    def __init__(self, flow: ControlFlow) -> None:
        self._bits: dict[Location, int] = {}
        self._writers: dict[tuple[Block, int], list[Control]] = {}
        self._changes_above: dict[tuple[Block, int], Control] = {}
        self.inside = [0] * len(flow.blocks)
        for block in flow.blocks:
            for node in block.nodes:
                if slices := self.by(node):
                    self._writers.setdefault((block, slices), []).append(node)
                    self.inside[block.index] |= slices
        self.before = flow.on_the_way(lambda block: self.inside[block.index])
        """What is written between each block's dominator and the block."""

    def bit(self, location: Location) -> int:
        return self._bits.setdefault(location, 1 << len(self._bits))

    def by(self, node: Control) -> int:
        if type(node) is Store:
            return self.bit(node.location)
        return EVERYTHING if isinstance(node, Clobber) else 0

    def last_change(self, bit: int, block: Block, order: int) -> Control:
        """The nearest node, at this place or above, that writes the slice or merges versions of it."""
        passed = []
        while not (change := self._last_in(bit, block, order) or self._changes_above.get((block, bit))):
            passed.append((block, bit))
            above = block.dominator
            # A call that ends its block leaves no place after it there.
            if (
                not above
                or self.before[block.index] & bit
                or (len(above.successors) > 1 and self.by(above.nodes[-1]))
            ):
                change = block.nodes[0]
                break
            block, order = above, len(above.nodes)
        self._changes_above.update(dict.fromkeys(passed, change))
        return change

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

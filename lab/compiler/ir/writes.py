"""Which slices of memory are written where, as bit masks."""

from lab.compiler.ir.cfg import Block, ControlFlow
from lab.compiler.ir.memory import Clobber, Location, Store
from lab.compiler.ir.node import Control

EVERYTHING = -1


class Writes:
    def __init__(self, flow: ControlFlow) -> None:
        self._bits: dict[Location, int] = {}
        self.writers = [[node for node in block.nodes if self.by(node)] for block in flow.blocks]
        """By block."""
        self.inside = [0] * len(flow.blocks)
        for index, writers in enumerate(self.writers):
            for node in writers:
                self.inside[index] |= self.by(node)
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
        while True:
            if self.inside[block.index] & bit:
                for node in reversed(self.writers[block.index]):
                    if node.order <= order and self.by(node) & bit:
                        return node
            if block.dominator is None or self.before[block.index] & bit:
                return block.nodes[0]
            if len(block.dominator.successors) > 1 and self.by(block.dominator.nodes[-1]):
                return block.nodes[0]  # A call that ends its block leaves no place after it there.
            block = block.dominator
            order = len(block.nodes)

    def changes_after(self, bit: int, memory: Control) -> bool:
        """Whether the slice is written in the rest of `memory`'s block."""
        writers = self.writers[memory.block.index]
        return any(node.order > memory.order and self.by(node) & bit for node in reversed(writers))

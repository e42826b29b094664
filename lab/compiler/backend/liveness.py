"""Where each value is live, and how soon it is next needed in a register."""

from bisect import bisect_left

from lab.compiler.backend.mach import MachGraph, MachNode
from lab.compiler.backend.x86.moves import MachConstant
from lab.compiler.ir.node import Block

_AFTER_THE_LOOP = 1 << 20
NEVER = 1 << 30


class Liveness:
    """Points are numbered through the blocks in order: one for a block's start, each node, and its end."""

    def __init__(self, mach: MachGraph) -> None:
        blocks = mach.flow.blocks
        self.live_in: list[set[MachNode]] = [set() for _ in blocks]
        """Without the block's own phis. For membership only: a set of nodes has no stable order."""
        self.live_out: list[set[MachNode]] = [set() for _ in blocks]
        self.starts: list[int] = []
        self.ends: list[int] = []
        self._needed_at: dict[MachNode, list[int]] = {}
        point = 0
        for block in blocks:
            self.starts.append(point)
            live_in = self.live_in[block.index]
            for node in mach.code[block.index]:
                point += 1
                inputs = node.inputs
                for value in inputs[: node.operand_count]:
                    self._needed_at.setdefault(value, []).append(point)
                for value in inputs:
                    if value.block is not block and value not in live_in:
                        self._extend(value, block)
            self.ends.append(point := point + 1)
            for _, value in mach.phi_inputs(block):
                self._needed_at.setdefault(value, []).append(point)
                self.live_out[block.index].add(value)
                self._extend(value, block)
            point += 1
        self._innermost = mach.flow.loops.innermost
        self._extents = {
            loop: (self.starts[loop.header], self.ends[max(loop.blocks)]) for loop in mach.flow.loops.loops
        }

    def _extend(self, value: MachNode, user: Block) -> None:
        pending = [] if type(value) is MachConstant else [user]
        while pending:
            block = pending.pop()
            if block is not value.block and value not in self.live_in[block.index]:
                self.live_in[block.index].add(value)
                for source in block.predecessors:
                    self.live_out[source.index].add(value)
                pending += block.predecessors

    def distance(self, value: MachNode, block: Block, point: int) -> int:
        """To the next point that needs the value in a register, going round the loop before leaving it."""
        points = self._needed_at.get(value, [])
        following = bisect_left(points, point)
        ahead = points[following] - point if following < len(points) else NEVER
        if (loop := self._innermost[block.index]) is None:
            return ahead
        start, end = self._extents[loop]
        if point + ahead <= end:
            return ahead
        first = bisect_left(points, start)
        if first < following and value.block.index < loop.header:
            return end - point + points[first] - start
        return ahead + _AFTER_THE_LOOP

    def is_ever_needed(self, value: MachNode) -> bool:
        """A value that is kept only for traps is not."""
        return value in self._needed_at

    def is_needed_in_loop(self, value: MachNode, header: Block) -> bool:
        return self.distance(value, header, self.starts[header.index]) < _AFTER_THE_LOOP

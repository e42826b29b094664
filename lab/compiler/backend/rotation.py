"""Lays a loop out with an exit's test at the bottom, so that a trip takes one branch and not two.

    head: cmp i, n                     jmp head
          jge done               body: …
          …               →      head: cmp i, n
          jmp head                     jl body
    done:                        done:

Only the order of the blocks changes: nothing is copied.
"""

from lab.compiler.backend.mach import MachGraph
from lab.compiler.flow.loops import Loop
from lab.compiler.ir.control import If
from lab.compiler.ir.node import Block


def rotate_loops(mach: MachGraph) -> None:
    frequencies = mach.frequencies
    for loop in mach.flow.loops.loops:
        if loop.irreducible:
            continue
        latch = max(mach.latches(loop), key=lambda latch: frequencies[latch.index])
        ways = _ways_past_exits(mach, loop, latch)
        # The jump moves from the back edge to the entry, which has to be the rarer.
        if ways and 2 * frequencies[latch.index] > frequencies[loop.header]:
            staying, _ = max(ways, key=lambda way: frequencies[way[1].index])
            mach.loop_tops.add(staying.index)


def _ways_past_exits(mach: MachGraph, loop: Loop, latch: Block) -> list[tuple[Block, Block]]:
    """For each test that a trip must pass, the last first: the side that stays, and the one that leaves."""
    innermost, ways = mach.flow.loops.innermost, []
    block = latch
    while block.index != loop.header:
        assert block.dominator
        staying, block = block, block.dominator
        if type(block.nodes[-1]) is If and innermost[block.index] is loop and staying in block.successors:
            ways += [(staying, side) for side in block.successors if innermost[side.index] is not loop]
    return ways

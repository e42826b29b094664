"""Global code motion (Click, 1995): each floating node goes in the least frequent block that it can.

    for (…) sum += a * b;      →      t = a * b;  for (…) sum += t;
    u = x + y;  if (rare) f(u);      →      if (rare) f(x + y);

Stores and calls are fixed, so no estimate, however wrong, moves one into a loop.
"""

from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi
from lab.compiler.ir.node import Block
from lab.compiler.ir.writes import EVERYTHING

_WORTH_HOISTING = 0.99
"""A higher block must be this much less frequent: hoisting costs a register."""


def schedule(mach: MachGraph) -> None:
    """Give every floating node a block, and order the nodes of each."""
    placed: list[list[MachNode]] = [[] for _ in mach.code]
    order = _inputs_first(mach.floating, set(mach.floating))
    for node in order:
        for source in node.inputs:
            if source.block.depth > node.block.depth:
                node.block = source.block
    for_phis: dict[MachNode, list[Block]] = {}
    for block in mach.flow.blocks:
        for _, value in mach.phi_inputs(block):
            for_phis.setdefault(value, []).append(block)
    for node in reversed(order):
        node.block = _best_block(mach, node, _above_all_uses(mach, node, for_phis.get(node, [])))
    for node in order:
        placed[node.block.index].append(node)
    for block, floating in zip(mach.flow.blocks, placed, strict=True):
        if floating:
            mach.code[block.index] = _ordered(block, mach.code[block.index], floating)
    mach.floating = []


def _inputs_first(roots: list[MachNode], waiting: set[MachNode]) -> list[MachNode]:
    """Take from `waiting` the roots and what they need, each after its inputs."""
    order: list[MachNode] = []
    path: list[MachNode] = []
    pending: list[MachNode | None] = [*reversed(roots)]
    while pending:
        if (node := pending.pop()) is None:  # The inputs of the last on the path are done.
            order.append(path.pop())
        elif node in waiting:
            waiting.remove(node)
            path.append(node)
            pending += None, *reversed(node.inputs)
    return order


def _best_block(mach: MachGraph, node: MachNode, latest: Block) -> Block:
    if node.memory:
        latest = _above_all_writes(mach, node, latest)
    best = block = latest
    frequencies, depths = mach.frequencies, mach.flow.loops.depth
    while block is not node.block and depths[block.index]:  # Outside loops, no dominator is less frequent.
        assert block.dominator, "a value is used where its inputs are not available"
        block = block.dominator
        if frequencies[block.index] < frequencies[best.index] * _WORTH_HOISTING:
            best = block
    return best


def _above_all_uses(mach: MachGraph, node: MachNode, for_phis: list[Block]) -> Block:
    """`for_phis` are the blocks from which the node goes to a phi."""
    blocks = [use.block for use in node.uses if isinstance(use, MachNode) and type(use) is not MachPhi]
    blocks += for_phis
    common = blocks.pop()
    for block in blocks:
        if block is not common:
            common = mach.flow.common_dominator(common, block)
    return common


def _above_all_writes(mach: MachGraph, load: MachNode, latest: Block) -> Block:
    """Anti-dependences: a load must run before its slice of memory is next written."""
    assert load.memory
    writes, block = mach.writes, latest
    while True:
        if block is load.memory.block:
            return block if writes.changes_after(load.slices, load.memory) else latest
        if writes.inside[block.index] & load.slices:
            latest = block
        if writes.before[block.index] & load.slices and block is not load.block:
            assert block.dominator
            latest = block.dominator
        if block is load.block:
            return latest
        highest = writes.highest_untouched(load.slices, block, load.block)
        assert block.dominator
        block = block.dominator if highest is block else highest


def _ordered(block: Block, fixed: list[MachNode], floating: list[MachNode]) -> list[MachNode]:
    """Each value is computed just before it is needed, or a load before the write that would spoil it."""
    code: list[MachNode] = []
    waiting = set(floating)
    upcoming = [
        (load.memory.order if load.memory.block is block else -1, load) for load in floating if load.memory
    ]
    upcoming.sort(key=lambda pair: pair[0], reverse=True)
    readable: dict[int, list[MachNode]] = {}
    for node in fixed:
        while upcoming and upcoming[-1][0] < node.order:
            load = upcoming.pop()[1]
            readable.setdefault(load.slices, []).append(load)
        if readable:
            for bit in list(readable) if node.slices == EVERYTHING else [node.slices]:
                code += _inputs_first(readable.pop(bit, []), waiting)
        if node.ends_block:
            code += _inputs_first(floating, waiting)
        elif not waiting.isdisjoint(node.inputs):
            code += _inputs_first(node.inputs, waiting)
        code.append(node)
    return code + _inputs_first(floating, waiting)

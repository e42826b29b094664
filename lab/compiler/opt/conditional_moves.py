"""Replaces a branch that only chooses between cheap values, and is hard to predict, by conditional moves.

    if (x < y) z = a + 1; else z = b;      →      z = cmove(x < y, a + 1, b);

Both values are then always computed. What could fault is pinned on its side of the branch, which then stays.
"""

from lab.compiler.flags import Flags
from lab.compiler.ir.choices import CMove
from lab.compiler.ir.control import If, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node
from lab.compiler.ir.values import Address, Constant, Phi

_PREDICTABLE = 0.18
"""A branch that goes one way less often than this costs less than computing both."""


def use_conditional_moves(graph: IdealGraph, flags: Flags) -> bool:
    """Return whether anything changed."""
    changed = False
    for region in graph.all(Region):
        branch = region.empty_diamond()
        if branch and _is_better_without(branch, region, flags.ConditionalMoveLimit):
            graph.position = branch.position
            otherwise, chosen = (2, 1) if region.inputs[0].is_taken else (1, 2)
            for phi in region.phis():
                move = CMove(branch.inputs[1], phi.inputs[otherwise], phi.inputs[chosen])
                graph.replace(phi, graph.add(move))
            changed = True
    return changed


def _is_better_without(branch: If, region: Region, limit: int) -> bool:
    phis = region.phis()
    if any(len(side.uses) > 1 for side in region.inputs) or any(phi.kind in "FD" for phi in phis):
        return False
    return _PREDICTABLE <= branch.probability <= 1 - _PREDICTABLE and 0 < _cost(phis, limit) <= limit


def _cost(phis: list[Phi], limit: int) -> int:
    """One for each move, and for each operation that only they need. Counting stops above the limit."""
    needed: list[Node] = [*phis]
    for node in needed:
        if len(needed) > limit:
            break
        for source in node.inputs:
            if _is_operation(source) and source not in needed and all(use in needed for use in source.uses):
                if source.is_pinned or source.kind in "FD":  # A load, a division or a float takes long.
                    return limit + 1
                needed.append(source)
    return len(needed)


def _is_operation(node: Node | None) -> bool:
    return node is not None and node.is_numbered and type(node) not in (Constant, Address, Phi)

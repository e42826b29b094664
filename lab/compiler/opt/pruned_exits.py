"""Gives a loop whose exit was pruned a branch again, so that its layout can be rotated.

    loop { guard(i < n);  … }      →      loop { if (i >= n) trap;  … }

A loop that is entered by OSR has often never ended, so its test is a guard, which ends no block.
"""

from lab.compiler.ir.control import Guard, If, Proj, Region, Trap
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Control

_TRAP_PROBABILITY = 1e-6


def branch_to_pruned_exits(graph: IdealGraph) -> None:
    for header in graph.all(Region):
        if header.is_loop and (guard := _pruned_test(header)):
            control, state, condition = guard.inputs[:3]
            graph.position = guard.position
            chance = 1 - _TRAP_PROBABILITY if guard.expected else _TRAP_PROBABILITY
            branch = graph.insert(If(control, condition, chance))
            leaving = graph.insert(Proj(branch, not guard.expected))
            graph.insert(Trap(leaving, state, guard.reason, *guard.object_states()))
            graph.replace(guard, graph.insert(Proj(branch, guard.expected)))


def _pruned_test(node: Control) -> Guard | None:
    """The first in this block."""
    while (following := node.successors()) and not isinstance(node := following[0], Region | Proj):
        if type(node) is Guard and node.reason == "unstable_if":
            return node
    return None

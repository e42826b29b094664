"""Decides a test that an earlier one has answered, and removes it.

if (p != null) { …; if (p != null) f(p.x); }      →      if (p != null) { …; f(p.x); }
"""

from collections.abc import Hashable

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.control import Guard, If, Proj
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.values import uncast


def remove_dominated_tests(graph: IdealGraph, flow: ControlFlow) -> bool:
    """Return whether anything changed."""
    if len(graph.all(If, Guard)) < 2:
        return False
    facts: dict[Hashable, list[tuple[Control, bool]]] = {}
    decided: list[tuple[If | Guard, Control, bool]] = []

    for block in flow.dominator_preorder():
        for node in block.nodes:
            if type(node) is Proj and type(node.inputs[0]) is If:
                condition, holds = node.inputs[0].inputs[1], node.is_taken
            elif type(node) is Guard:
                condition, holds = node.inputs[2], node.expected
            elif type(node) is If:
                condition, holds = node.inputs[1], None
            else:
                continue
            known = facts.setdefault(_question(condition), [])
            while known and not flow.dominates(known[-1][0].block, block):
                known.pop()
            if known and isinstance(node, If | Guard):
                decided.append((node, *known[-1]))
            elif not known and holds is not None:
                known.append((node, holds))

    for test, proof, holds in decided:
        # What depended on the test now depends on its proof, and may rise that far.
        for way_on in _ways_on(test, holds):
            for use in [use for use in way_on.uses if use.is_pinned and use.inputs[0] is way_on]:
                graph.set_input(use, 0, proof)
        test.always(graph, holds)
    return bool(decided)


def _question(condition: Node) -> Hashable:
    return type(condition), condition.attributes(), *map(uncast, condition.inputs)


def _ways_on(test: If | Guard, holds: bool) -> list[Control]:
    if isinstance(test, Guard):
        return [test] if holds == test.expected else []
    return [side for side in test.sides() if side.is_taken == holds]

"""Iterative global value numbering: retype, rewrite and merge nodes until none changes.

a = x * 4;  b = (x << 1) << 1;  if (a == b) f();      →      f();
"""

from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node
from lab.compiler.ir.values import Phi
from lab.compiler.opt.verifier import Verifier


def run_igvn(graph: IdealGraph, verifier: Verifier) -> None:
    verifier.begin(graph)
    while graph.worklist or graph.may_hold_garbage:
        if graph.may_hold_garbage:
            graph.sweep()
        # In waves, oldest first, so that a node's inputs tend to settle before it does.
        for node in list(graph.worklist):
            if node in graph.worklist:
                del graph.worklist[node]
                _transform(graph, node)
                if verifier.is_on:
                    verifier.step(node)
    if verifier.is_on:
        verifier.finish()


def _transform(graph: IdealGraph, node: Node) -> None:
    if not node.uses and not node.is_control:
        graph.may_hold_garbage |= any(type(source) is Phi for source in node.inputs)  # A cycle may be left.
        graph.remove(node)
        return
    if node.is_inert:
        return
    if (known := node.value()) != node.type:
        node.type = known
        graph.worklist.update(dict.fromkeys(node.uses))
    graph.position = node.position
    better = graph.simplify(node)
    if better is not None and better is not node:
        graph.replace(node, better)

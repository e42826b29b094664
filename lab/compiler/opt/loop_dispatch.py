"""`IrreducibleLoops=dispatch`: gives a loop one entry, a new header that goes on by a selector variable.

    if (c) goto B;                   s = c ? 1 : 0;
    A: a();                  →       for (;;) if (s == 0) { a();  s = 1; }
    B: b();  goto A;                          else        { b();  s = 0; }

Whatever dominates one entry from outside dominates them all, so only the entries' own phis have to move.
"""

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import If, Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Control
from lab.compiler.ir.values import Phi


def dispatch_loops(graph: IdealGraph) -> None:
    while True:
        flow = ControlFlow(graph)
        loop = next((loop for loop in flow.loops.loops if loop.irreducible), None)
        if loop is None:
            return
        heads = [flow.blocks[index].nodes[0] for index in loop.entries]
        _share_a_header(graph, [head for head in heads if isinstance(head, Region)])


def _share_a_header(graph: IdealGraph, entries: list[Region]) -> None:
    graph.position = entries[0].position
    edges = [(entry, index) for entry in entries for index in range(len(entry.inputs))]
    header = graph.insert(Region(*(entry.inputs[index] for entry, index in edges), is_loop=True))
    selector = graph.insert(
        Phi("I", header, *(graph.constant("I", entries.index(entry)) for entry, _ in edges))
    )
    for entry in entries:
        for phi in entry.phis():
            unused = graph.constant(phi.kind, 0)
            values = [phi.inputs[index + 1] if target is entry else unused for target, index in edges]
            graph.replace(phi, graph.insert(Phi(phi.kind, header, *values)))
    control: Control = header
    for number, entry in enumerate(entries[:-1]):
        is_chosen = graph.add(Compare("eq", selector, graph.constant("I", number)))
        test = graph.insert(If(control, is_chosen, 1 / (len(entries) - number)))
        graph.replace(entry, graph.insert(Proj(test, True)))
        control = graph.insert(Proj(test, False))
    graph.replace(entries[-1], control)

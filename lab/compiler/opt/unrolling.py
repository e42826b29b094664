"""Unrolling: a new loop makes several trips for each test, and the old one makes those that are left.

    for (i = 0; i < n; i++) s += a[i];      →      for (i = 0; i < n - 1; i += 2) s = s + a[i] + a[i + 1];
                                                   for (; i < n; i++) s += a[i];

It takes counted loops with no branch but the counter's test, and no call, allocation or lock. The new loop's
only exit leads into the old one, so nothing after them changes.
"""

from copy import copy

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import Guard, If, Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import Store
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.types import INT
from lab.compiler.ir.values import Phi
from lab.compiler.opt.loop_nest import Counter, Loop, LoopNest

_FACTORS = (8, 4, 2)
_TRIPS_IF_NEVER_LEFT = 1000


def unroll_loops(nest: LoopNest, size_limit: int, node_limit: int) -> bool:
    """`size_limit` is for the operations in each new loop. Return whether there is one."""
    changed = False
    for loop in nest.loops:
        if not (counter := loop.counter) or not (body := _body(loop, counter)):
            continue
        size = sum(node.kind != "V" or node.is_control for node in body)
        trips, room = _expected_trips(counter), node_limit // 2 - len(nest.graph.nodes)
        most = min(size_limit / size, trips / 2, room / len(body))
        if factor := next((factor for factor in _FACTORS if factor <= most), 0):
            changed |= _unroll(loop, counter, body, factor)
    return changed


def _body(loop: Loop, counter: Counter) -> list[Node]:
    """What each trip computes anew, with inputs before their users. Nothing for another shape of loop."""
    header, chain = loop.header, list[Node]()
    if len(header.inputs) != 2 or not loop.is_invariant(*counter.last.terms):
        return []
    control = header.inputs[1]
    while control is not header:
        if type(control) not in (Guard, Store) and control is not counter.passed:
            return []
        chain.append(control)
        control = _before(control)

    phis = header.phis()
    body, seen = [], {header, *phis}
    pending = [(root, False) for root in [*(phi.inputs[2] for phi in phis), *chain]]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            body.append(node)
        elif node and node not in seen and not loop.is_invariant(node):
            seen.add(node)
            pending.append((node, True))
            pending += [(source, False) for source in node.inputs if node is not counter.passed]
    return body


def _before(control: Node) -> Node:
    above: Node = control.inputs[0]
    return above.inputs[0] if type(control) is Proj else above


def _expected_trips(counter: Counter) -> float:
    span = (counter.last - counter.first) * (1 if counter.stride > 0 else -1)
    most = span.high // abs(counter.stride) + 1
    if not span.terms:
        return most
    if isinstance(counter.passed, Guard):
        return min(most, _TRIPS_IF_NEVER_LEFT)
    chance: float = counter.passed.inputs[0].probability
    staying = chance if counter.passed.is_taken else 1 - chance
    return min(most, staying / (1 - staying))


def _unroll(loop: Loop, counter: Counter, body: list[Node], factor: int) -> bool:
    graph, old, rises = loop.graph, loop.header, counter.stride > 0
    # The first value from which fewer than `factor` trips would pass the test.
    limit = counter.last - (factor - 1) * counter.stride + (1 if rises else -1)
    margins = [limit - INT.low if rises else (limit - INT.high) * -1]
    if not loop.can_ensure(margins, "loop_limit_check"):
        return False
    loop.ensure(margins, "loop_limit_check")

    graph.position = old.position
    header = graph.insert(Region(old.inputs[0], is_loop=True))
    header.stride, header.unrolled = counter.stride * factor, factor
    phis: dict[Node, Node] = {phi: graph.insert(Phi(phi.kind, header, phi.inputs[1])) for phi in old.phis()}
    phis[counter.phi].type = counter.phi.type
    operands = phis[counter.phi], limit.build(graph, "I")
    has_room = graph.add(Compare("lt", *(operands if rises else operands[::-1])))
    left_over = (factor - 1) / 2  # On average. The two loops share the trips that the old one made alone.
    test = graph.insert(If(header, has_room, _staying((_expected_trips(counter) - left_over) / factor)))

    copies = phis | {old: graph.insert(Proj(test, True))}
    for _ in range(factor):
        for node in body:
            is_test = node is counter.passed
            copies[node] = copies[_before(node)] if is_test else _copied(graph, node, copies)
        carried = {phi: copies.get(phi.inputs[2], phi.inputs[2]) for phi in phis}
        copies = carried | {old: copies[old.inputs[1]]}
    graph.append_input(header, copies[old])
    for phi, new in phis.items():
        graph.append_input(new, copies[phi])
        graph.set_input(phi, 1, new)
    graph.position = old.position
    graph.set_input(old, 0, graph.insert(Proj(test, False)))
    if isinstance(counter.passed, Proj):
        staying = _staying(left_over)
        counter.passed.inputs[0].probability = staying if counter.passed.is_taken else 1 - staying
    return True


def _staying(trips: float) -> float:
    return trips / (trips + 1)


def _copied(graph: IdealGraph, node: Node, copies: dict[Node, Node]) -> Node:
    twin = copy(node)
    twin.inputs, twin.uses, twin.key = [copies.get(source, source) for source in node.inputs], {}, None
    graph.position = node.position
    return graph.insert(twin) if isinstance(twin, Control) else graph.add(twin)

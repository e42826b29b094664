"""Splits memory by field: each load skips the writes that cannot affect it, and may find its value.

p.x = a;  q.y = b;  return p.x + q.z + q.z;      →      p.x = a;  q.y = b;  t = q.z;  return a + t + t;
"""

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.integers import narrow
from lab.compiler.ir.memory import Load, Store, allocation_of
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.values import Cast, Parameter, uncast
from lab.compiler.ir.writes import Writes

_MAX_STORES_SKIPPED = 16


def eliminate_loads(graph: IdealGraph, flow: ControlFlow) -> bool:
    """Return whether anything changed."""
    loads = graph.all(Load)
    if not loads:
        return False
    writes, changed = Writes(flow), False
    for load in loads:
        graph.position = load.position
        memory = load.inputs[1]
        change = writes.last_change(writes.bit(load.location), memory.block, memory.order)
        if value := _known_value(graph, flow, writes, load, change):
            graph.replace(load, value)
            changed = True
        elif change is not memory:
            graph.set_input(load, 1, change)
            changed = True
    return changed


def _known_value(
    graph: IdealGraph, flow: ControlFlow, writes: Writes, load: Load, change: Control
) -> Node | None:
    base, index = uncast(load.inputs[2]), load.inputs[3]
    allocation = allocation_of(base)
    for _ in range(_MAX_STORES_SKIPPED):
        if allocation and flow.precedes(change, allocation):
            return graph.constant(load.kind, 0)
        if type(change) is not Store:
            return None
        _, value, stored_base, stored_index = change.inputs
        stored_base = uncast(stored_base)
        if stored_base is base and stored_index is index:
            return _read_back(graph, load, change, value)
        if not (_are_different_objects(base, stored_base) or _are_different_indices(index, stored_index)):
            return None
        change = writes.last_change(writes.bit(load.location), change.block, change.order - 1)
    return None


def _read_back(graph: IdealGraph, load: Load, store: Store, value: Node) -> Node:
    if load.kind != "A" or load.inputs[3] is None:
        return narrow(graph, value, load.location.letter)
    # Arrays are covariant, so it may be only the store's check that proves the value's class.
    return graph.add(Cast(store, value, load.type, is_kept=not load.inputs[2].type.exact))


def _are_different_objects(a: Node, b: Node) -> bool:
    """A new object is no other new object, and no parameter."""
    are_new = [bool(allocation_of(a)), bool(allocation_of(b))]
    return a is not b and any(are_new) and (all(are_new) or Parameter in (type(a), type(b)))


def _are_different_indices(a: Node | None, b: Node | None) -> bool:
    return a is not None and b is not None and (a.type.high < b.type.low or b.type.high < a.type.low)

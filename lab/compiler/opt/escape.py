"""Escape analysis: an object that only this compilation can see becomes its fields, and loses its locks.

    p = new Point();  p.x = a;  synchronized (p) { f(); }  return p.x;      →      f();  return a;

Traps keep a description from which the object is made after all. An object may be stored in another that does
not escape. If it would meet another value at a merge, it waits for a later round or stays allocated.
"""

from collections.abc import Iterator

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import Allocate, Load, Monitor, Store
from lab.compiler.ir.node import Node
from lab.compiler.ir.state import Deoptimizing, FrameState, HeldLocks, ObjectState, VirtualObject
from lab.compiler.ir.values import result_of
from lab.compiler.opt.field_values import FieldValues, place_of

MAX_ARRAY_LENGTH = 64

_Objects = dict[Node, Allocate]
"""By the node that stands for the new object."""
_Contents = dict[Deoptimizing, dict[Node, list[Node]]]


def replace_scalars(graph: IdealGraph) -> bool:
    """Run one round, and return whether an allocation went."""
    allocations = [*filter(_is_small, graph.all(Allocate))]
    if not allocations:
        return False
    unused = [allocation for allocation in allocations if not result_of(allocation)]
    for allocation in unused:
        graph.bypass(allocation)
    objects = _confined({result: node for node in allocations if (result := result_of(node))})
    if not objects:
        return bool(unused)

    fields = FieldValues(graph, ControlFlow(graph), objects)
    graph.may_hold_garbage = True
    while True:
        loads = [use for new in objects for use in new.uses if type(use) is Load]
        loaded = {load: fields.loaded_by(load) for load in loads}
        contents = _contents_at_traps(objects, fields)
        # An object that is loaded back, or merged by a phi made just now, has uses that were not looked at.
        found_again = set(loaded.values())
        remaining = _confined({new: node for new, node in objects.items() if new not in found_again})
        if len(remaining) == len(objects):
            break
        objects = remaining
    _replace(graph, objects, fields, loaded, contents)
    return bool(objects or unused)


def _is_small(allocation: Allocate) -> bool:
    length = allocation.length.type.constant if allocation.length else 0
    return length is not None and 0 <= length <= MAX_ARRAY_LENGTH


def _confined(candidates: _Objects) -> _Objects:
    """The largest subset whose objects are stored only in each other."""
    confined = dict(candidates)
    pending = list(candidates)
    while pending:
        new = pending.pop()
        if new in confined and not all(_is_harmless(use, confined) for use in new.uses):
            del confined[new]
            pending += [use.inputs[1] for use in new.uses if type(use) is Store]
    return confined


def _is_harmless(use: Node, confined: _Objects) -> bool:
    if isinstance(use, Load | Store):
        allocation = confined.get(use.inputs[2])
        return allocation is not None and place_of(use, allocation) is not None
    return isinstance(use, FrameState | HeldLocks | ObjectState | Monitor)


def _traps_that_see(new: Node) -> Iterator[Deoptimizing]:
    pending, seen = [new], set()
    for node in pending:
        for use in node.uses:
            if use not in seen and isinstance(use, FrameState | ObjectState):
                pending.append(use)
            elif use not in seen and isinstance(use, Deoptimizing):
                yield use
            seen.add(use)


def _contents_at_traps(objects: _Objects, fields: FieldValues) -> _Contents:
    contents: _Contents = {}
    pending = [(trap, new) for new in objects for trap in _traps_that_see(new)]
    for trap, new in pending:
        described = contents.setdefault(trap, {})
        if new not in described:
            described[new] = [fields.after(trap, new, place) for place in fields.places[new]]
            pending += [(trap, value) for value in described[new] if value in objects]
    return contents


def _replace(
    graph: IdealGraph, objects: _Objects, fields: FieldValues, loaded: dict[Load, Node], contents: _Contents
) -> None:
    virtuals = {
        new: graph.insert(VirtualObject(node.klass, node.length.type.constant if node.length else None))
        for new, node in objects.items()
    }
    for trap, described in contents.items():
        for new, values in described.items():
            graph.append_input(trap, graph.add(ObjectState(virtuals[new], fields.places[new], values)))
    # A load's value may be another of these loads, so it is held by an edge while they are replaced.
    holder = graph.insert(Node("V", *loaded.values()))
    for index, load in enumerate(loaded):
        graph.replace(load, holder.inputs[index])
    graph.remove(holder)
    for new, allocation in objects.items():
        for use in [use for use in new.uses if isinstance(use, Store | Monitor)]:
            graph.bypass(use)
        graph.replace(new, virtuals[new])
        graph.bypass(allocation)

"""What a field of an object that does not escape holds at a given place. Phis are made where paths differ."""

from bisect import bisect_right

from lab.compiler.classfile.descriptors import KIND_OF
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.integers import narrow
from lab.compiler.ir.memory import Allocate, Load, Store
from lab.compiler.ir.node import Block, Control, Node
from lab.compiler.ir.values import Phi
from lab.compiler.model.layout import SIZE_OF

Place = tuple[int, str]
"""An offset in the object, and the first letter of the descriptor."""
_Field = tuple[Node, Place]


def place_of(access: Load | Store, allocation: Allocate) -> Place | None:
    """None for an element that is not known, or not in the array."""
    _, letter, offset = access.location
    index, length = access.inputs[3], allocation.length
    if index is None:
        return offset, letter
    if length is None or index.type.constant is None or not 0 <= index.type.constant < length.type.constant:
        return None
    return offset + index.type.constant * SIZE_OF[letter], letter


class FieldValues:
    def __init__(self, graph: IdealGraph, flow: ControlFlow, objects: dict[Node, Allocate]) -> None:
        self._graph, self._flow, self._objects = graph, flow, objects
        self._stores: dict[_Field, dict[Block, list[Store]]] = {}
        self._bits: dict[_Field, int] = {}
        self._at_start: dict[tuple[_Field, Block], Node] = {}
        self._unfinished: list[tuple[Phi, _Field]] = []
        stored = [0] * len(flow.blocks)
        places: dict[Node, list[Place]] = {new: [] for new in objects}
        for block in flow.blocks:
            for store in block.nodes:
                if type(store) is Store and (new := store.inputs[2]) in objects:
                    field = self._field_of(store)
                    if field not in self._bits:
                        self._bits[field] = 1 << len(self._bits)
                        places[new].append(field[1])
                    self._stores.setdefault(field, {}).setdefault(block, []).append(store)
                    stored[block.index] |= self._bits[field]
        self.places = {new: tuple(sorted(written)) for new, written in places.items()}
        """The places of each object that are ever written."""
        self._stored_before = flow.on_the_way(stored)

    def loaded_by(self, load: Load) -> Node:
        return self.after(load.inputs[1], *self._field_of(load))

    def after(self, control: Control, new: Node, place: Place) -> Node:
        value = self._search((new, place), control)
        while self._unfinished:
            phi, field = self._unfinished.pop()
            for predecessor in phi.inputs[0].inputs:
                self._graph.append_input(phi, self._search(field, predecessor))
        return value

    def _field_of(self, access: Load | Store) -> _Field:
        new = access.inputs[2]
        place = place_of(access, self._objects[new])
        assert place
        return new, place

    def _search(self, field: _Field, control: Control) -> Node:
        new, (_, letter) = field
        allocation = self._objects[new]
        if field not in self._stores or self._flow.precedes(control, allocation):
            return self._graph.constant(KIND_OF[letter], 0)
        block, order, passed = control.block, control.order, []
        while True:
            stores = self._stores[field].get(block, [])
            if count := bisect_right(stores, order, key=lambda store: store.order):
                value = narrow(self._graph, stores[count - 1].inputs[1], letter)
            elif block is allocation.block:
                value = self._graph.constant(KIND_OF[letter], 0)
            elif (field, block) in self._at_start:
                value = self._at_start[field, block]
            elif self._stored_before[block.index] & self._bits[field]:
                value = self._graph.insert(Phi(KIND_OF[letter], block.nodes[0]))
                self._unfinished.append((value, field))
                passed.append(block)
            else:
                passed.append(block)
                assert block.dominator
                block = block.dominator
                order = len(block.nodes)
                continue
            self._at_start.update(((field, block), value) for block in passed)
            return value

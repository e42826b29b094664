"""The parser's picture of one path through a method, and how paths meet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from lab.compiler.errors import Bailout
from lab.compiler.ir.control import Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.types import meet
from lab.compiler.ir.values import Cast, Phi, uncast

Slots = list[Node | None]
"""A long or a double is followed by None."""
Variables = dict[int, Node]
"""By local, in no order. Dead ones are soon dropped, so a path costs no more in a method that has many."""


@dataclass
class Path:
    control: Control
    memory: Control
    """The last node that wrote memory, or merged different versions of it."""
    variables: Variables
    stack: Slots
    locks: list[Node]

    def fork(self, control: Control) -> Path:
        return Path(control, self.memory, self.variables.copy(), self.stack.copy(), self.locks.copy())

    def keep_live(self, live: int) -> None:
        self.variables = {local: value for local, value in self.variables.items() if live >> local & 1}

    def slots(self, locals_: list[int]) -> Slots:
        """These locals, then the stack, then the locks."""
        return [*map(self.variables.get, locals_), *self.stack, *self.locks]

    def set_slots(self, locals_: list[int], slots: Slots) -> None:
        locks_start = len(locals_) + len(self.stack)
        self.variables = {local: value for local, value in zip(locals_, slots, strict=False) if value}
        self.stack = slots[len(locals_) : locks_start]
        self.locks = [lock for lock in slots[locks_start:] if lock]

    def narrow(self, reference: Node, cast: Node) -> None:
        """Let later bytecodes know what a test has proved."""
        self.variables = {n: cast if value is reference else value for n, value in self.variables.items()}
        self.stack = [cast if value is reference else value for value in self.stack]


def merge(graph: IdealGraph, paths: list[Path]) -> Path:
    """Only the locals that the first path has are kept."""
    first = paths[0]
    if len(paths) == 1:
        return first
    for other in paths[1:]:
        _check_same_shape(len(first.stack), len(first.locks), other)
    region = graph.insert(Region(*(path.control for path in paths)))
    locals_ = sorted(first.variables)
    columns = zip(*(path.slots(locals_) for path in paths), strict=True)
    first.set_slots(locals_, [_merged(graph, region, values) for values in columns])
    first.control = region
    if any(path.memory is not first.memory for path in paths):
        first.memory = region
    return first


def _merged(graph: IdealGraph, region: Region, values: Sequence[Node | None]) -> Node | None:
    first = values[0]
    if first is None or all(value is first for value in values):
        return first
    present = [value for value in values if value and value.kind == first.kind]
    if len(present) < len(values):
        return None
    if first.kind == "A" and all(uncast(value) is uncast(first) for value in present):
        while type(first) is Cast and not all(first in _casts_under(value) for value in present):
            first = first.object
        if not _needs_its_tests(first, present):
            return first
    return graph.add(Phi(first.kind, region, *present))


def _needs_its_tests(shared: Node, values: list[Node]) -> bool:
    """Where each path tested for a subclass, only a phi keeps the common class's loads below the tests."""
    if all(value.type.klass and value.type.klass.element for value in values):
        # Two kinds of array have no common class here, though their elements may have one.
        return all(_has_class_test(value, shared) for value in values)
    common = reduce(meet, (value.type for value in values)).klass
    return common is not None and not shared.type.is_instance_of(common)


def _has_class_test(value: Node, since: Node) -> bool:
    chain = _casts_under(value)
    return any(type(cast) is Cast and cast.tested.klass for cast in chain[: chain.index(since)])


def _casts_under(value: Node) -> list[Node]:
    chain = [value]
    while type(value) is Cast:
        chain.append(value := value.object)
    return chain


def _check_same_shape(stack_size: int, lock_count: int, path: Path) -> None:
    if len(path.locks) != lock_count:
        raise Bailout("unbalanced monitors: paths meet with different locks")
    if len(path.stack) != stack_size:
        raise Bailout("the bytecode does not verify: paths meet with different stacks")


class OpenMerge:
    """A region that is parsed past before all its predecessors are. Its phis rest until parsing ends."""

    def __init__(self, graph: IdealGraph, path: Path, changed_locals: set[int] | None) -> None:
        self._graph = graph
        self._shape = len(path.stack), len(path.locks)
        self._region = graph.insert(Region(path.control, is_loop=True))
        self._phis: dict[int, Phi] = {}
        self._locals = locals_ = sorted(path.variables)
        slots = path.slots(locals_)
        for index, value in enumerate(slots):
            may_change = changed_locals is None or index >= len(locals_) or locals_[index] in changed_locals
            if value and may_change:
                slots[index] = self._phis[index] = graph.insert(Phi(value.kind, self._region, value))
        path.set_slots(locals_, slots)
        path.control = path.memory = self._region

    def join(self, path: Path) -> None:
        _check_same_shape(*self._shape, path)
        self._graph.append_input(self._region, path.control)
        slots = path.slots(self._locals)
        for index, phi in self._phis.items():
            value = slots[index]
            if value is None or value.kind != phi.kind:
                raise Bailout("the bytecode does not verify: a local changes its kind in a loop")
            self._graph.append_input(phi, value)

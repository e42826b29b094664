"""Values that are not computed from others: constants, parameters, results, phis and casts."""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce
from typing import Any

from lab.compiler.ir.node import SUFFIX, Control, Graph, Node
from lab.compiler.ir.types import RefType, Type, join, meet
from lab.compiler.model.abi import Symbol


class Constant(Node):
    def __init__(self, singleton: Type) -> None:
        super().__init__(singleton.kind)
        self.type = singleton

    @property
    def name(self) -> str:
        return "Con" + SUFFIX[self.kind]

    def attributes(self) -> Hashable:
        singleton: Type = self.type
        return singleton


class Address(Node):
    """A constant that is known only when the code is installed: a string, a class, a block of statics."""

    def __init__(self, symbol: Symbol, known: Type) -> None:
        super().__init__(known.kind)
        self.symbol = symbol
        self.type = known

    def attributes(self) -> Hashable:
        return self.symbol

    def details(self) -> str:
        return str(self.symbol)


class Result(Node):
    """What a control node makes: a call's result, a caught exception, a new object, a parameter."""

    is_pinned = True
    is_numbered = False

    def __init__(self, maker: Control, known: Type) -> None:
        super().__init__(known.kind, maker)
        self.type = known


def result_of(maker: Control) -> Result | None:
    for use in maker.uses:
        if type(use) is Result:
            return use
    return None


class Parameter(Result):
    def __init__(self, start: Control, index: int, known: Type) -> None:
        super().__init__(start, known)
        self.index = index

    def details(self) -> str:
        return f"#{self.index}"


class Phi(Node):
    """Inputs: the region, then a value for each of the region's inputs."""

    is_pinned = True
    may_close_cycle = True

    def value(self) -> Any:
        # With no type flowing round a loop, types depend on each other acyclically and always settle.
        if self.inputs[0].is_loop:
            return self.type
        return reduce(meet, (source.type for source in self.inputs[1:]))

    def identity(self) -> Node | None:
        only: Node | None = None
        for source in self.inputs[1:]:
            if (
                source is not only
                and source is not self
                and not (type(source) is Cast and source.object is self)
            ):
                if only is not None:
                    return None
                only = source
        return only

    def ideal(self, graph: Graph) -> Node | None:
        """`c ? 1 : 0` is `c`, so a test of an inlined boolean method needs one branch."""
        branch = self.inputs[0].empty_diamond() if self.kind == "I" else None
        if branch is None:
            return None
        taken_first = self.inputs[0].inputs[0].is_taken
        values = [source.type.constant for source in self.inputs[1:]]
        if values not in ([0, 1], [1, 0]):
            return None
        answer: Node = branch.truth_value(graph, negated=bool(values[0]) != taken_first)
        return answer


class Cast(Node):
    """A reference with what a test has proved about it. It is pinned below the test, and so are its users."""

    is_pinned = True

    def __init__(self, control: Control, reference: Node, tested: RefType, is_kept: bool = False) -> None:
        super().__init__("A", control, reference)
        self.tested = tested
        self.is_kept = is_kept
        """Whether the test may have proved more than `tested` says."""

    @property
    def object(self) -> Node:
        reference: Node = self.inputs[1]
        return reference

    def attributes(self) -> Hashable:
        return self.tested, self.is_kept

    def value(self) -> Type:
        return join(self.object.type, self.tested)

    def identity(self) -> Node | None:
        return self.object if self.object.type == self.type and not self.is_kept else None


def uncast(node: Node) -> Node:
    while type(node) is Cast:
        node = node.inputs[1]
    return node

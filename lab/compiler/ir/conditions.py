"""Tests, whose value is 0 or 1. A branch on one becomes a compare and a jump."""

from __future__ import annotations

from collections.abc import Hashable

from lab.compiler.ir.integers import And, in_wrong_order
from lab.compiler.ir.node import SUFFIX, Graph, Node
from lab.compiler.ir.types import BOOLEAN, NULL, IntType, Nullness, RefType, integers, truth
from lab.compiler.ir.values import Constant
from lab.compiler.model.classes import Klass


class Condition(Node):
    def __init__(self, *inputs: Node) -> None:
        super().__init__("I", *inputs)


class Compare(Condition):
    """`relation` is eq, lt or ult. The u means unsigned for integers, and "or unordered" for floats."""

    def __init__(self, relation: str, left: Node, right: Node) -> None:
        super().__init__(left, right)
        self.relation = relation

    @property
    def name(self) -> str:
        return "Cmp" + SUFFIX[self.inputs[0].kind]

    def attributes(self) -> Hashable:
        return self.relation

    def details(self) -> str:
        return self.relation

    def value(self) -> IntType:
        left, right = self.inputs
        if left.kind in "FD":
            return BOOLEAN
        if left is right:
            return truth(self.relation == "eq")
        if left.kind == "A":
            return truth(_same_object(left.type, right.type))
        a, b = left.type, right.type
        if self.relation == "eq":
            return truth(
                False if a.high < b.low or b.high < a.low else True if a.constant == b.low == b.high else None
            )
        if self.relation == "ult" and (a.low < 0 or b.low < 0):
            return truth(False if a.high < 0 <= b.low else None)
        return truth(True if a.high < b.low else False if a.low >= b.high else None)

    def ideal(self, graph: Graph) -> Node | None:
        left, right = self.inputs
        if self.relation == "eq" and in_wrong_order(left, right):
            return graph.add(Compare("eq", right, left))
        if self.relation != "ult" and type(left) is Compare3 and right.type.constant == 0:
            a, b = left.inputs
            return graph.add(
                Compare("ult" if self.relation == "lt" and left.unordered < 0 else self.relation, a, b)
            )
        if self.relation == "lt" and type(right) is Compare3 and left.type.constant == 0:
            a, b = right.inputs
            return graph.add(Compare("ult" if right.unordered > 0 else "lt", b, a))
        return None

    def masked_operands(self) -> list[Node] | None:
        """`[x, y]`, where this is `(x & y) == 0`."""
        left, right = self.inputs
        return (
            left.inputs if self.relation == "eq" and type(left) is And and right.type.constant == 0 else None
        )


def _same_object(a: RefType, b: RefType) -> bool | None:
    if a == b == NULL:
        return True
    return False if {a.nullness, b.nullness} == {Nullness.ALWAYS, Nullness.NEVER} else None


class Compare3(Node):
    """-1, 0 or 1, as lcmp and fcmp give. `unordered` is the result for NaN, and 0 for longs."""

    def __init__(self, left: Node, right: Node, unordered: int) -> None:
        super().__init__("I", left, right)
        self.unordered = unordered

    @property
    def name(self) -> str:
        return f"Cmp{SUFFIX[self.inputs[0].kind]}3"

    def attributes(self) -> Hashable:
        return self.unordered

    def value(self) -> IntType:
        a, b = (source.type.constant for source in self.inputs)
        if a is None or b is None:
            return integers("I", -1, 1)
        result = -1 if a < b else 1 if a > b else 0 if a == b else self.unordered
        return integers("I", result, result)


class InstanceOf(Condition):
    """`exact` leaves subclasses out. A cast lets null pass, and `instanceof` does not."""

    def __init__(
        self, reference: Node, klass: Klass, *, exact: bool = False, null_passes: bool = False
    ) -> None:
        super().__init__(reference)
        self.klass = klass
        self.exact = exact or klass.is_leaf
        self.null_passes = null_passes

    def attributes(self) -> Hashable:
        return self.klass, self.exact, self.null_passes

    def details(self) -> str:
        return self.klass.name + " exact" * self.exact + " or null" * self.null_passes

    def value(self) -> IntType:
        known: RefType = self.inputs[0].type
        if known == NULL:
            return truth(self.null_passes)
        belongs = known.is_instance_of(self.klass, self.exact)
        return truth(belongs if known.nullness is Nullness.NEVER or belongs == self.null_passes else None)


class CanStore(Condition):
    """Whether an array of references, which is not null, may hold a value."""

    def value(self) -> IntType:
        array, stored = (source.type for source in self.inputs)
        element = array.klass.element if array.exact else None
        return truth(True if stored == NULL or (element and stored.is_instance_of(element)) else None)


def without_negation(condition: Node) -> tuple[Node, bool]:
    """`c == 0`, where c is a test itself, gives `(c, True)`."""
    negated = False
    while type(condition) is Compare and condition.relation == "eq":
        inner, zero = condition.inputs
        if not (isinstance(inner, Condition) and type(zero) is Constant and zero.type.constant == 0):
            break
        condition, negated = inner, not negated
    return condition, negated

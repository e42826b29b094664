"""Random expressions. Most cannot throw; some throw only in late rounds, and a few at any time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

from lab.checks import world
from lab.checks.edges.values import DISTANCES, EDGES
from lab.checks.java.expressions import (
    BITWISE,
    RELATIONS,
    SHIFTS,
    Choice,
    Compare,
    Constant,
    Expression,
    Logical,
    Negate,
    Not,
    binary,
    compare,
    lifted,
)
from lab.checks.java.objects import InstanceOf
from lab.checks.java.places import Element, Local, Place, Static
from lab.checks.java.types import DOUBLE, INT, INTEGERS, NARROW, NUMBERS, array_of
from lab.checks.world import LEAF, NODE, NODES

T = TypeVar("T")

ROUNDS = 48
"""How often each method is called."""
ROUND = Local(INT, "n")

_LATE_ROUNDS = range(28, ROUNDS - 4)
"""By then the method has been compiled, from a profile that has seen none of this."""


@dataclass
class Scope:
    result: str
    variables: list[Local]
    counters: list[Local] = field(default_factory=list)
    """Of the loops around, which are never assigned."""
    depth: int = 0

    def of_type(self, type: str) -> list[Local]:
        return [each for each in self.variables if each.type == type]

    def inner(self, *counters: Local) -> Scope:
        return replace(
            self, variables=[*self.variables], counters=[*self.counters, *counters], depth=self.depth + 1
        )


class Expressions:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.statics: dict[str, Static] = {}
        """Those that the program uses so far."""

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def weighted(self, options: Mapping[T, float]) -> T:
        return self.random.choices(list(options), list(options.values()))[0]

    def used(self, static: Static) -> Static:
        return self.statics.setdefault(static.name, static)

    def late_round(self) -> int:
        return self.random.choice(_LATE_ROUNDS)

    def late_one(self) -> Expression:
        """0, then 1 from some late round on, without a branch for the profile to see."""
        return ROUND / self.late_round()

    def expression(self, type: str, scope: Scope, depth: int = 2) -> Expression:
        if type == NODE:
            return self.node(scope)
        if depth <= 0:
            return self._leaf(type, scope)
        forms: dict[Callable[[str, Scope, int], Expression], float]
        forms = {self._arithmetic: 8, self._division: 3, self._conversion: 3, self._read: 5, self._other: 4}
        if type in INTEGERS:
            forms |= {self._shift: 3, self._bitwise: 3}
        return self.weighted(forms)(type, scope, depth - 1)

    def _leaf(self, type: str, scope: Scope) -> Expression:
        variables = scope.of_type(type) + [ROUND, *scope.counters] * (type == INT)
        if variables and self.chance(0.75):
            return self.pick(*variables)
        return Constant(type, self.random.randint(-100, 100)) if self.chance(0.4) else self.pick(*EDGES[type])

    def _operands(self, type: str, scope: Scope, depth: int) -> tuple[Expression, Expression]:
        left = self.expression(type, scope, depth)
        return left, left if self.chance(0.05) else self.expression(type, scope, depth - self.pick(0, 1))

    def _arithmetic(self, type: str, scope: Scope, depth: int) -> Expression:
        return binary(self.pick(*"+-*"), *self._operands(type, scope, depth))

    def _bitwise(self, type: str, scope: Scope, depth: int) -> Expression:
        return binary(self.pick(*BITWISE), *self._operands(type, scope, depth))

    def _shift(self, type: str, scope: Scope, depth: int) -> Expression:
        distance = self.pick(self.pick(*DISTANCES[type]), self._leaf(INT, scope))
        return binary(self.pick(*SHIFTS), self.expression(type, scope, depth), distance)

    def _division(self, type: str, scope: Scope, depth: int) -> Expression:
        left, right = self._operands(type, scope, depth)
        if type in INTEGERS:
            late_zero = (ROUND - self.late_round()).to(type)
            right = self.weighted({right | 1: 10, self.pick(*EDGES[type][1:]): 10, late_zero: 4, right: 1})
        return binary(self.pick(*"/%"), left, right)

    def _conversion(self, type: str, scope: Scope, depth: int) -> Expression:
        value = self.expression(self.pick(*NUMBERS), scope, depth)
        return value.to(self.pick(type, type, type, INT, *NARROW)).to(type)

    def _read(self, type: str, scope: Scope, depth: int) -> Expression:
        return self.place(self.pick(INT, INT, INT, *NARROW) if type == INT else type, scope).to(type)

    def _other(self, type: str, scope: Scope, depth: int) -> Expression:
        left, right = self._operands(type, scope, depth)
        options = [Negate(left), Choice(self.condition(scope, 0), left, right), world.opaque(left)]
        options += [world.math("abs", left), world.math(self.pick("min", "max"), left, right)]
        options += [self.place(type, scope).set(left, self.pick("", "+"))]
        if type == INT:
            node, mixer = self.node(scope), self.pick(lifted(0), ROUND & 1, ROUND % 3, self.late_one())
            options += [world.MIX(node, left), world.BUMP(node, left), InstanceOf(node, LEAF) + left]
            options += [world.MIX_ANY(Element(world.MIXERS, mixer), left), world.volatile(node) + left]
            options += [Choice(compare(ROUND, ">", self.late_round()), world.LATE_VALUE, left)]
        if type == DOUBLE:
            options.append(world.math("sqrt", left))
        return self.pick(*options)

    def place(self, type: str, scope: Scope) -> Place:
        form = self.pick("field", "field", "static", "element")
        if form == "field":
            return world.field(self.node(scope), type)
        if form == "static":
            return self.used(world.static(type))
        if (arrays := scope.of_type(array_of(type))) and self.chance(0.8):
            return Element(self.pick(*arrays), self.pick(lifted(0), lifted(1), lifted(1), ROUND & 1))
        last = world.ARRAY_LENGTH - 1
        index = self._leaf(INT, scope) & last
        late = binary(self.pick(*"+-"), index, self.late_one())
        return Element(
            self.used(world.static_array(type)),
            self.weighted({index: 8, lifted(self.pick(0, last)): 5, late: 1}),
        )

    def node(self, scope: Scope) -> Expression:
        """No `next` is null, but the last of World.nodes is."""
        local, late = self.pick(*scope.of_type(NODE)), self.late_one()
        usual: dict[Expression, float] = {local: 40, world.next_of(local): 10, world.ESCAPED: 3}
        usual |= {Element(NODES, ROUND % 3): 3, Element(NODES, late): 2}
        return self.weighted(
            usual | {Element(NODES, late + 2): 1, Element(NODES, late ^ 1).to(LEAF).to(NODE): 1}
        )

    def condition(self, scope: Scope, depth: int = 1) -> Expression:
        form = self.weighted({"compare": 8, "late": 3, "periodic": 3, "same": 1, "both": 2 * depth})
        if form == "compare":
            test = Compare(self.pick(*RELATIONS), *self._operands(self.pick(INT, *NUMBERS), scope, depth))
            return Not(test) if self.chance(0.3) else test
        if form == "late":
            return compare(ROUND, self.pick("==", ">"), self.late_round())
        if form == "periodic":
            return compare(self.pick(ROUND, *scope.counters) % self.pick(2, 3, 5), "==", 1)
        if form == "same":
            return compare(self.node(scope), self.pick("==", "!="), self.pick(self.node(scope), None))
        return Logical(self.pick("&&", "||"), self.condition(scope, 0), self.condition(scope, 0))

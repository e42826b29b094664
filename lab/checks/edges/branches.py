"""Tests that follow other tests, tests as values, tests that guard, and switches."""

from collections.abc import Iterator
from itertools import product
from random import Random

from lab.checks import world
from lab.checks.edges.arithmetic import DIVISIONS, three_way
from lab.checks.edges.values import EDGES, FEW, constants, limits
from lab.checks.java.expressions import (
    RELATIONS,
    Binary,
    Choice,
    Compare,
    Constant,
    Expression,
    Logical,
    Not,
    compare,
    lifted,
)
from lab.checks.java.objects import InstanceOf, Length, NewArray
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import Block, Case, Declare, If, Jump, Return, Switch, repeat
from lab.checks.java.types import INT, INTEGERS, LONG, NUMBERS, OBJECT, array_of, spelled
from lab.checks.kernels import Kernel, Parameter, combinations, sharing
from lab.checks.world import NODE


def conditions() -> Iterator[Kernel]:
    for type in NUMBERS:
        x, y = Local(type, "x"), Local(type, "y")
        inputs = combinations(Parameter(x, FEW[type]), Parameter(y, FEW[type]))
        yield from sharing(f"tests of {spelled(type)}s", inputs, [*_nested(x, y), *_as_values(x, y)])


def _nested(x: Local, y: Local) -> Iterator[Expression]:
    """The second test may be decided by the first, on one side or on neither."""
    random = Random(x.type)
    for first, second in product(RELATIONS, repeat=2):
        constant = random.choice([0, 1])
        for outer, inner in [
            (Compare(first, x, y), Compare(second, *random.sample([x, y], 2))),
            (compare(x, first, 1), compare(x, second, constant)),
        ]:
            yield Choice(outer, inner, Choice(inner, lifted(2), lifted(3)))


def _as_values(x: Local, y: Local) -> Iterator[Expression]:
    for relation in RELATIONS:
        test = Compare(relation, x, y)
        yield from (Not(test), compare(test, "==", 0), compare(test, "==", 1), compare(Not(test), "!=", 0))
        yield from (Choice(test, lifted(yes), lifted(no)) for yes, no in [(0, 1), (-1, 0), (0, 2), (1, 1)])
        yield from (Choice(test, Constant(x.type, yes), Constant(x.type, 1 - yes)) for yes in (0, 1))
        yield from (Choice(test, x, y), Choice(test, y, x), Choice(compare(x, relation, 0), x, y))
        for sign, bound in product(three_way(x, y), (-1, 0, 1)):
            yield from (compare(sign, relation, bound), Compare(relation, lifted(bound), sign))
    yield from (world.math(name, x, y) for name in ("min", "max"))


def guarded() -> Iterator[Kernel]:
    """A test guards an operation that is the same on every trip of a loop, and must not rise above it."""
    trip, n, sum = Local(INT, "trip"), Local(INT, "n"), Local(LONG, "sum")
    trips = Parameter(n, constants(INT, [3, 0]))
    o, a, i = Local(OBJECT, "o"), Local(array_of(LONG), "a"), Local(INT, "i")
    objects = Parameter(o, [world.new(world.LEAF), world.new(world.STRANGER), Constant(OBJECT, None)])
    array, indices = Parameter(a, [NewArray(a.type, 2)]), Parameter(i, constants(INT, [1, -1, 2**30]))
    following = world.field(world.next_of(o.to(NODE)), INT)
    in_range = Logical("&&", compare(i, ">=", 0), compare(i, "<", Length(a)))
    forms: list[tuple[list[Parameter], Expression, Expression]]
    forms = [([objects], InstanceOf(o, NODE), following), ([array, indices], in_range, Element(a, i))]
    # Here the test is the JVM's own: that of a cast, or of a store into an array.
    nodes = Parameter(Local(array_of(NODE), "nodes"), [NewArray(array_of(NODE), 1)])
    stored = Element(nodes.variable, 0)
    forms += [([objects], compare(o, "!=", None), following)]
    forms += [([objects, nodes], compare(stored.set(o), "!=", None), world.field(world.next_of(stored), INT))]
    for type, symbol in product(INTEGERS, DIVISIONS):
        y = Local(type, "y")
        quotient = Binary(symbol, Constant(type, limits(type)[0]), y)
        forms.append(([Parameter(y, constants(type, [7, -1, 0]))], compare(y, "!=", 0), quotient))
    for parameters, test, operation in forms:
        add = sum.set(operation.to(LONG), "+")
        bodies: list[Block] = [[add], [If(test, [add])], [If(Not(test), [Jump("break", trip)]), add]]
        for body in bodies:
            loop: Block = [Declare(sum, Constant(LONG, 0)), repeat(trip, n, body), Return(sum)]
            yield Kernel("guarded operations", combinations(*parameters, trips, passes=2), loop, LONG)


def switches() -> Iterator[Kernel]:
    x, sum = Local(INT, "x"), Local(INT, "sum")
    low, high = limits(INT)
    inputs = combinations(Parameter(x, [*EDGES[INT], *constants(INT, (6, low + 2, high - 1, high - 2))]))
    key_sets = [
        (0,),
        (low,),
        (high,),
        (0, 1, 2, 3),
        (-1, 0, 1),
        (1, 3, 4, 6),
        (low, low + 1),
        (high - 1, high),
    ]
    key_sets += [(low, -1, 0, high), (-128, 2, 127, 128, 255, 256, 65535, 65536)]
    for keys, selector, shares in product(key_sets, (x, x & 3, x >> 31), (False, True)):
        cases = [
            Case(key, [] if shares and n % 2 == 0 else [sum.set(1 << n, "+")], shares and n % 3 != 1)
            for n, key in enumerate([*keys, None])
        ]
        yield Kernel("switches", inputs, [Declare(sum, lifted(0)), Switch(selector, cases), Return(sum)], INT)

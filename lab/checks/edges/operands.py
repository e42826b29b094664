"""Accesses that a back end may fold into another instruction, and sums that it may fold into an address."""

from collections.abc import Iterator
from itertools import cycle

from lab.checks import world
from lab.checks.edges.values import FEW, constants, limits
from lab.checks.java.expressions import RELATIONS, Binary, Compare, Constant, Expression, binary, compare
from lab.checks.java.objects import ArrayOf, Length, NewArray
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import Block, Declare, Loop, Return
from lab.checks.java.types import BYTE, CHAR, DOUBLE, INT, INTEGERS, LONG, NUMBERS, array_of, widened
from lab.checks.kernels import Inputs, Kernel, Parameter, combinations, sharing
from lab.checks.world import NODE

_FAMILY = "operands in memory"


def _symbols(type: str) -> str:
    return "+-*&|^" if type in INTEGERS else "+-*/"


def _filled(type: str, length: int) -> Expression:
    return ArrayOf(array_of(type), [FEW[type][3 * index % len(FEW[type])] for index in range(length)])


def reads() -> Iterator[Kernel]:
    """Each use has an element of its own, since a load that is shared stays a load."""
    for type in NUMBERS:
        a, x = Local(array_of(type), "a"), Local(type, "x")
        elements = (Element(a, index) for index in range(64))
        uses: list[Expression] = []
        for symbol in _symbols(type):
            written = next(elements)
            uses += [Binary(symbol, x, next(elements)), Binary(symbol, next(elements), x)]
            uses.append(Binary(symbol, written, written.set(x)))
        for relation in RELATIONS if type in INTEGERS else ():
            uses += [Compare(relation, x, next(elements)), Compare(relation, next(elements), x)]
            uses.append(compare(next(elements), relation, len(uses) % 2))
        inputs = combinations(Parameter(x, FEW[type]), Parameter(a, [_filled(type, len(uses))]))
        yield from sharing(_FAMILY, inputs, uses)


def updates() -> Iterator[Kernel]:
    """A value is read, changed and stored: in the same place, or in one that differs in one respect."""
    p, q, i, j = Local(NODE, "p"), Local(NODE, "q"), Local(INT, "i"), Local(INT, "j")
    nodes, indices = [world.new(NODE, 1), world.new(NODE, 2)], constants(INT, [0, 2, 1])
    for type in INTEGERS:
        a, x = Local(array_of(type), "a"), Local(type, "x")
        parameters = [Parameter(x, FEW[type]), Parameter(a, [_filled(type, 3)])]
        parameters += [
            Parameter(i, indices),
            Parameter(j, indices, 2),
            Parameter(p, nodes),
            Parameter(q, nodes, 3),
        ]
        field, static = world.field(p, type), world.static(type)
        pairs: list[tuple[Place, Place]] = [(each, each) for each in (field, static, Element(a, i))]
        pairs += [
            (field, world.field(q, type)),
            (Element(a, i), Element(a, j)),
            (Element(a, 0), Element(a, 1)),
        ]
        for target, source in pairs:
            # Each follows a call, so that it reads memory and not what the last one stored.
            changes = [source + x, x - source, source - x, x ^ source, source + 128, source | FEW[type][-3]]
            body: Block = [step for each in changes for step in (target.set(each), world.opaque(i))]
            yield Kernel(_FAMILY, Inputs(parameters, len(FEW[type])), body, watched=[static])


def displacements() -> Iterator[Kernel]:
    """`a[start + k]` where no range check needs the sum, from starts of either sign."""
    i, total = Local(INT, "i"), Local(LONG, "total")
    inputs = combinations(Parameter(i, constants(INT, [0, 1, 2, 3, -1, -2, -3, *limits(INT)])))
    indices = [
        (i & 3) + 4,
        (i >> 31) + 1,
        (i >> 30) + 2,
        (i >> 30) + 5,
        i % 3 + 2,
        (binary(">>>", i, 30) | 4) - 1,
    ]
    indices += [
        world.math("max", i >> 30, Constant(INT, -1)) + 3,
        world.math("max", i & 7, Constant(INT, 3)) - 3,
    ]
    for type in (BYTE, CHAR, INT, DOUBLE):
        a = Local(array_of(type), "a")
        made = Declare(a, ArrayOf(a.type, constants(widened(type), range(1, 9))))
        yield from sharing("displacements", inputs, [Element(a, each) for each in indices], [made])
        stores = [Element(a, each).set(number) for number, each in enumerate(indices)]
        yield Kernel("displacements", inputs, [Declare(a, NewArray(a.type, 8)), *stores, Return(a)], a.type)
    for type, step in zip((INT, LONG, DOUBLE), cycle((1, 2))):
        a, b, other = (Local(array_of(type), name) for name in ("a", "b", "other"))
        arrays = [_filled(type, 5), _filled(type, 6)]
        add: Block = [total.set(total * 31 + (Element(a, i + step) - Element(b, i + 2)).to(LONG))]
        for body in add, [*add, Declare(other, a), a.set(b), b.set(other)]:
            loop = Loop(i, Constant(INT, -step), compare(i, "<", Length(a) - 3), 1, body)
            yield Kernel(
                "displacements",
                combinations(Parameter(a, arrays), Parameter(b, arrays)),
                [Declare(total, Constant(LONG, 0)), loop, Return(total)],
                LONG,
            )

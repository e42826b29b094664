"""A place is read, then perhaps written, and only then is the old value needed.

No check lies in between, so nothing but the write holds the load in its place.
"""

from collections.abc import Iterator
from itertools import cycle, product

from lab.checks import world
from lab.checks.edges.values import constants
from lab.checks.java.expressions import Constant, compare
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import Block, Case, Declare, If, Return, Switch, Synchronized, repeat
from lab.checks.java.types import DOUBLE, INT, LONG, SHORT, array_of, widened
from lab.checks.kernels import Kernel, Parameter, combinations
from lab.checks.world import NODE, TRACE

_N, _TRIP, _SUM = Local(INT, "n"), Local(INT, "trip"), Local(LONG, "sum")
_INPUTS = combinations(Parameter(_N, constants(INT, range(8))))
_IS_ODD, _IS_LARGE = compare(_N & 1, "!=", 0), compare(_N, ">", 3)


def _around(write: Block, other: Block, node: Local) -> list[Block]:
    return [
        write,
        [If(_IS_ODD, write)],
        [If(_IS_ODD, other, write)],
        [If(_IS_ODD, [If(_IS_LARGE, write)]), *other],
        [If(_IS_ODD, write), If(_IS_LARGE, other)],
        [repeat(_TRIP, _N & 3, write)],
        [repeat(_TRIP, _N & 3, [If(compare(_TRIP, "==", 1), write)])],
        [Switch(_N, [Case(1, write, falls_through=True), Case(2, other), Case(5, write)])],
        [Synchronized(node, [If(_IS_ODD, write)])],
    ]


def kernels() -> Iterator[Kernel]:
    types, node = cycle((INT, LONG, SHORT, DOUBLE, INT)), Local(NODE, "node")
    for form, company, use in product(range(len(_around([], [], node))), range(3), range(3)):
        type = next(types)
        array, old = Local(array_of(type), "array"), Local(widened(type), "old")
        places: list[Place] = [world.field(node, type), world.static(type), Element(array, 0)]
        place, value, other = places[(form + use + company) % 3], (_N + 9).to(old.type), [TRACE.set(1, "+")]
        writes: list[Block] = [
            [place.set(value)],
            [place.set(value), *other],
            [world.overwrite(type)(node, array, value)],
        ]
        add = _SUM.set(_SUM * 31 + old.to(LONG))
        uses: Block = [
            add,
            If(_IS_LARGE, [add]),
            repeat(_TRIP, _N, [add, _SUM.set(place.to(LONG), "+"), *writes[0]]),
        ]
        body: Block = [
            Declare(node, world.ESCAPED),
            Declare(array, world.static_array(type)),
            Declare(_SUM, Constant(LONG, 0)),
            TRACE.set((places[0] + places[2]).to(LONG), "+"),
            world.opaque(_N),
            Declare(old, place),
            *_around(writes[company], other, node)[form],
            uses[use],
            Return(_SUM * 31 + place.to(LONG)),
        ]
        yield Kernel("stale reads", _INPUTS, body, LONG, watched=[TRACE])

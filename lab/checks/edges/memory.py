"""Loads and stores: indices at the ends of arrays, values that do not fit, and aliases."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from lab.checks import world
from lab.checks.edges.values import FEW, constants, limits
from lab.checks.java.expressions import Choice, Constant, Expression, binary, compare, lifted
from lab.checks.java.objects import ArrayOf, Length, NewArray
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import Block, Declare, If, Return, Synchronized, repeat
from lab.checks.java.types import BOOLEAN, BYTE, INT, LONG, NARROW, OBJECT, PRIMITIVES, array_of, widened
from lab.checks.kernels import Kernel, Parameter, combinations, sharing
from lab.checks.world import LEAF, NODE, STORED, TWIG, new

_LOW, _HIGH = limits(INT)
# Scaled by an element's size, the large ones wrap round to a valid offset.
_INDICES = constants(INT, [0, 1, 2, 3, -1, 2**29, 2**30, _LOW, _HIGH])
_LENGTHS = constants(INT, [0, 1, 2, 3, 7, 8, 9, 64, 65, -1, _LOW])
_TWO_NODES = [new(NODE, 1), new(LEAF, 2)]
_BOTH_WAYS = constants(INT, [0, 1])

_SEQUENCES = 24
"""For each type."""


def _values(type: str) -> Sequence[Expression]:
    """Those of a narrow type are ints, which the store has to cut down."""
    if type == OBJECT:
        return [new(TWIG, 5), Constant(OBJECT, None), new(LEAF, 6)]
    if type == BOOLEAN:
        return _BOTH_WAYS
    return constants(INT, [1, -1, 128, 0x18000, 0x1234_5678]) if type in NARROW else FEW[type][1::2]


def _filled(type: str, length: int) -> Expression:
    values = _values(type)
    return ArrayOf(array_of(type), [values[index % len(values)] for index in range(length)])


def elements() -> Iterator[Kernel]:
    """Each form of index, on each kind of array."""
    i, random = Local(INT, "i"), Random(0)
    for type in STORED:
        a, value = Local(array_of(type), "a"), _values(type)[-1]
        arrays = [_filled(type, 3), _filled(type, 1), _filled(type, 0), Constant(a.type, None)]
        inputs = combinations(Parameter(i, _INDICES), Parameter(a, arrays), passes=2)
        only_index = combinations(Parameter(i, _INDICES), passes=2)
        inferred = [i & 1, i & 3, i % 3, i >> 31, binary(">>>", i, 30), i.to(BYTE), i + 1, Length(a) - 1]
        inferred += [Length(a), ((i.to(LONG) << 32) + 1).to(INT), (i.to(LONG) + 2**32).to(INT)]
        for index in [i, *random.sample(_INDICES, 2), *random.sample(inferred, 3)]:
            yield Kernel("array elements", inputs, [Return(Element(a, index))], widened(type))
        for index in [i, random.choice(_INDICES), random.choice(inferred)]:
            yield Kernel("array elements", inputs, [Element(a, index).set(value)])
        for index in [*random.sample(_INDICES[2:5], 2), *random.sample(inferred, 4)]:
            body: Block = [Declare(a, _filled(type, 3)), Return(Element(a, index))]
            yield Kernel("array elements", only_index, body, widened(type))


def offsets() -> Iterator[Kernel]:
    """Constant indices, on both sides of where an offset no longer fits in a byte."""
    for type, size in [(BYTE, 1), (INT, 4), (LONG, 8)]:
        a, indices = Local(array_of(type), "a"), range(96 // size, 136 // size)
        array = ArrayOf(a.type, constants(widened(type), range(indices.stop)))
        yield from sharing(
            "array elements", combinations(Parameter(a, [array])), [Element(a, it) for it in indices]
        )


def allocations() -> Iterator[Kernel]:
    n, random = Local(INT, "n"), Random(0)
    inputs = combinations(Parameter(n, _LENGTHS), passes=2)
    for type in STORED:
        a, b = Local(array_of(type), "a"), Local(array_of(type), "b")
        for length in [n, *random.sample([n & 7, n % 4, *_LENGTHS], 2)]:
            # If `a` is too short, its last element lies in the header of `b`, which locking changes.
            last, seen = Length(a) - 1, world.static(type)
            again = Element(world.opaque(a.to(OBJECT)).to(a.type), last)
            look: Block = [Element(a, last).set(_values(type)[-1]), Synchronized(b, [seen.set(again)])]
            body: Block = [
                Declare(a, NewArray(a.type, length)),
                Declare(b, NewArray(a.type, 2)),
                world.opaque(b.to(OBJECT)),
                If(compare(Length(a), ">", 0), look),
                Return(a),
            ]
            yield Kernel("new arrays", inputs, body, a.type, watched=[seen])
    for length in [n, n & 7, *_LENGTHS[::3]]:
        yield Kernel("new arrays", inputs, [Return(Length(NewArray(array_of(INT), length)))], INT)
        yield Kernel("new arrays", inputs, [NewArray(array_of(LONG), length)])
    grid = NewArray(array_of(array_of(INT)), 2, n)
    yield Kernel("new arrays", inputs, [Return(Length(Element(grid, 1)))], INT)


def stores() -> Iterator[Kernel]:
    """A value goes into each kind of place, and is read back."""
    for type in STORED:
        p, a, v = Local(NODE, "p"), Local(array_of(type), "a"), Local(widened(type), "v")
        holders = Parameter(p, _TWO_NODES[:1]), Parameter(a, [_filled(type, 3)])
        inputs = combinations(Parameter(v, _values(type)), *holders)
        places = [world.field(p, type), Element(a, 1), world.static(type)]
        for place, value in product(places, [v, _values(type)[-1], _values(type)[1]]):
            watched = [place] * (place is places[-1])
            yield Kernel("stores", inputs, [place.set(value), Return(place)], v.type, watched=watched)
        for place, holder in zip(
            places, [Declare(p, new(NODE)), Declare(a, NewArray(a.type, 2))], strict=False
        ):
            yield Kernel("stores", inputs, [holder, place.set(v), Return(place)], v.type)
            yield Kernel("stores", inputs, [holder, Return(place)], v.type)
        if type in PRIMITIVES and type != BOOLEAN:
            for place in places[:2]:
                yield Kernel("stores", inputs, [Return(place.set(v, "+") - place)], v.type)


def aliases() -> Iterator[Kernel]:
    """One place is read before and after a write to another, which is sometimes the same."""
    for type in STORED:
        sequences = _Sequences(type)
        yield from (sequences.kernel(number) for number in range(_SEQUENCES))


class _Sequences:
    def __init__(self, type: str) -> None:
        self.type, self.random = type, Random(type)
        self.p, self.q, self.i = Local(NODE, "p"), Local(NODE, "q"), Local(INT, "i")
        self.a, self.b = Local(array_of(type), "a"), Local(array_of(type), "b")
        self.arrays = [_filled(type, 3), _filled(type, 3)]

    def kernel(self, number: int) -> Kernel:
        type, i, random = self.type, self.i, self.random
        on_arrays = bool(number % 2)
        first, second = (self.a, self.b) if on_arrays else (self.p, self.q)
        values = self.arrays if on_arrays else _TWO_NODES
        inputs = combinations(Parameter(first, values), Parameter(second, values), Parameter(i, _BOTH_WAYS))
        mine, other = Local(first.type, "mine"), Local(first.type, "other")
        fresh = NewArray(first.type, 3) if on_arrays else new(NODE)
        either = Choice(compare(i, "==", 0), mine, second)
        laundered = world.opaque(mine.to(OBJECT)).to(mine.type)
        read, written = self._place(mine), self._place(other)
        old, new_value = random.sample(_values(type), 2)
        before, after = Local(widened(type), "before"), Local(widened(type), "after")
        body: Block = [
            Declare(mine, random.choice([first, first, fresh])),
            Declare(other, random.choice([second, second, mine, fresh, either, laundered])),
            *[read.set(old)] * random.choice([0, 1, 1]),
            Declare(before, read),
            *self._write(number // 2, written.set(new_value), other, new_value, before.set(read)),
            Declare(after, read),
            written.set(old),
            Return(_told_apart(before) * 1_000_003 + _told_apart(after)),
        ]
        return Kernel("aliases", inputs, body, LONG)

    def _place(self, holder: Local) -> Place:
        if holder.type == NODE:
            return world.field(holder, self.type)
        return Element(
            holder, self.random.choice([lifted(0), lifted(1), self.i, self.i & 1, (self.i & 1) + 1])
        )

    def _write(
        self, form: int, store: Expression, holder: Local, value: Expression, reread: Expression
    ) -> Block:
        i, trip = self.i, Local(INT, "trip")
        holders = (holder, NewArray(self.a.type, 1)) if holder.type == NODE else (new(NODE), holder)
        forms: list[Block] = [
            [store],
            [If(compare(i, "!=", 0), [store])],
            [If(compare(i, "==", 0), [reread], [store])],
            [repeat(trip, i + 1, [reread, store])],
            [Synchronized(holder, [store])],
            [world.overwrite(self.type)(*holders, value)],
        ]
        return forms[form % len(forms)]


def _told_apart(value: Local) -> Expression:
    if value.type != OBJECT:
        return world.as_long(value)
    return Choice(compare(value, "==", None), lifted(0), world.field(value.to(NODE), INT)).to(LONG)

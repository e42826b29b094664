"""Reads and writes of a few places, under branches, loops, handlers and calls.

Half the kernels work on their arguments, which may be aliases. The others work on new objects, which seldom
escape, and so become their fields until the code deoptimizes.
"""

from collections.abc import Callable, Iterator
from itertools import count, product
from random import Random

from lab.checks import world
from lab.checks.edges.values import constants
from lab.checks.java.classes import Method, static_method
from lab.checks.java.expressions import Choice, Compare, Constant, Expression, compare, lifted
from lab.checks.java.objects import ArrayOf, InstanceOf, Length, NewArray
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import (
    Block,
    Catch,
    Declare,
    If,
    Return,
    Statement,
    Synchronized,
    Try,
    repeat,
)
from lab.checks.java.types import BOOLEAN, INT, LONG, OBJECT, PRIMITIVES, VOID, array_of, widened
from lab.checks.kernels import Inputs, Kernel, Parameter
from lab.checks.world import LEAF, NODE, STORED, new, next_of

_BITS, _SUM = Local(INT, "bits"), Local(LONG, "sum")
"""Each branch and each check depends on one of the bits."""
_PATTERNS = constants(INT, [0, 0xFF, 0x55, 0xAA, 0x33, 0xCC, 0x0F, 0xF0, 0xFF, 0x96, 0x69])
_NODES = [new(NODE, 1), new(LEAF, 2)]
_LENGTHS = 3, 3, 3, 12, 20, 64, 65
_REPEATS, _STATEMENTS = 2, 12
_TRAPS = 2
"""In a kernel, at most. Each costs a compilation."""


def kernels() -> Iterator[Kernel]:
    shapes = product(range(_REPEATS), STORED, (False, True), (False, True))
    for number, (_, type, on_arrays, is_confined) in enumerate(shapes):
        yield _Sequence(number, type, on_arrays, is_confined).kernel()


class _Sequence:
    def __init__(self, number: int, type: str, on_arrays: bool, is_confined: bool) -> None:
        self.number, self.type, self.on_arrays, self.is_confined = number, type, on_arrays, is_confined
        self.random, self.names = Random(number), count(1)
        self.holder_type = array_of(type) if on_arrays else NODE
        self.length = self.random.choice(_LENGTHS) if is_confined else 3
        self.holders: list[Local] = []
        self.callees: list[Method] = []
        self.left, self.traps_left = _STATEMENTS, _TRAPS

    def kernel(self) -> Kernel:
        parameters = [Parameter(_BITS, _PATTERNS)]
        if not self.is_confined:
            self.holders += [Local(self.holder_type, name) for name in "pq"]
            values = [NewArray(self.holder_type, 3) for _ in "pq"] if self.on_arrays else _NODES
            parameters += [Parameter(each, values, stride) for stride, each in enumerate(self.holders, 1)]
        body: list[Statement] = [Declare(_SUM, Constant(LONG, 0))]
        while len(self.holders) < 2 + (not self.is_confined):
            body += self._declaration()
        while self.left > 0:
            body += self._statement(0)
        if self.is_confined:
            body += self._resumed_trap(0)
        body += [self._read_of(each) for holder in self.holders for each in self._usual_places(holder)]
        return Kernel(
            "confined objects" if self.is_confined else "shared objects",
            Inputs(parameters, len(_PATTERNS)),
            [*body, Return(_SUM)],
            LONG,
            watched=[world.static(self.type)],
            callees=self.callees,
        )

    def _bit(self) -> Expression:
        return _BITS >> self.random.randrange(8) & 1

    def _condition(self) -> Expression:
        return compare(self._bit(), self.random.choice(["==", "!="]), 0)

    def _holder(self) -> Local:
        return self.random.choice(self.holders)

    def _value(self) -> Expression:
        """No two are alike, and each is too large for a narrow place."""
        serial = next(self.names)
        if self.type == OBJECT:
            return self.random.choice([new(NODE, serial), new(LEAF, serial), Constant(OBJECT, None)])
        if self.type == BOOLEAN:
            return self.random.choice([self._bit(), lifted(1)])
        number = lifted(serial * 0x1_9283)
        return self.random.choice([number, _BITS + number]).to(widened(self.type))

    def _fresh(self) -> Expression:
        if not self.on_arrays:
            return new(self.random.choice([NODE, LEAF]), next(self.names))
        if self.length < 32 and self.random.random() < 0.5:
            return ArrayOf(self.holder_type, [self._value() for _ in range(self.length)])
        return NewArray(self.holder_type, self.length)

    def _usual_places(self, holder: Local) -> list[Place]:
        if self.on_arrays:
            return [Element(holder, index) for index in (0, 1, self.length - 1)]
        return [world.field(holder, self.type), world.field(holder, INT)]

    def _place(self) -> Place:
        holder, bit = self._holder(), self._bit()
        if self.random.random() > (0.05 if self.is_confined else 0.4):
            usual = self._usual_places(holder)
            return self.random.choice(usual) if self.on_arrays else usual[0]
        if self.on_arrays:
            return Element(holder, self.random.choice([bit, bit + 1, bit * 2, _BITS % 3]))
        return self.random.choice([world.field(next_of(holder), self.type), world.static(self.type)])

    def _block(self, depth: int) -> list[Statement]:
        outer = self.holders[:]
        block = [each for _ in range(self.random.randint(1, 3)) for each in self._statement(depth + 1)]
        self.holders = outer
        return block

    def _statement(self, depth: int) -> Block:
        self.left -= 1
        publicity = 0.15 if self.is_confined else 1
        forms: dict[Callable[[int], Block], float] = {self._store: 7, self._read: 5, self._other_place: 1}
        forms |= {self._newcomer: 0.5 + depth, self._alias: 1.5 * publicity, self._call: 2 * publicity}
        if depth < 2 and self.left > 0:
            forms |= {self._choice: 3, self._loop: 2, self._lock: 0.5}
        if self.traps_left:
            forms |= {self._attempt: 2 * (depth < 2), self._resumed_trap: 0.5}
        return self.random.choices([*forms], [*forms.values()])[0](depth)

    def _declaration(self) -> Block:
        value, holder = self._fresh(), Local(self.holder_type, f"h{next(self.names)}")
        self.holders.append(holder)
        return [Declare(holder, value)]

    def _newcomer(self, depth: int) -> Block:
        """In a loop, it must not keep what the last trip stored."""
        declaration = self._declaration()
        place = self._usual_places(self.holders[-1])[0]
        return [*declaration, self._read_of(place), place.set(self._value())]

    def _store(self, depth: int) -> Block:
        place = self._place()
        forms = [place.set(self._value())] * 3 + [place.set(self._place())]
        if self.type not in (OBJECT, BOOLEAN):
            forms.append(place.set(self._value(), "+"))
        return [self.random.choice(forms)]

    def _read(self, depth: int) -> Block:
        return [self._read_of(self._place())]

    def _read_of(self, value: Expression) -> Statement:
        if value.type == OBJECT:
            value = InstanceOf(value, NODE) + InstanceOf(value, LEAF)
        return _SUM.set(_SUM * 1_000_003 + value.to(LONG))

    def _other_place(self, depth: int) -> Block:
        holder = self._holder()
        if self.on_arrays:
            return [self._read_of(Length(holder))]
        other = self.random.choice(
            [world.field(holder, self.random.choice(PRIMITIVES)), world.volatile(holder)]
        )
        return [self._read_of(other), other.set(self._bit().to(widened(other.type)))]

    def _alias(self, depth: int) -> Block:
        a, b = self.random.sample(self.holders, 2)
        laundered = world.opaque(b.to(OBJECT)).to(b.type)
        forms = [a.set(b), a.set(self._fresh()), a.set(laundered), self._read_of(Compare("==", a, b))]
        if not self.on_arrays:
            forms += [next_of(a).set(b), next_of(a).set(self._fresh()), a.set(next_of(b))]
        return [self.random.choice(forms)]

    def _call(self, depth: int) -> Block:
        """Given no array, it throws after its first store."""
        holder, array = self._holder(), NewArray(array_of(self.type), 1)
        if self.on_arrays:
            return [world.overwrite(self.type)(new(NODE), holder, self._value())]
        perhaps = Choice(self._condition(), array, Constant(array.type, None))
        return [self._caught([world.overwrite(self.type)(holder, perhaps, self._value())], depth)]

    def _choice(self, depth: int) -> Block:
        return [If(self._condition(), self._block(depth), self._block(depth) * self.random.choice([0, 1]))]

    def _loop(self, depth: int) -> Block:
        trip = Local(INT, f"trip{next(self.names)}")
        return [repeat(trip, _BITS >> self.random.randrange(7) & 3, self._block(depth))]

    def _lock(self, depth: int) -> Block:
        return [Synchronized(self._holder(), self._block(depth))]

    def _attempt(self, depth: int) -> Block:
        self.traps_left -= 1
        failing: list[Statement] = [self._read_of(lifted(7) / (self._bit() ^ 1))] * 2
        if self.on_arrays:
            beyond = Element(self._holder(), self.random.choice([self.length, -1]))
            failing.append(If(self._condition(), [self._read_of(beyond)]))
        body = [*self._store(depth), self.random.choice(failing), *self._block(depth)]
        return [self._caught(body, depth)]

    def _caught(self, body: Block, depth: int) -> Statement:
        return Try(body, [Catch(Local(world.RUNTIME_EXCEPTION, "e"), self._read(depth))])

    def _resumed_trap(self, depth: int) -> Block:
        """The first call of a new class leaves the rest of the method to the interpreter."""
        self.traps_left = max(self.traps_left - 1, 0)
        owner = world.own_class(f"Unused{self.number}x{len(self.callees)}")
        self.callees.append(static_method(owner, "nothing", [], VOID, []))
        return [If(compare(self._bit(), "!=", 0), [self.callees[-1].signature()])]

"""Something that the profile has not seen happens late, inside some calls that each have values to keep.

The calls are inlined or not, and lie in handlers and locks. What they keep is in locals and on the stack.
"""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from lab.checks import modes, world
from lab.checks.edges.values import FEW, constants
from lab.checks.java.classes import Method, static_method
from lab.checks.java.expressions import RELATIONS, Choice, Compare, Constant, Expression, compare, lifted
from lab.checks.java.objects import ClassOf, InstanceOf, Length, NewArray, Text
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import (
    Block,
    Catch,
    Declare,
    Finally,
    If,
    Return,
    Statement,
    Synchronized,
    Throw,
    Try,
    repeat,
)
from lab.checks.java.types import (
    BOOLEAN,
    DOUBLE,
    FLOATS,
    INT,
    LONG,
    NUMBERS,
    OBJECT,
    PRIMITIVES,
    array_of,
    widened,
)
from lab.checks.kernels import Inputs, Kernel, Parameter
from lab.checks.world import LEAF, MIXER, NODE, NODES, THINGS, TRACE, new, next_of

_LATE, _X = Local(INT, "late"), Local(INT, "x")
"""`late` is 1 when the surprise comes, and otherwise 0."""
_XS = Parameter(_X, constants(INT, [3, -200, 0x1234_5678, 41, -1, 70_000]))
# It deoptimizes, warms up again, and meets the same in code that expects it.
_UNSEEN = constants(INT, [0] * (modes.PROFILED_CALLS + 1) + [1] + [0] * (modes.PROFILED_CALLS // 4) + [1, 0])
_SEEN = constants(INT, [0, 0, 0, 1, *[0] * (modes.PROFILED_CALLS - 3), 1, 0])


class _Event(NamedTuple):
    value: Expression
    before: Block = ()


def kernels() -> Iterator[Kernel]:
    for number, event in enumerate([*_branches(), *_failures(), *_failures(), *_receivers()]):
        nest = _Nest(number, event)
        yield nest.in_a_loop() if number % 5 == 4 else nest.called_often()


def _branches() -> Iterator[_Event]:
    def either(test: Expression) -> _Event:
        return _Event(Choice(test, _X + 1, _X * 3))

    for number, relation in enumerate([*RELATIONS] * 2):
        bound = 0 if relation in (">", "<=") else 1
        yield either(compare(_LATE.to(NUMBERS[number % 2 + number // 6 * 2]), relation, bound))
    for type, relation in zip(FLOATS * 2, ("<", ">", "<=", ">="), strict=True):
        zero_or_nan = Constant(type, 0) / (lifted(1) - _LATE).to(type)
        yield either(compare(zero_or_nan, relation, 1 if "<" in relation else -1))
    node = Element(NODES, _LATE + 2)
    yield from (either(compare(node, relation, None)) for relation in ("==", "!="))
    yield either(InstanceOf(Element(THINGS, _LATE), LEAF))
    yield either(Compare("==", Element(NODES, _LATE), Element(NODES, 0)))


def _failures() -> Iterator[_Event]:
    node, is_late = Element(NODES, _LATE + 2), compare(_LATE, "!=", 0)
    leaves = Element(world.ROWS, 0)
    yield _Event(_X / (lifted(1) - _LATE))
    yield _Event((_X.to(LONG) % (lifted(1) - _LATE).to(LONG)).to(INT))
    yield _Event(Element(world.static_array(DOUBLE), _LATE * world.ARRAY_LENGTH).set(_X.to(DOUBLE)).to(INT))
    yield _Event(world.field(node, LONG).set(_X.to(LONG), "+").to(INT))
    yield _Event(world.BUMP(node, _X))
    yield _Event(world.field(Element(THINGS, _LATE * 3).to(NODE), INT))
    yield _Event(_X, [Element(leaves, 0).set(Element(THINGS, _LATE))])
    yield _Event(Length(NewArray(array_of(INT), lifted(1) - _LATE * 2)))
    yield _Event(_X, [If(is_late, [Throw(world.failure(new(NODE, _X)))])])


def _receivers() -> Iterator[_Event]:
    """By their place in World.things: one or two classes that the profile has seen, and then another."""
    for first, second, later in [(2, 2, 0), (2, 2, 1), (0, 0, 2), (1, 1, 3), (2, 0, 1), (1, 2, 0), (0, 3, 2)]:
        usual = (_X & 1) * (second - first) + first
        thing = Element(THINGS, usual + _LATE * (lifted(later) - usual))
        if 3 in (first, second, later):
            yield _Event(world.MIX_ANY(thing.to(MIXER), _X))
        else:
            call = world.MIX(thing.to(NODE), _X)
            yield _Event(call + InstanceOf(thing, LEAF))
            yield _Event(Choice(InstanceOf(thing, NODE), call, _X))


def _noted(value: Expression) -> Expression:
    return TRACE.set(TRACE * 1_000_003 + world.as_long(value))


class _Nest:
    def __init__(self, number: int, event: _Event) -> None:
        self.number, self.event = number, event
        self.random, self.names = Random(number), count()
        self.callees: list[Method] = []

    def called_often(self) -> Kernel:
        rounds = _SEEN if self.random.random() < 0.25 else _UNSEEN
        body = self._keeping(
            self._step(self.random.choice([0, 1, 1, 2, 2, 3])), self.random.choice([2, 3, 6])
        )
        return self._kernel("late paths", Inputs([Parameter(_LATE, rounds), _XS], len(rounds)), body)

    def in_a_loop(self) -> Kernel:
        """The interpreter enters compiled code in the middle of the method."""
        trip, late_trip = Local(INT, "trip"), modes.PROFILED_TRIPS + 4
        step: Block = [
            Declare(_LATE, trip / late_trip),
            _X.set(trip, "+"),
            *self._step(self.random.choice([0, 1])),
        ]
        loop = repeat(trip, late_trip + 2, step)
        if self.random.random() < 0.4:
            loop = repeat(Local(INT, "again"), 2, [loop])
        return self._kernel(
            "loop entries", Inputs([_XS], 1), self._keeping([loop], self.random.choice([4, 16]))
        )

    def _kernel(self, family: str, inputs: Inputs, body: Block) -> Kernel:
        is_synchronized = self.random.random() < 0.15
        return Kernel(
            family, inputs, body, watched=[TRACE], is_synchronized=is_synchronized, callees=self.callees
        )

    def _step(self, depth: int) -> Block:
        """The event, so many calls deep. Other values wait on the stack for its result."""
        value, before = _Event(self._call(depth)) if depth else self.event
        if value.type == NODE:
            value = world.field(value, INT)
        type = self.random.choice(NUMBERS)
        forms = [self._number(type) - value.to(type), world.field(new(NODE, value.to(INT)), INT), value]
        result = self.random.choices(forms, [3, 1, 1])[0]
        return [
            *before,
            TRACE.set(TRACE * 37 + (world.raw_bits(result) if result.type in FLOATS else result).to(LONG)),
        ]

    def _call(self, depth: int) -> Expression:
        type = self.random.choice([*NUMBERS, NODE])
        result = new(NODE, _X) if type == NODE else self._number(type)
        body = [*self._keeping(self._step(depth - 1), self.random.choice([1, 2])), Return(result)]
        owner = world.own_class(f"{self.random.choice(['Inlined'] * 3 + ['Opaque'])}{self.number}x{depth}")
        callee = static_method(owner, "call", [_LATE, _X], type, body)
        callee.is_synchronized = self.random.random() < 0.2
        self.callees.append(callee)
        return callee.signature(_LATE, _X + depth)

    def _number(self, type: str) -> Expression:
        return _X.to(type) * {INT: 77, LONG: 0x1_2345_6789}.get(type, 0.375)

    def _keeping(self, step: Block, values: int) -> Block:
        kept = [self._kept() for _ in range(values)]
        spill = [world.opaque(_X)] * (self.random.random() < 0.3)
        stage = Local(INT, f"stage{next(self.names)}")
        return [
            *(statement for each in kept for statement in each.before),
            *spill,
            Declare(stage, lifted(1)),
            *self._wrapped([stage.set(2), *step, stage.set(3)], stage),
            *(_noted(each.value) for each in kept),
        ]

    def _wrapped(self, body: Block, stage: Local) -> Block:
        def catch(type: str) -> Catch:
            return Catch(Local(type, "e"), [_noted(stage + next(self.names) * 4)])

        for _ in range(self.random.choice([1, 1, 2])):
            some = self.random.choice(world.EXCEPTIONS)
            forms: list[Statement] = [
                Try(body, [catch(world.RUNTIME_EXCEPTION)]),
                Try(body, [catch(some), catch(world.RUNTIME_EXCEPTION)]),
                Try(body, [catch(some)]),
                Finally(body, [_noted(stage)]),
                Synchronized(self.random.choice([new(NODE), Element(NODES, 0)]), body),
            ]
            body = self.random.choice([body, *([each] for each in forms)])
        return body

    def _kept(self) -> _Event:
        """Statements that make a value, and a number that depends on it."""
        name, type = f"v{next(self.names)}", self.random.choice(NUMBERS)
        form = self.random.choice(
            ["number", "number", "constant", "constant", "reference", "object", "object"]
        )
        if form == "object":
            return self._object(name)
        if form == "reference":
            value = self.random.choice([Text("kept"), ClassOf(NODE), lifted(None, OBJECT), Element(NODES, 1)])
            variable = Local(OBJECT, name)
            return _Event(Compare("==", variable, value), [Declare(variable, value)])
        # The first two are the zeros of a float, and the last two its infinity and NaN.
        edge = self.random.choice([*FEW[type][:2], *FEW[type][1:2], *FEW[type][-2:]])
        variable = Local(type, name)
        return _Event(variable, [Declare(variable, self._number(type) if form == "number" else edge)])

    def _object(self, name: str) -> _Event:
        type = self.random.choice(PRIMITIVES)
        node, alias, array = Local(NODE, name), Local(NODE, f"{name}Again"), Local(array_of(type), name)
        place: Place
        before: list[Statement]
        if self.random.random() < 0.3:
            place, before = Element(array, 1), [Declare(array, NewArray(array.type, 3))]
            seen = Length(array).to(LONG)
        else:
            before = [Declare(node, new(LEAF, _X)), Declare(alias, node)]
            before += [next_of(node).set(new(NODE, 5))] * (self.random.random() < 0.4)
            place = world.field(self.random.choice([node, next_of(node)]), type)
            seen = (world.field(node, INT).set(1, "+") + world.field(alias, INT)).to(LONG)
        stored = _X & 1 if type == BOOLEAN else self._number(widened(type))
        return _Event(seen + world.as_long(place), [*before, place.set(stored)])

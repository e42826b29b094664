"""Loops over arrays: each form of counter, at the ends of the array and of the ints.

A compiler may check a loop's whole range before it starts, and gives that up after one failure. So a kernel's
first calls only touch the edges, and its last call crosses one of them.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from lab.checks import world
from lab.checks.edges.values import constants, limits
from lab.checks.java.expressions import Choice, Expression, compare, lifted
from lab.checks.java.objects import ArrayOf, Length
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import (
    Block,
    Catch,
    Declare,
    If,
    Increment,
    Jump,
    Loop,
    Return,
    Synchronized,
    Try,
    repeat,
)
from lab.checks.java.types import BYTE, DOUBLE, INT, LONG, OBJECT, array_of, widened, wrapped
from lab.checks.kernels import Inputs, Kernel, Parameter
from lab.checks.world import LEAF, NODE

_I, _TRIP, _SUM, _OLD = (Local(INT, name) for name in ("i", "trip", "sum", "old"))
_START, _LIMIT, _OFFSET, _FUSE = (Local(INT, name) for name in ("start", "limit", "offset", "fuse"))
_LENGTH = 12
_MIN, _MAX = limits(INT)


def _array(type: str, length: int = _LENGTH) -> Expression:
    return ArrayOf(array_of(type), constants(widened(type), range(3, 3 + 7 * length, 7)))


_PAIRS = {type: [_array(type), _array(type)] for type in (INT, LONG, BYTE, DOUBLE)}
_THEN_NULL = {type: [_array(type), lifted(None, array_of(type))] for type in _PAIRS}
_THEN_SHORTER = [_array(INT), _array(INT, _LENGTH - 1)]


class _Counter(NamedTuple):
    """`for (i = start; i + lead RELATION limit; i += stride)`. For a negative stride, `<` stands for `>`."""

    relation: str
    stride: int
    lead: int
    tests_first: bool

    @property
    def direction(self) -> int:
        return 1 if self.stride > 0 else -1

    def loop(self, start: Expression, limit: Expression, body: Block, tested: Expression = _I) -> Loop:
        relation = self.relation if self.stride > 0 else self.relation.replace("<", ">")
        test = compare(tested + self.lead if self.lead else tested, relation, limit)
        return Loop(_I, start, test, self.stride, body, self.tests_first)

    def reach(self, trips: int, slack: int = 0) -> int:
        """From the start to a limit that gives so many trips, with `slack` to spare."""
        beyond = {"<": 1 + slack, "<=": slack, "!=": abs(self.stride)}[self.relation]
        return (trips - 1) * self.stride + self.lead + self.direction * beyond


def _counters(random: Random) -> Iterator[_Counter]:
    for relation, direction, tests_first in product(("<", "<=", "!="), (1, -1), (True, False)):
        size = random.choice([1, 1, 1, 2] if relation == "!=" else [1, 1, 2, 3])
        yield _Counter(relation, direction * size, random.choice([0, 0, 0, 1, -1, 2]), tests_first)


def _kernel(family: str, parameters: Sequence[Parameter], calls: int, body: Block) -> Kernel:
    before = [Declare(each, lifted(number)) for number, each in enumerate([_TRIP, _SUM, _OLD])]
    return Kernel(family, Inputs(parameters, calls), [*before, *body, Return(_SUM * 16 + _TRIP + _OLD)], INT)


def _mixed_in(value: Expression) -> Expression:
    return _SUM.set(_SUM * 5 + value.to(INT))


def _surrounded(random: Random, loop: Loop) -> Block:
    """With something that the interpreter must find as it was, if it takes over at the loop."""
    kept, caught = Local(NODE, "kept"), Local(world.RUNTIME_EXCEPTION, "e")
    number = world.field(kept, INT)
    attempt = Try([loop], [Catch(caught, [_mixed_in(lifted(-1))])])
    locked: Block = [Declare(kept, world.new(LEAF, 9)), Synchronized(kept, [attempt]), _mixed_in(number)]
    forms: list[Block] = [[loop], [attempt], [repeat(Local(INT, "again"), 2, [loop])], locked]
    return random.choices(forms, [8, 3, 1, 1])[0]


class _Call(NamedTuple):
    start: int
    limit: int
    offset: int
    fuse: int = -1
    """The trip that divides by zero."""


class _Sweep:
    """A loop over `a[scale * i + offset]`, and calls that put it at either end of the array."""

    def __init__(self, random: Random, counter: _Counter) -> None:
        self.random, self.counter = random, counter
        self.scale = random.choice([1, 1, -1, 2, -2] if abs(counter.stride) == 1 else [1, -1])
        self.width = random.choice([0, 0, 1])
        """A second access is so much further on."""
        self.most = (_LENGTH - 1 - self.width) // abs(self.scale * counter.stride) + 1

    def call(self, trips: int, at_end: bool, beyond: int = 0, start: int | None = None) -> _Call:
        counter = self.counter
        start = self.random.randint(-3, 9) if start is None else start
        ends = [self.scale * (start + trip * counter.stride) for trip in (0, max(trips, 1) - 1)]
        offset = _LENGTH - 1 - self.width - max(ends) + beyond if at_end else -min(ends) - beyond
        return _Call(start, start + counter.reach(trips, self.random.randrange(abs(counter.stride))), offset)

    def usual(self, trips: int, start: int | None = None) -> _Call:
        """It starts at the end of the array that it moves away from."""
        return self.call(trips, self.scale * self.counter.stride < 0, start=start)

    def off_by_one(self, at_end: bool) -> _Call:
        return self.call(self.random.randint(2, self.most), at_end, beyond=1)

    def off_at_once(self) -> _Call:
        """The limit is behind the start, which does not stop a loop that tests last."""
        return self.call(-2, self.scale * self.counter.stride > 0, beyond=1)

    def limit_at_an_end_of_the_ints(self, is_ahead: bool) -> _Call:
        inset = self.random.choice([0, 1, 4] if is_ahead else [0, 1])
        return self.usual(1)._replace(
            limit=_MAX - inset if is_ahead == (self.counter.stride > 0) else _MIN + inset
        )

    def counter_overflows(self) -> _Call:
        """By the least that it can."""
        end = _MAX if self.counter.stride > 0 else _MIN
        ahead = self.counter.lead if self.counter.lead * self.counter.stride > 0 else 0
        start = end + self.counter.direction - ahead - 2 * self.counter.stride
        return self.usual(2, start)._replace(limit=start + self.counter.reach(2))

    def limit_is_missed(self) -> _Call:
        call = self.usual(2 if abs(self.counter.stride) > 1 else 0)
        return call._replace(limit=call.limit - self.counter.direction)

    def fails_midway(self) -> _Call:
        return self.usual(self.most)._replace(fuse=self.random.randint(1, 3))

    def kernel(self, family: str, last: _Call, last_is_null: bool = False) -> Kernel:
        random, type = self.random, self.random.choice([INT, INT, *_PAIRS])
        start = last.start if abs(last.start) < _LENGTH and random.random() < 0.3 else None
        calls = [
            self.call(self.most, False, 0, start),
            self.call(random.randint(1, self.most), True, 0, start),
            last,
        ]
        a, b = Local(array_of(type), "a"), Local(array_of(type), "b")
        parameters = [
            Parameter(a, _THEN_NULL[type], len(calls) - 1)
            if last_is_null
            else Parameter(a, _PAIRS[type], len(calls)),
            *(
                Parameter(variable, constants(INT, (wrapped(INT, call[place]) for call in calls)))
                for place, variable in enumerate([_START, _LIMIT, _OFFSET, _FUSE][: 3 + (last.fuse >= 0)])
            ),
        ]
        moving = _I * self.scale
        if random.random() < 0.15:
            moving = _TRIP * (self.scale * self.counter.stride) + _START * self.scale
        here, further = Element(a, moving + _OFFSET), Element(b, moving + _OFFSET + self.width)
        # `b` is `a` in every other call.
        parameters += [Parameter(b, _PAIRS[type])] * self.width
        body = [*(self._two_accesses(here, further) if self.width else self._one_access(here))]
        body += [_mixed_in(lifted(60) / (_FUSE - _TRIP))] * (last.fuse >= 0)
        loop = self.counter.loop(
            _START if start is None else lifted(start), _LIMIT, [*body, Increment(_TRIP)]
        )
        return _kernel(family, parameters, len(calls), _surrounded(random, loop))

    def _one_access(self, element: Element) -> Block:
        swapped = Local(INT, "swapped")
        forms: list[Block] = [
            [_mixed_in(element)],
            [element.set(_I.to(widened(element.type)), "+")],
            [Declare(swapped, _OLD), _OLD.set(_SUM), _SUM.set(swapped - element.to(INT))],
            [If(compare(_TRIP & 3, "!=", 1), [_mixed_in(element)])],
            [_mixed_in(element), If(compare(_TRIP, "==", _LENGTH - 1), [Jump("break", _I)])],
        ]
        return self.random.choices(forms, [3, 3, 3, 1, 1])[0]

    def _two_accesses(self, one: Element, other: Element) -> Block:
        source, target = self.random.sample([one, other], 2)
        forms: list[Block] = [
            [target.set(source + 1)],
            [target.set(_OLD.to(widened(target.type))), _OLD.set(source.to(INT) + 1)],
        ]
        return self.random.choice(forms)


_LAST_CALLS: list[tuple[str, Callable[[_Sweep], _Call]]] = [
    *[("loops that start or end below an array", lambda it: it.off_by_one(at_end=False))] * 2,
    *[("loops that start or end above an array", lambda it: it.off_by_one(at_end=True))] * 2,
    ("loops with a limit behind them", _Sweep.off_at_once),
    ("loops with a limit behind them", lambda it: it.limit_at_an_end_of_the_ints(is_ahead=False)),
    ("loops with a distant limit", lambda it: it.limit_at_an_end_of_the_ints(is_ahead=True)),
    ("counters that overflow", _Sweep.counter_overflows),
]


def sweeps() -> Iterator[Kernel]:
    random = Random(0)
    for family, last_call in _LAST_CALLS:
        for sweep in [_Sweep(random, counter) for counter in _counters(random)]:
            yield sweep.kernel(family, last_call(sweep))
    for number, counter in enumerate(_counters(random)):
        if counter.relation == "!=":
            for size in (1, 2) if counter.tests_first else (1,):
                sweep = _Sweep(random, counter._replace(stride=counter.direction * size))
                yield sweep.kernel("counters that miss their limit", sweep.limit_is_missed())
        else:
            sweep = _Sweep(random, counter)
            yield sweep.kernel("loops that throw midway", sweep.fails_midway())
            if counter.tests_first:
                yield sweep.kernel("loops over null", sweep.usual(number // 2 % 2), last_is_null=True)


def whole_arrays() -> Iterator[Kernel]:
    """The bounds come from a length, so a compiler may prove them. Each is off by one, or by an array."""
    random, a, b = Random(0), Local(array_of(INT), "a"), Local(array_of(INT), "b")
    for counter in (each._replace(stride=each.direction) for each in _counters(random)):
        for early, late, indexed in [(1, 0, a), (0, 1, a), (0, 0, b)][: 2 + counter.tests_first]:
            shift, step = random.choice([0, 0, 1, -2]), counter.direction
            first, last = [lifted(shift), Length(a) + (shift - 1)][::step]
            loop = counter.loop(
                first - early * step,
                last + counter.reach(1 + late),
                [_mixed_in(Element(indexed, _I - shift))],
            )
            arrays = [Parameter(a, _PAIRS[INT]), Parameter(b, _THEN_SHORTER)][: 1 + (indexed is b)]
            yield _kernel("loops over a whole array", arrays, len(arrays), [loop])


def counter_ranges() -> Iterator[Kernel]:
    """A counter with known bounds is compared with the values at its ends, the one that stops it included."""
    random = Random(1)
    for counter in _counters(random):
        trips, seen = random.choice([3, 19]), Local(INT, "seen")
        start = random.choice(
            [0, -5, (_MAX - 2 if counter.stride > 0 else _MIN + 2) - trips * counter.stride]
        )
        ends = start, start + (trips - 1) * counter.stride, start + trips * counter.stride
        tests = [_mixed_in(Choice(compare(seen, "==", end), lifted(1), lifted(0))) for end in ends]
        limit = lifted(start + counter.reach(trips))
        loop = counter.loop(lifted(start), limit, [seen.set(_I), *tests], tested=seen.set(_I))
        yield _kernel("ranges of counters", [], 1, [Declare(seen, lifted(0)), loop, *tests])


def moving_limits() -> Iterator[Kernel]:
    """The limit, the array or the counter itself changes on the way."""
    a, b = Local(array_of(INT), "a"), Local(array_of(INT), "b")
    arrays = [
        Parameter(a, _THEN_SHORTER, 2),
        Parameter(b, _THEN_SHORTER[::-1]),
        Parameter(_LIMIT, [lifted(5)]),
    ]
    changes: list[tuple[Expression, Block]] = [
        (_LIMIT, [_LIMIT.set(_I & 1 | 1, "+")]),
        (Element(a, 1), [Element(a, _I).set(_LENGTH + 1)]),
        (Length(a), [a.set(b)]),
        (Length(a), [If(compare(_I, "==", _LENGTH - 1), [a.set(b)])]),
        (Length(a), [If(compare(_I, "==", 2), [_I.set(-3)])]),
    ]
    for (limit, change), tests_first in product(changes, (True, False)):
        loop = _Counter("<", 1, 0, tests_first).loop(lifted(0), limit, [*change, _mixed_in(Element(a, _I))])
        yield _kernel("loops whose bounds move", arrays, 1, [loop])


def invariants() -> Iterator[Kernel]:
    """A check is the same on every trip. It fails in the last call, or would if the loop came to it."""
    random, a, node, thing = Random(2), Local(array_of(INT), "a"), Local(NODE, "node"), Local(OBJECT, "thing")
    numbers = Parameter(_OFFSET, constants(INT, [3, 0]))
    checked: list[tuple[Parameter, Expression]] = [
        (Parameter(node, [world.new(NODE), lifted(None, NODE)]), world.field(node, INT).set(_I, "+")),
        (Parameter(thing, [world.new(LEAF), world.new(world.STRANGER)]), world.field(thing.to(NODE), INT)),
        (numbers, _I / _OFFSET),
        (numbers, Element(a, _OFFSET - 1)),
    ]
    for (parameter, value), trips in product(checked, ([9, 3], [9, 0], [3, 1])):
        early = [If(compare(_LIMIT, "==", _I + 1), [Jump("break", _I)])] * (trips[1] == 1)
        loop = repeat(_I, _LIMIT, [Element(a, _I).set(_SUM, "+"), *early, _mixed_in(value)])
        parameters = [Parameter(a, _PAIRS[INT]), parameter, Parameter(_LIMIT, constants(INT, trips))]
        yield _kernel("invariant checks", parameters, 2, _surrounded(random, loop))

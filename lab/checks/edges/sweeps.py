"""Loops over part of an array: each form of counter, at the ends of the array and of the ints.

A compiler may check a loop's whole range before it starts, and gives that up after one failure. So a kernel's
first calls only touch the edges, and its last call crosses one of them.
"""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from lab.checks.edges.loops import (
    COUNTER,
    LENGTH,
    LIMIT,
    MAX,
    MIN,
    OFFSET,
    OLD,
    PAIRS,
    SUM,
    TRIP,
    Counter,
    counters,
    filled,
    mixed_in,
    summing,
    surrounded,
)
from lab.checks.edges.values import constants
from lab.checks.java.expressions import compare, lifted
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import (
    Block,
    Declare,
    If,
    Increment,
    Jump,
)
from lab.checks.java.types import INT, array_of, widened, wrapped
from lab.checks.kernels import Kernel, Parameter

_START, _MOVED, _FUSE = (Local(INT, name) for name in ("start", "moved", "fuse"))
_THEN_NULL = {type: [filled(type), lifted(None, array_of(type))] for type in PAIRS}
_Index = Literal["counter", "distance", "variable"]


class _Call(NamedTuple):
    start: int
    limit: int
    offset: int
    fuse: int = -1
    """The trip that divides by zero."""


class _Sweep:
    """A loop over `a[scale * x + offset]`, and calls that put it at either end of the array.

    `follows` says what `x` is: the counter, its distance from the start, or that distance kept in a variable.
    """

    def __init__(self, random: Random, counter: Counter, follows: _Index = "counter") -> None:
        self.random, self.counter, self.follows = random, counter, follows
        self.scale = random.choice([1, 1, -1, 2, -2] if abs(counter.stride) == 1 else [1, -1])
        self.width = random.choice([0, 0, 1])
        """A second access is so much further on."""
        self.limit_is_a_sum, self.has_second_exit = random.random() < 0.3, random.random() < 0.2
        self.most = (LENGTH - 1 - self.width) // abs(self.scale * counter.stride) + 1

    def call(self, trips: int, at_end: bool, beyond: int = 0, start: int | None = None) -> _Call:
        counter = self.counter
        start = self.random.randint(-3, 9) if start is None else start
        origin = start if self.follows == "counter" else 0
        ends = [self.scale * (origin + trip * counter.stride) for trip in (0, max(trips, 1) - 1)]
        offset = LENGTH - 1 - self.width - max(ends) + beyond if at_end else -min(ends) - beyond
        return _Call(start, start + counter.reach(trips, self.random.randrange(abs(counter.stride))), offset)

    def usual(self, trips: int, start: int | None = None) -> _Call:
        """It starts at the end of the array that it moves away from."""
        return self.call(trips, self.scale * self.counter.stride < 0, start=start)

    def off_by_one(self, at_end: bool) -> _Call:
        return self.call(self.random.randint(2, self.most), at_end, beyond=1)

    def overrun(self) -> _Call:
        """All calls are short, so that a range which is wrongly placed may still be in the array."""
        self.most = 1
        return self.call(2, self.scale * self.counter.stride > 0, beyond=1)

    def off_at_once(self) -> _Call:
        """The limit is behind the start, which does not stop a loop that tests last."""
        return self.call(-2, self.scale * self.counter.stride > 0, beyond=1)

    def limit_at_an_end_of_the_ints(self, is_ahead: bool) -> _Call:
        """The counter starts so far back that the offset, added to that limit, overflows."""
        start = -self.counter.direction * self.random.randint(LENGTH + 5, 30)
        inset = self.random.choice([0, 1, 4] if is_ahead else [0, 1])
        return self.usual(1, start)._replace(
            limit=MAX - inset if is_ahead == (self.counter.stride > 0) else MIN + inset
        )

    def limit_overflows(self) -> _Call:
        """With a second exit the loop is not unrolled, so no check that unrolling adds can hide a fault."""
        self.limit_is_a_sum = self.has_second_exit = True
        return self.limit_at_an_end_of_the_ints(is_ahead=True)

    def counter_overflows(self) -> _Call:
        """By the least that it can."""
        end = MAX if self.counter.stride > 0 else MIN
        ahead = self.counter.lead if self.counter.lead * self.counter.stride > 0 else 0
        start = end + self.counter.direction - ahead - 2 * self.counter.stride
        return self.usual(2, start)._replace(limit=start + self.counter.reach(2))

    def limit_is_missed(self) -> _Call:
        call = self.usual(2 if abs(self.counter.stride) > 1 else 0)
        return call._replace(limit=call.limit - self.counter.direction)

    def fails_midway(self) -> _Call:
        return self.usual(self.most)._replace(fuse=self.random.randint(1, 3))

    def kernel(self, family: str, last: _Call, last_is_null: bool = False) -> Kernel:
        random, type = self.random, self.random.choice([INT, INT, *PAIRS])
        known = last.start if abs(last.start) < LENGTH and random.random() < 0.3 else None
        calls = [
            self.call(self.most, False, 0, known),
            self.call(random.randint(1, self.most), True, 0, known),
        ]
        # A wrong check may fail where it should pass, and be gone by the last call.
        calls = [*calls, last] if last_is_null or random.random() < 0.6 else [last]
        added = (-5 if last.limit > 0 else 5) * self.limit_is_a_sum
        calls = [call._replace(limit=call.limit - added) for call in calls]
        a, b = Local(array_of(type), "a"), Local(array_of(type), "b")
        parameters = [Parameter(a, _THEN_NULL[type], 2) if last_is_null else Parameter(a, PAIRS[type], 3)]
        for place, variable in enumerate([_START, LIMIT, OFFSET, _FUSE][: 3 + (last.fuse >= 0)]):
            parameters.append(Parameter(variable, constants(INT, (wrapped(INT, it[place]) for it in calls))))
        parameters += [Parameter(b, PAIRS[type])] * self.width  # It is `a` in every other call.

        start = _START if known is None else lifted(known)
        moving = {"counter": COUNTER, "distance": COUNTER - start, "variable": _MOVED}[self.follows]
        index = moving * self.scale + OFFSET
        here, further = Element(a, index), Element(b, index + 1)
        body = [*(self._two_accesses(here, further) if self.width else self._one_access(here))]
        body += [mixed_in(lifted(60) / (_FUSE - TRIP))] * (last.fuse >= 0)
        body += [If(compare(TRIP, "==", LENGTH + 1), [Jump("break", COUNTER)])] * self.has_second_exit
        body += [Increment(TRIP), Increment(_MOVED, self.counter.stride)]
        loop = self.counter.loop(start, LIMIT + added if added else LIMIT, body)
        return summing(
            family, parameters, len(calls), [Declare(_MOVED, lifted(0)), *surrounded(random, loop)]
        )

    def _one_access(self, element: Element) -> Block:
        swapped = Local(INT, "swapped")
        forms: list[Block] = [
            [mixed_in(element)],
            [element.set(COUNTER.to(widened(element.type)), "+")],
            [Declare(swapped, OLD), OLD.set(SUM), SUM.set(swapped - element.to(INT))],
            [If(compare(TRIP & 3, "!=", 1), [mixed_in(element)])],
        ]
        return self.random.choices(forms, [3, 3, 3, 1])[0]

    def _two_accesses(self, one: Element, other: Element) -> Block:
        source, target = self.random.sample([one, other], 2)
        forms: list[Block] = [
            [target.set(source + 1)],
            [target.set(OLD.to(widened(target.type))), OLD.set(source.to(INT) + 1)],
        ]
        return self.random.choice(forms)


_FAMILIES: list[tuple[str, _Index, Callable[[_Sweep], _Call]]] = [
    ("loops that go below an array", "counter", partial(_Sweep.off_by_one, at_end=False)),
    ("loops that go above an array", "counter", partial(_Sweep.off_by_one, at_end=True)),
    ("loops that overrun", "distance", _Sweep.overrun),
    ("loops with a second counter", "variable", _Sweep.overrun),
    ("loops with a limit behind them", "counter", _Sweep.off_at_once),
    (
        "loops with a limit behind them",
        "counter",
        partial(_Sweep.limit_at_an_end_of_the_ints, is_ahead=False),
    ),
    ("loops with a distant limit", "counter", partial(_Sweep.limit_at_an_end_of_the_ints, is_ahead=True)),
    ("limits that overflow", "counter", _Sweep.limit_overflows),
    ("counters that overflow", "distance", _Sweep.counter_overflows),
]


def kernels() -> Iterator[Kernel]:
    random = Random(0)
    for family, follows, last_call in _FAMILIES:
        for sweep in [_Sweep(random, counter, follows) for counter in counters(random)]:
            yield sweep.kernel(family, last_call(sweep))
    for number, counter in enumerate(counters(random)):
        if counter.relation == "!=":
            for size in (1, 2) if counter.tests_first else (1,):
                sweep = _Sweep(random, counter._replace(stride=counter.direction * size))
                yield sweep.kernel("counters that miss their limit", sweep.limit_is_missed())
        else:
            sweep = _Sweep(random, counter)
            yield sweep.kernel("loops that throw midway", sweep.fails_midway())
            if counter.tests_first:
                yield sweep.kernel("loops over null", sweep.usual(number // 2 % 2), last_is_null=True)

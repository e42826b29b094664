"""Loops: bounds that a compiler may prove, bounds that move, and checks that are the same on every trip."""

from collections.abc import Iterator, Sequence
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
from lab.checks.java.types import BYTE, DOUBLE, INT, LONG, OBJECT, array_of, widened
from lab.checks.kernels import Inputs, Kernel, Parameter
from lab.checks.world import LEAF, NODE

COUNTER, TRIP, SUM, OLD = (Local(INT, name) for name in ("i", "trip", "sum", "old"))
LIMIT, OFFSET = Local(INT, "limit"), Local(INT, "offset")
LENGTH = 12
MIN, MAX = limits(INT)


def filled(type: str, length: int = LENGTH) -> Expression:
    return ArrayOf(array_of(type), constants(widened(type), range(3, 3 + 7 * length, 7)))


PAIRS = {type: [filled(type), filled(type)] for type in (INT, LONG, BYTE, DOUBLE)}
_THEN_SHORTER = [filled(INT), filled(INT, LENGTH - 1)]


class Counter(NamedTuple):
    """`for (i = start; i + lead RELATION limit; i += stride)`. For a negative stride, `<` stands for `>`."""

    relation: str
    stride: int
    lead: int
    tests_first: bool

    @property
    def direction(self) -> int:
        return 1 if self.stride > 0 else -1

    def loop(self, start: Expression, limit: Expression, body: Block, tested: Expression = COUNTER) -> Loop:
        relation = self.relation if self.stride > 0 else self.relation.replace("<", ">")
        test = compare(tested + self.lead if self.lead else tested, relation, limit)
        return Loop(COUNTER, start, test, self.stride, body, self.tests_first)

    def reach(self, trips: int, slack: int = 0) -> int:
        """From the start to a limit that gives so many trips, with `slack` to spare."""
        beyond = {"<": 1 + slack, "<=": slack, "!=": abs(self.stride)}[self.relation]
        return (trips - 1) * self.stride + self.lead + self.direction * beyond


def counters(random: Random) -> Iterator[Counter]:
    for relation, direction, tests_first in product(("<", "<=", "!="), (1, -1), (True, False)):
        size = random.choice([1, 1, 1, 2] if relation == "!=" else [1, 1, 2, 3])
        yield Counter(relation, direction * size, random.choice([0, 0, 0, 1, -1, 2]), tests_first)


def summing(family: str, parameters: Sequence[Parameter], calls: int, body: Block) -> Kernel:
    before = [Declare(each, lifted(number)) for number, each in enumerate([TRIP, SUM, OLD])]
    return Kernel(family, Inputs(parameters, calls), [*before, *body, Return(SUM * 16 + TRIP + OLD)], INT)


def mixed_in(value: Expression) -> Expression:
    return SUM.set(SUM * 5 + value.to(INT))


def surrounded(random: Random, loop: Loop) -> Block:
    """With something that the interpreter must find as it was, if it takes over at the loop."""
    kept, caught = Local(NODE, "kept"), Local(world.RUNTIME_EXCEPTION, "e")
    number = world.field(kept, INT)
    attempt = Try([loop], [Catch(caught, [mixed_in(lifted(-1))])])
    locked: Block = [Declare(kept, world.new(LEAF, 9)), Synchronized(kept, [attempt]), mixed_in(number)]
    forms: list[Block] = [[loop], [attempt], [repeat(Local(INT, "again"), 2, [loop])], locked]
    return random.choices(forms, [8, 3, 1, 1])[0]


def whole_arrays() -> Iterator[Kernel]:
    """The bounds come from a length, so a compiler may prove them. Each is off by one, or by an array."""
    random, a, b = Random(0), Local(array_of(INT), "a"), Local(array_of(INT), "b")
    for counter in (each._replace(stride=each.direction) for each in counters(random)):
        for early, late, indexed in [(1, 0, a), (0, 1, a), (0, 0, b)][: 2 + counter.tests_first]:
            shift, step = random.choice([0, 0, 1, -2]), counter.direction
            first, last = [lifted(shift), Length(a) + (shift - 1)][::step]
            loop = counter.loop(
                first - early * step,
                last + counter.reach(1 + late),
                [mixed_in(Element(indexed, COUNTER - shift))],
            )
            arrays = [Parameter(a, PAIRS[INT]), Parameter(b, _THEN_SHORTER)][: 1 + (indexed is b)]
            yield summing("loops over a whole array", arrays, len(arrays), [loop])


def counter_ranges() -> Iterator[Kernel]:
    """A counter with known bounds is compared with the values at its ends, the one that stops it included."""
    random = Random(1)
    for counter in counters(random):
        trips, seen = random.choice([3, 19]), Local(INT, "seen")
        start = random.choice([0, -5, (MAX - 2 if counter.stride > 0 else MIN + 2) - trips * counter.stride])
        ends = start, start + (trips - 1) * counter.stride, start + trips * counter.stride
        tests = [mixed_in(Choice(compare(seen, "==", end), lifted(1), lifted(0))) for end in ends]
        limit = lifted(start + counter.reach(trips))
        loop = counter.loop(lifted(start), limit, [seen.set(COUNTER), *tests], tested=seen.set(COUNTER))
        yield summing("ranges of counters", [], 1, [Declare(seen, lifted(0)), loop, *tests])


def moving_limits() -> Iterator[Kernel]:
    """The limit, the array or the counter itself changes on the way."""
    a, b = Local(array_of(INT), "a"), Local(array_of(INT), "b")
    arrays = [
        Parameter(a, _THEN_SHORTER, 2),
        Parameter(b, _THEN_SHORTER[::-1]),
        Parameter(LIMIT, [lifted(5)]),
    ]
    changes: list[tuple[Expression, Block]] = [
        (LIMIT, [LIMIT.set(COUNTER & 1 | 1, "+")]),
        (Element(a, 1), [Element(a, COUNTER).set(LENGTH + 1)]),
        (Length(a), [a.set(b)]),
        (Length(a), [If(compare(COUNTER, "==", LENGTH - 1), [a.set(b)])]),
        (Length(a), [If(compare(COUNTER, "==", 2), [COUNTER.set(-3)])]),
    ]
    for (limit, change), tests_first in product(changes, (True, False)):
        loop = Counter("<", 1, 0, tests_first).loop(
            lifted(0), limit, [*change, mixed_in(Element(a, COUNTER))]
        )
        yield summing("loops whose bounds move", arrays, 1, [loop])
    # A `while` loop, in which each `continue` is a back edge with a step of its own.
    for other, is_first in product([Increment(COUNTER, by) for by in (2, -2, -4)], (True, False)):
        steps = [other, Increment(COUNTER)] if is_first else [Increment(COUNTER), other]
        early = If(compare(TRIP, "==" if is_first else "!=", 3), [steps[0], Jump("continue", COUNTER)])
        body: Block = [mixed_in(Element(a, COUNTER)), Increment(TRIP), early, steps[1]]
        loop = Loop(COUNTER, lifted(0), compare(COUNTER, "<", Length(a)), 0, body)
        yield summing("loops with two steps", arrays[:1], 1, [loop])


def second_counters() -> Iterator[Kernel]:
    """The index has a stride of its own, in every ratio to the counter's. Its last trip leaves the array."""
    a, index = Local(array_of(INT), "a"), Local(INT, "index")
    for stride, own in product((1, 2, 3, -2), (1, 3, 4, -1, -3)):
        counter, trips = Counter("<", stride, 0, True), 3
        first = (LENGTH if own > 0 else -1) - (trips - 1) * own
        loop = counter.loop(lifted(0), LIMIT, [mixed_in(Element(a, index)), Increment(index, own)])
        parameters = [Parameter(a, PAIRS[INT]), Parameter(LIMIT, constants(INT, [counter.reach(trips)]))]
        yield summing("loops with a second counter", parameters, 1, [Declare(index, lifted(first)), loop])


def several_indices() -> Iterator[Kernel]:
    """Two accesses, in either order, that may seem to share their checks. Only one leaves the array."""
    a, trips = Local(array_of(INT), "a"), 5
    inside = [COUNTER, COUNTER * 2 + 1, OFFSET - COUNTER]
    outside = [COUNTER * 3, COUNTER + OFFSET, COUNTER - OFFSET, lifted(3) - COUNTER, OFFSET - COUNTER * 3]
    numbers = [Parameter(LIMIT, constants(INT, [trips])), Parameter(OFFSET, constants(INT, [LENGTH - 4]))]
    for indices, order in product(product(inside, outside), (1, -1)):
        loop = repeat(COUNTER, LIMIT, [mixed_in(Element(a, index)) for index in indices[::order]])
        yield summing("loops with several indices", [Parameter(a, PAIRS[INT]), *numbers], 1, [loop])


def invariants() -> Iterator[Kernel]:
    """A check is the same on every trip. It fails in the last call, or would if the loop came to it."""
    random, a, node, thing = Random(2), Local(array_of(INT), "a"), Local(NODE, "node"), Local(OBJECT, "thing")
    numbers = Parameter(OFFSET, constants(INT, [3, 0]))
    checked: list[tuple[Parameter, Expression]] = [
        (Parameter(node, [world.new(NODE), lifted(None, NODE)]), world.field(node, INT).set(COUNTER, "+")),
        (Parameter(thing, [world.new(LEAF), world.new(world.STRANGER)]), world.field(thing.to(NODE), INT)),
        (numbers, COUNTER / OFFSET),
        (numbers, Element(a, OFFSET - 1)),
    ]
    for (parameter, value), trips in product(checked, ([9, 3], [9, 0], [3, 1])):
        early = [If(compare(LIMIT, "==", COUNTER + 1), [Jump("break", COUNTER)])] * (trips[1] == 1)
        loop = repeat(COUNTER, LIMIT, [Element(a, COUNTER).set(SUM, "+"), *early, mixed_in(value)])
        parameters = [Parameter(a, PAIRS[INT]), parameter, Parameter(LIMIT, constants(INT, trips))]
        yield summing("invariant checks", parameters, 2, surrounded(random, loop))

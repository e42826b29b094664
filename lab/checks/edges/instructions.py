"""What a back end does with one instruction: intrinsics, choices between values, and dense switches."""

from collections.abc import Iterator, Sequence
from itertools import product

from lab.checks import world
from lab.checks.edges.values import DISTANCES, EDGES, FEW, constants, limits
from lab.checks.java.expressions import Choice, Compare, Constant, Expression, binary, compare, lifted
from lab.checks.java.objects import Signature
from lab.checks.java.places import Local
from lab.checks.java.statements import Block, Case, Declare, If, Return, Switch, repeat
from lab.checks.java.types import BITS, FLOATS, INT, INTEGERS, wrapped
from lab.checks.kernels import Inputs, Kernel, Parameter, combinations, sharing
from lab.checks.world import NODE

_COUNTS = "bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros"
_ROTATIONS = "rotateLeft", "rotateRight"


def _on_bits(name: str, value: Expression, *distance: Expression) -> Expression:
    owner = world.jdk_class("Integer" if value.type == INT else "Long")
    parameters = (value.type, *(INT for _ in distance))
    return Signature(owner, name, parameters, value.type if distance else INT)(value, *distance)


def intrinsics() -> Iterator[Kernel]:
    """On any value, on constants, and on a known range. Testing the result shows the range that it got."""
    for type in INTEGERS:
        x, n, width = Local(type, "x"), Local(INT, "n"), BITS[type]
        ends = constants(type, [0, -1, 12, limits(type)[0]])
        ranged = [x & 255, x >> width - 2, (x & 7) + 1, (x & 7) - 7, binary(">>>", x, 1) + limits(type)[0]]
        found = [_on_bits(name, value) for name, value in product(_COUNTS, [x, *ends, *ranged])]
        found += [compare(_on_bits(name, x), "==", end) for name, end in product(_COUNTS, (0, width))]
        distances = [n, *constants(INT, [0, 1, width - 1, width + 3, -8])]
        found += [_on_bits(name, x, distance) for name, distance in product(_ROTATIONS, distances)]
        found += [_on_bits(name, FEW[type][-3], each) for name, each in product(_ROTATIONS, distances[:5:2])]
        for value in [x, *ranged]:
            size = world.math("abs", value)
            found += [size, compare(size, "<", 0), compare(size, ">", 1)]
        for name, (left, right) in product(("min", "max"), zip(ranged, [*ranged[1:], ends[0]], strict=True)):
            found += [extreme := world.math(name, left, right), compare(extreme, "<", 1)]
        values = [*FEW[type], *EDGES[type][::5]]
        inputs = Inputs([Parameter(x, values), Parameter(n, DISTANCES[type])], len(values))
        yield from sharing("intrinsics", inputs, found)
    for type in FLOATS:
        x, zeros = Local(type, "x"), constants(type, [0.0, -0.0, float("nan")])
        found = [world.math(name, x, each) for name, each in product(("min", "max"), [x, *zeros])]
        found += [world.math(name, each, x) for name, each in product(("min", "max"), zeros)]
        found += [world.math("abs", each) for each in zeros]
        yield from sharing("intrinsics", combinations(Parameter(x, FEW[type])), found)


def choices() -> Iterator[Kernel]:
    """Of a loop's variable, on either side; of two values at once; and of references."""
    trip = Local(INT, "trip")
    for type in INTEGERS:
        x, y, kept = Local(type, "x"), Local(type, "y"), Local(type, "kept")
        inputs = Inputs([Parameter(x, FEW[type]), Parameter(y, FEW[type][::2])], 2 * len(FEW[type]))
        step, is_less = y.set(y * 3 + 1), Compare("<", x, y)
        bodies: list[Block] = [
            [x.set(Choice(is_less, y, x)), step],
            [x.set(Choice(is_less, x, y)), step],
            [x.set(world.math("min", y, x)), step],
            [If(is_less, [Declare(kept, x), x.set(y), y.set(kept)]), step],
        ]
        # Both variables are made of the choice, so each wants the register in which it is made.
        for test, sides, order in product((is_less, compare(trip, "==", 1)), ((x, y), (y, x)), (1, -1)):
            bodies.append(
                [Declare(kept, Choice(test, *sides)), *[x.set(kept + 3), y.set(kept ^ 21)][::order]]
            )
        for body in bodies:
            yield Kernel("conditional moves", inputs, [repeat(trip, 3, body), Return(x * 31 + y)], type)
    p, q, n = Local(NODE, "p"), Local(NODE, "q"), Local(INT, "n")
    nodes = [world.new(NODE, 1), world.new(NODE, 2), Constant(NODE, None)]
    inputs = combinations(Parameter(p, nodes), Parameter(q, nodes), Parameter(n, constants(INT, [1, 0])))
    for value in (
        world.field(Choice(compare(n, ">", 0), p, q), INT),
        Choice(compare(p, "!=", None), world.field(p, INT), n),
        Choice(compare(n, "!=", 0), lifted(7) / n, n),
    ):
        yield Kernel("conditional moves", inputs, [Return(value)], INT)


def tables() -> Iterator[Kernel]:
    """Every key from just below each run of cases to just above it, and those that are 2^31 away."""
    x, (low, high) = Local(INT, "x"), limits(INT)
    holes = [0, 1, 2, 4, 5, 8, 9, 10]
    for first, selector in [
        *((first, x) for first in (0, 1, -4, 120, low, low + 7, high - 10)),
        *((0, selector) for selector in (x & 7, x & 15, x & 255, x % 11, (x & 15) - 9, x >> 28)),
        (-8, world.math("min", x, lifted(2))),
    ]:
        keys = [first + each for each in holes]
        yield _switch(x, keys, _cases(selector, keys))
    keys = [*range(-1000, -992), 0, *range(1000, 1008)]
    yield _switch(x, keys, _cases(x, keys))
    yield _switch(x, range(8), _assignments(x))
    # What is below this tree's keys, and what is above them, go different ways.
    yield _switch(x, range(10, 18), _search(x, range(10, 19)))
    # A test before the switch takes the keys on one side, and so becomes one more case of its table.
    for first, (relation, step) in product((0, 3), [("<", 0), ("<", -1), (">", 10), (">", 11), ("==", -1)]):
        keys, early = [first + each for each in holes], compare(x, relation, first + step)
        yield _switch(x, keys, [If(early, [Return(lifted(-7))]), *_cases(x, keys)])


def _cases(selector: Expression, keys: Sequence[int]) -> Block:
    """Some share their code, some fall through, and some bring a value of their own to the merge."""
    total = Local(INT, "total")
    cases = [
        Case(key, [] if n % 7 == 3 else [total.set(1 << n, "+")], falls_through=n % 7 in (1, 3))
        for n, key in enumerate(keys)
    ]
    return [Declare(total, lifted(0)), Switch(selector, cases), Return(total)]


def _assignments(x: Local) -> Block:
    """Cases with no code of their own, any two of which agree on some of the values that they bring."""
    bits = [Local(INT, name) for name in "abc"]
    cases = [Case(key, [bit.set(key >> n & 1) for n, bit in enumerate(bits)]) for key in range(8)]
    number = bits[0] * 100 + bits[1] * 10 + bits[2]
    return [*(Declare(bit, lifted(1)) for bit in bits), Switch(x, cases), Return(number)]


def _search(x: Local, keys: Sequence[int]) -> Block:
    if len(keys) == 1:
        return [If(compare(x, "==", keys[0]), [Return(x * 3)]), Return(lifted(-keys[0]))]
    half = len(keys) // 2
    return [If(compare(x, "<", keys[half]), _search(x, keys[:half])), *_search(x, keys[half:])]


def _switch(x: Local, keys: Sequence[int], body: Block) -> Kernel:
    near = {key + step for key in keys for step in (-2, -1, 0, 1, 2)}
    far = {keys[0] + 2**31, *limits(INT), 255, 5 << 28}
    values = constants(INT, sorted({wrapped(INT, key) for key in near | far}))
    return Kernel("switches", combinations(Parameter(x, values)), body, INT)

"""What the compiler knows of a value from its declared type, and after paths have met."""

from collections.abc import Iterator
from itertools import permutations, product

from lab.checks import world
from lab.checks.edges.arithmetic import unary
from lab.checks.edges.values import FEW, constants, limits
from lab.checks.java.classes import static_method
from lab.checks.java.expressions import Choice, Compare, Constant, Expression, compare, lifted
from lab.checks.java.objects import ClassOf, InstanceOf, Length, NewArray, Text
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import Block, Declare, Return, repeat
from lab.checks.java.types import BOOLEAN, BYTE, CHAR, INT, INTEGERS, NUMBERS, OBJECT, SHORT, array_of
from lab.checks.kernels import Kernel, Parameter, combinations, sharing
from lab.checks.world import LEAF, NODE, TWIG, new

_ENDS = {BOOLEAN: (0, 1), BYTE: (-128, 127), CHAR: (0, 65535), SHORT: (-32768, 32767)}
_N = Local(INT, "n")
_TRIPS = combinations(Parameter(_N, constants(INT, [0, 1, 2, 3])))


def _probes(value: Expression, low: int, high: int) -> list[Expression]:
    ends = [compare(value, ">", low), compare(value, "<", high), compare(value, "<", 0)]
    return [value + 0, *ends, *unary(value), value & 255, value & 65535, value >> 8, value % 4]


def declared() -> Iterator[Kernel]:
    """A narrow value reaches both ends of its type, wherever it comes from."""
    for type, (low, high) in _ENDS.items():
        v, node, array = Local(type, "v"), Local(NODE, "node"), Local(array_of(type), "array")
        callee = static_method(world.own_class(f"OpaqueNarrow{type}"), "same", [v], type, [Return(v)])
        body: Block = [
            Declare(node, new(NODE)),
            Declare(array, NewArray(array.type, 1)),
            world.overwrite(type)(node, array, v),
        ]
        inputs = combinations(Parameter(v, constants(type, [low, high, high // 2 + 1, low])))
        read, result = Local(INT, "read"), callee.signature(v)
        for source in [v, world.field(node, type), Element(array, 0), world.static(type), result]:
            yield Kernel(
                "declared types",
                inputs,
                [*body, Declare(read, source)],
                expressions=_probes(read, low, high),
                callees=[callee] * (source is result),
            )
    array = Local(array_of(BYTE), "array")
    lengths = [0, 1, 300, 70_000]
    inputs = combinations(Parameter(_N, constants(INT, lengths)))
    given = [Declare(array, world.opaque(NewArray(array.type, _N).to(OBJECT)).to(array.type))]
    yield from sharing("declared types", inputs, _probes(Length(array), 0, lengths[-1]), given)


def merged_constants() -> Iterator[Kernel]:
    """Constants that are equal, or nearly so, are not the same."""
    is_first = compare(_N, "==", 0)
    for type in NUMBERS:
        pairs = permutations([*FEW[type][:3], *FEW[type][-2:]], 2)
        yield from sharing("merged constants", _TRIPS, [Choice(is_first, *pair) for pair in pairs])
    objects = [Text("a"), Text("b"), ClassOf(NODE), ClassOf(LEAF), Constant(OBJECT, None)]
    tests = [Compare("==", a, b) for a, b in product(objects, repeat=2)]
    tests += [Compare("==", Choice(is_first, a, b, OBJECT), a) for a, b in permutations(objects, 2)]
    yield from sharing("merged constants", _TRIPS, tests)


def carried() -> Iterator[Kernel]:
    """What is true of a value before a loop need not be after a trip."""
    trip = Local(INT, "trip")
    for type in INTEGERS:
        v, high = Local(type, "v"), limits(type)[1]
        for first, step in [
            (0, v + 1),
            (1, v - 1),
            (high - 1, v + 1),
            (5, v * -3),
            (0, v | 256),
            (7, v >> 1),
        ]:
            body: Block = [Declare(v, Constant(type, first)), repeat(trip, _N, [v.set(step)])]
            seen = [
                v + 0,
                compare(v, "<", 0),
                compare(v, "==", first),
                compare(v, ">", first),
                v & 255,
                v % 4,
            ]
            yield Kernel("values that loops carry", _TRIPS, body, expressions=seen)
    o, last = Local(NODE, "o"), Local(NODE, "last")
    for pair in permutations([new(NODE), new(LEAF), new(TWIG), Constant(NODE, None)], 2):
        body = [Declare(o, pair[0]), Declare(last, o), repeat(trip, _N, [last.set(o), o.set(pair[1])])]
        seen = [InstanceOf(it, type) for it in (o, last) for type in (NODE, LEAF, TWIG)]
        mixed = Choice(compare(o, "==", None), lifted(0), world.MIX(o, _N))
        yield Kernel(
            "values that loops carry", _TRIPS, body, expressions=[*seen, Compare("==", o, last), mixed]
        )

"""Many values alive at once: across calls, round loops, into handlers, and where the code deoptimizes."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from lab.checks import world
from lab.checks.edges.values import EDGES, FEW, constants
from lab.checks.java.classes import static_method
from lab.checks.java.expressions import Constant, Expression, binary, compare, lifted
from lab.checks.java.objects import NewArray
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
    BITS,
    BOOLEAN,
    FLOATS,
    INT,
    INTEGERS,
    LONG,
    NARROW,
    NUMBERS,
    OBJECT,
    PRIMITIVES,
    array_of,
    widened,
)
from lab.checks.kernels import Inputs, Kernel, Parameter, combinations
from lab.checks.world import NODE

_SUM, _TRIP, _N = Local(LONG, "sum"), Local(INT, "trip"), Local(INT, "n")
# As a divisor or an index, only the zero throws. It comes twice: to deoptimize, and then in the new code.
_COUNTS = Parameter(_N, constants(INT, [1, 2, 3, 0, 2, 0, 1]))
_CROWDS = (3, 8, 18)
"""Fewer values than there are registers, about as many, and more."""
_LONG_ARRAY = 6000
"""A few of these are more than compiled code allocates without the runtime."""


def _checksum(values: Sequence[Expression]) -> Block:
    return [*(_SUM.set(_SUM * 1_000_003 + world.as_long(value)) for value in values), Return(_SUM)]


def _inputs(variables: Sequence[Local], random: Random) -> Inputs:
    parameters = [Parameter(each, random.sample(FEW[each.type], 7)) for each in variables]
    return Inputs([_COUNTS, *parameters], len(_COUNTS.values))


def _edge(variable: Local, random: Random) -> Constant:
    return random.choice(EDGES[variable.type])


def _crowds(random: Random) -> Iterator[list[Local]]:
    for size, types in product(_CROWDS, (INTEGERS, FLOATS, NUMBERS)):
        yield [Local(random.choice(types), f"v{number}") for number in range(size)]


def _stirred(variables: Sequence[Local], random: Random) -> Block:
    """Some change places, which takes a cycle of moves. Others meet instructions with fixed registers."""
    stirring: list[Statement] = []
    for type in NUMBERS:
        alike = [each for each in variables if each.type == type]
        cycle = random.sample(alike, min(len(alike), random.choice([2, 3, 5])))
        if cycle:
            spare = Local(type, f"spare{type}")
            moves = zip(cycle, [*cycle[1:], spare], strict=True)
            stirring += [Declare(spare, cycle[0]), *(target.set(source) for target, source in moves)]
        for target in (each for each in alike if each not in cycle):
            symbol, other = (
                random.choice([*"+-*/", *["%", "<<", ">>"] * (type in BITS)]),
                random.choice(alike),
            )
            right = (
                other.to(INT)
                if symbol in ("<<", ">>")
                else other | 1
                if symbol in "/%" and type in BITS
                else other
            )
            stirring.append(target.set(binary(symbol, random.choice(alike), right)))
    return stirring


def _interruptions(variables: Sequence[Local], random: Random) -> list[Block]:
    """Each makes the compiler say, or change, where every value is."""
    any_one, caught = random.choice(variables), Local(world.RUNTIME_EXCEPTION, "e")
    division = _SUM.set(_SUM + (lifted(60) / _N).to(LONG))
    return [
        [If(compare(_TRIP, "==", _N - 1), [each.set(_edge(each, random)) for each in variables])],
        [any_one.set(world.opaque(any_one))],
        [world.static(OBJECT).set(NewArray(array_of(INT), _N * _LONG_ARRAY))],
        [Try([division, *_stirred(variables, random)], [Catch(caught, [_SUM.set(7, "+")])])],
    ]


def kernels() -> list[Kernel]:
    return [*_registers(), *_arguments(), *_results(), *_rebuilt_objects()]


def _registers() -> Iterator[Kernel]:
    random = Random(0)
    for variables in _crowds(random):
        for interruption in _interruptions(variables, random):
            loop = repeat(_TRIP, _N + 1, [*_stirred(variables, random), *interruption])
            body: Block = [Declare(_SUM, Constant(LONG, 0)), loop, *_checksum(variables)]
            yield Kernel("registers", _inputs(variables, random), body, LONG)


def _arguments() -> Iterator[Kernel]:
    """They are passed on in another order, to a method that is not inlined."""
    random = Random(0)
    for number, variables in enumerate(_crowds(random)):
        passed = random.sample(variables, len(variables))
        start = Declare(_SUM, Constant(LONG, 0))
        callee = static_method(
            world.own_class(f"Opaque{number}"), "take", passed, LONG, [start, *_checksum(passed)]
        )
        fixed = [callee.signature(*(_edge(each, random) for each in passed)) for _ in range(3)]
        calls: Block = [Declare(_SUM, callee.signature(*passed)), *(_SUM.set(each, "+") for each in fixed)]
        body = [*calls, *_checksum(variables[::2])]
        yield Kernel("arguments", _inputs(variables, random), body, LONG, callees=[callee])


def _results() -> Iterator[Kernel]:
    """The JVM narrows what a method returns, inlined or not."""
    x = Local(INT, "x")
    for type, name in product((BOOLEAN, *NARROW), ("Inlined", "Opaque")):
        callee = static_method(world.own_class(name + type), "narrow", [x], type, [Return(x)])
        body = [Return(callee.signature(x) + 1)]
        yield Kernel("results", combinations(Parameter(x, FEW[INT])), body, INT, callees=[callee])


def _rebuilt_objects() -> Iterator[Kernel]:
    """An object that was optimized away is needed after all, perhaps locked, or in an inlined call."""
    random, caught = Random(0), Local(world.RUNTIME_EXCEPTION, "e")
    for number, (type, form) in enumerate(product(PRIMITIVES, range(4))):
        v, node, array = Local(widened(type), "v"), Local(NODE, "node"), Local(array_of(type), "array")
        value = v & 1 if type == BOOLEAN else v
        places: list[Place] = [
            world.field(node, type),
            Element(array, 2),
            world.field(world.next_of(node), type),
        ]
        callee = static_method(
            world.own_class(f"Inlined{number}"), "divide", [_N], INT, [Return(lifted(60) / _N)]
        )
        trap = _SUM.set(world.as_long(v) + callee.signature(_N).to(LONG))
        later = places[0].set(Constant(v.type, 1))
        forms: list[Block] = [
            [trap, later],
            [Synchronized(node, [Synchronized(array, [trap]), later])],
            [Finally([trap], [later])],
            [If(compare(_N, "==", 0), [Throw(world.failure(node))]), later],
        ]
        body: Block = [
            Declare(_SUM, Constant(LONG, 0)),
            Declare(node, world.new(NODE, _N)),
            Declare(array, NewArray(array.type, 3)),
            *[world.next_of(node).set(world.new(world.LEAF))] * (form % 2),
            *(place.set(value) for place in places),
            Try(forms[form], [Catch(caught, [_SUM.set(7)])]),
            *_checksum([*places, Element(array, 1), world.field(node, INT)]),
        ]
        yield Kernel("rebuilt objects", _inputs([v], random), body, LONG, callees=[callee])

"""What the JVM does besides an instruction's own work: it checks, initializes and dispatches, in order."""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from lab.checks import world
from lab.checks.edges.values import constants
from lab.checks.java.classes import Class, Method, static_method
from lab.checks.java.expressions import Choice, Constant, Expression, compare, lifted
from lab.checks.java.objects import InstanceOf, Length, New, NewArray, Signature, constructor
from lab.checks.java.places import Element, Field, Local, Static
from lab.checks.java.statements import (
    Block,
    Catch,
    Declare,
    If,
    Return,
    Statement,
    Synchronized,
    Throw,
    Try,
    repeat,
)
from lab.checks.java.types import INT, LONG, OBJECT, THROWABLE, VOID, array_of
from lab.checks.kernels import Kernel, Parameter, combinations
from lab.checks.world import FAILURE, LEAF, NODE, TRACE, new

_N = Local(INT, "n")
_TWICE = combinations(Parameter(_N, constants(INT, [1, 0, -1])), passes=2)
_LONG_LIST = 1500


def _mark(step: int) -> Expression:
    return TRACE.set(TRACE * 10 + step)


def unused_results() -> Iterator[Kernel]:
    """An operation throws, between the stores around it, although nothing needs its result."""
    node = Choice(compare(_N, "==", 0), Constant(NODE, None), Element(world.NODES, 0), NODE)
    leaf = Choice(compare(_N, "==", 0), Constant(LEAF, None), new(LEAF), LEAF)
    array = Choice(compare(_N, "==", 0), Constant(array_of(INT), None), world.static_array(INT))
    failure = Choice(compare(_N, "==", 0), Constant(FAILURE, None), world.failure(world.ESCAPED))
    operations: list[Statement] = [
        *(lifted(0, type) / _N.to(type) for type in (INT, LONG)),
        *(_N.to(type) % _N.to(type) for type in (INT, LONG)),
        *(_N.to(type) / 0 for type in (INT, LONG)),
        world.field(node, INT),
        world.field(leaf, LONG).set(5),
        world.IGNORE(leaf),
        world.IGNORE(node),
        Length(array),
        Element(array, _N),
        Element(array, _N).set(lifted(6) / (_N + 1)),
        Element(world.THINGS, _N + 2).to(NODE),
        Synchronized(node, []),
        If(compare(_N, "<=", 0), [Throw(failure)]),
        NewArray(array_of(NODE), _N),
        NewArray(array_of(array_of(INT)), 0, _N),
    ]
    for operation, is_caught in product(operations, (False, True)):
        body: Block = [_mark(1), operation, _mark(2)]
        if is_caught:
            kinds = [world.EXCEPTIONS[1], world.EXCEPTIONS[-1], THROWABLE]
            body = [Try(body, [Catch(Local(it, "e"), [_mark(step)]) for step, it in enumerate(kinds, 3)])]
        yield Kernel("unused results", _TWICE, body, watched=[TRACE])


def initializers() -> Iterator[Kernel]:
    """A class is initialized at its first use, and not before. Its initializer writes what was just read."""
    for number, is_compiled_first in product(range(5), (False, True)):
        owner = world.own_class(f"Lazy{number}{is_compiled_first}")
        value, this = Static(LONG, "value", owner), Local(owner, "this")
        methods = [
            static_method(owner, "<clinit>", [], VOID, [value.set(TRACE), _mark(9)]),
            static_method(owner, "five", [], INT, [Return(lifted(5))]),
            Method(constructor(owner), [this], [constructor(OBJECT)(this)]),
        ]
        uses = [
            value,
            value.set(3),
            methods[1].signature(),
            New(constructor(owner)),
            NewArray(array_of(owner), 1),
        ]
        use: Block = [_mark(1), uses[number], _mark(2)]
        body = [If(compare(_N, "<", 0), use)] if is_compiled_first else use
        classes = [Class(owner, methods, [value])]
        yield Kernel("class initializers", _TWICE, body, watched=[TRACE], classes=classes)


def inheritance() -> Iterator[Kernel]:
    """Three classes in a line. Each overrides, calls its parent's method, and hides its parent's field."""
    line = [world.own_class(name) for name in ("Elder", "Middle", "Youngest")]
    classes = []
    for number, (parent, owner) in enumerate(zip([OBJECT, *line], line, strict=False), 1):
        this = Local(owner, "this")
        age, inherited = Field(INT, "age", this), Signature(parent, "tell", (), INT, "special")
        methods = [
            Method(constructor(owner), [this], [constructor(parent)(this), age.set(number)]),
            Method(_tell(owner), [this], [Return(age if parent == OBJECT else inherited(this) * 10 + age)]),
        ]
        classes.append(Class(owner, methods, [age], parent))
    for number, declared in enumerate(line):
        o, made = Local(declared, "o"), [New(constructor(each)) for each in line[number:]]
        ages = [Field(INT, "age", Local(each, "o")) for each in line[: number + 1]]
        seen = [_tell(declared)(o), _tell(line[0])(o), InstanceOf(o, line[-1]), *ages]
        seen += [age.set(7 + step) + ages[0] for step, age in enumerate(ages)]
        yield Kernel("inheritance", combinations(Parameter(o, made)), [], expressions=seen, classes=classes)
        either = Declare(o, Choice(compare(_N, "==", 0), made[0], made[-1], declared))
        yield Kernel("inheritance", _TWICE, [either], expressions=seen, classes=classes)


def _tell(owner: str) -> Signature:
    return Signature(owner, "tell", (), INT, "virtual")


def grids() -> Iterator[Kernel]:
    grid = Local(array_of(array_of(array_of(LONG))), "grid")
    lengths = Length(grid) * 100 + Length(Element(grid, 1)) * 10 + Length(Element(Element(grid, 1), 0))
    yield Kernel("new arrays", _TWICE, [Declare(grid, NewArray(grid.type, 2, _N, 3)), Return(lengths)], INT)


def tight_handlers() -> Iterator[Kernel]:
    """A call that throws is the first and last instruction that a handler covers, or lies just outside."""
    caught = Local(FAILURE, "e")
    for name, form in product(("Inlined", "Opaque"), range(4)):
        throw = [Throw(world.failure(world.ESCAPED))]
        callee = static_method(world.own_class(f"{name}Failing{form}"), "fail", [], VOID, throw)
        fail, handler = callee.signature(), [Catch(caught, [_mark(5)])]
        forms: list[Block] = [
            [Try([fail], handler)],
            [fail, Try([_mark(1)], handler)],
            [Try([_mark(1)], handler), fail],
            [Try([fail], [Catch(caught, [fail])])],
        ]
        body = [Try(forms[form], [Catch(caught, [_mark(6)])])]
        yield Kernel("handlers", _TWICE, body, watched=[TRACE], callees=[callee])


def exhaustion() -> Iterator[Kernel]:
    """The stack runs out, an array is too large, and a list outgrows the allocation buffer."""
    # Each frame is large, so that few fill the stack.
    kept = [Local(LONG, f"kept{number}") for number in range(24)]
    descend = Signature(world.own_class("OpaqueDescent"), "descend", (LONG,) * len(kept), LONG)
    total = reduce(lambda sum, each: sum ^ each, kept, descend(*kept) + 1)
    body: Block = [descend(*[Constant(LONG, 1)] * len(kept))]
    yield Kernel("exhaustion", combinations(passes=3), body, callees=[Method(descend, kept, [Return(total)])])
    inputs = combinations(Parameter(_N, constants(INT, [1, 2**31 - 1])), passes=2)
    for type, length in [(LONG, _N), (INT, _N), (INT, lifted(2**31 - 1))]:
        yield Kernel("exhaustion", inputs, [world.static(OBJECT).set(NewArray(array_of(type), length))])
    head, link, trip = Local(NODE, "head"), Local(NODE, "link"), Local(INT, "trip")
    grow: Block = [Declare(link, new(LEAF, trip)), world.next_of(link).set(head), head.set(link)]
    walk = [TRACE.set(TRACE * 3 + world.MIX(head, trip).to(LONG)), head.set(world.next_of(head))]
    body = [Declare(head, world.ESCAPED), repeat(trip, _LONG_LIST, grow), repeat(trip, _LONG_LIST, walk)]
    yield Kernel("exhaustion", combinations(passes=2), body, watched=[TRACE])


def kernels() -> list[Kernel]:
    return [*inheritance(), *unused_results(), *tight_handlers(), *initializers(), *grids(), *exhaustion()]

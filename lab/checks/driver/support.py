"""What all drivers share: printing numbers, making the world, and checksums of what is in memory."""

from collections.abc import Sequence

from lab.checks import world
from lab.checks.java.classes import Class, Method, static_method
from lab.checks.java.expressions import Choice, Constant, Expression, binary, compare, lifted
from lab.checks.java.objects import ArrayOf, InstanceOf, Length, New, NewArray, Signature, constructor
from lab.checks.java.places import Element, Local, Static
from lab.checks.java.statements import Block, Declare, If, Loop, Return, repeat
from lab.checks.java.types import (
    CHAR,
    INT,
    LONG,
    OBJECT,
    PRIMITIVES,
    STRING,
    THROWABLE,
    VOID,
    array_of,
    class_type,
    is_reference,
    slots,
    wrapped,
)
from lab.checks.world import LEAF, MIXER, NODE, STRANGER, TWIG, new

PACKAGE = "driver"

_SUPPORT = class_type(f"{PACKAGE}/Support")
_LINE, _USED = Static(array_of(CHAR), "line", _SUPPORT), Static(INT, "used", _SUPPORT)
_LINE_LENGTH = 1024
_DIGIT_BITS, _ZERO = 6, ord("0")

PUT = Signature(_SUPPORT, "put", (LONG,))
END_LINE = Signature(_SUPPORT, "endLine", ())
RESET_WORLD = Signature(_SUPPORT, "resetWorld", ())
EXCEPTION_NUMBER = Signature(_SUPPORT, "exceptionNumber", (THROWABLE,), INT)
"""One more than its index in `world.EXCEPTIONS`, or -1."""

_FIELDS_CHECKSUM = Signature(_SUPPORT, "fieldsChecksum", (NODE,), LONG)
_IDENTIFY = Signature(_SUPPORT, "identify", (OBJECT,), LONG)
_SUM, _I = Local(LONG, "sum"), Local(INT, "i")


def numbers(line: str) -> list[int]:
    """Those that `put` wrote: base 64, the lowest digit first."""
    return [
        wrapped(LONG, sum(ord(digit) - _ZERO << _DIGIT_BITS * place for place, digit in enumerate(word)))
        for word in line.split()
    ]


def mixed(checksum: Expression, value: Expression) -> Expression:
    total = checksum + as_number(value)
    # Without the remainder, two wrong sign bits would cancel.
    return (total % 0x1B873593CC9E2D51 if slots(value.type) == 2 else total) * 0x5851F42D4C957F2D


def as_number(value: Expression) -> Expression:
    """A long: the value, or a checksum of the object."""
    if not is_reference(value.type):
        return world.as_long(value)
    return _checksum_for(value.type if value.type[1:] in PRIMITIVES else OBJECT)(value)


def support_class() -> Class:
    methods = [*_printing(), _reset_world(), _exception_number(), *_checksums()]
    return Class(_SUPPORT, methods, [_LINE, _USED])


def _checksum_for(type: str) -> Signature:
    return Signature(_SUPPORT, "checksum", (type,), LONG)


def _printing() -> list[Method]:
    value, stream = Local(LONG, "value"), class_type("java/io/PrintStream")
    digit = (value.to(INT) & 2**_DIGIT_BITS - 1) + _ZERO
    digits = [Element(_LINE, _I).set(digit), value.set(_DIGIT_BITS, ">>>"), _USED.set(_I + 2)]
    put: Block = [
        Loop(_I, _USED, compare(value, "!=", 0), 1, digits, tests_first=False),
        Element(_LINE, _USED - 1).set(ord(" ")),
    ]
    line = New(constructor(STRING, _LINE.type, INT, INT), _LINE, lifted(0), _USED)
    println = Signature(stream, "println", (STRING,), VOID, "virtual")
    return [
        static_method(_SUPPORT, "<clinit>", [], VOID, [_LINE.set(NewArray(_LINE.type, _LINE_LENGTH))]),
        Method(PUT, [value], put),
        Method(END_LINE, [], [println(Static(stream, "out", world.jdk_class("System")), line), _USED.set(0)]),
    ]


def _reset_world() -> Method:
    def fill(array: Static, *elements: Expression) -> Expression:
        return array.set(ArrayOf(array.type, elements))

    rows = [ArrayOf(array_of(type), [new(type, 8)]) for type in (LEAF, TWIG, NODE)]
    body = [
        *(world.static(type).set(None if type == OBJECT else 0) for type in world.STORED),
        *(
            world.static_array(type).set(NewArray(array_of(type), world.ARRAY_LENGTH))
            for type in world.STORED
        ),
        world.TRACE.set(0),
        world.ESCAPED.set(new(NODE, 1)),
        fill(world.NODES, new(NODE, 2), new(LEAF, 3), new(NODE, 4), Constant(NODE, None)),
        fill(world.THINGS, new(LEAF, 5), new(TWIG, 6), new(NODE, 7), new(STRANGER)),
        fill(world.ROWS, *rows, ArrayOf(array_of(OBJECT), [new(STRANGER)])),
        fill(world.MIXERS, new(NODE, 9), new(STRANGER), new(LEAF, 10), Constant(MIXER, None)),
    ]
    return Method(RESET_WORLD, [], body)


def _number_of_class(value: Local, types: Sequence[str], type: str) -> Block:
    tests = [If(InstanceOf(value, each), [Return(Constant(type, n))]) for n, each in enumerate(types, 1)]
    return [*tests, Return(Constant(type, -1))]


def _exception_number() -> Method:
    thrown = Local(THROWABLE, "thrown")
    return Method(EXCEPTION_NUMBER, [thrown], _number_of_class(thrown, world.EXCEPTIONS, INT))


def _checksum_of(*numbers: Expression) -> Expression:
    checksum: Expression = Constant(LONG, 1)
    for number in numbers:
        checksum = mixed(checksum, number)
    return checksum


def _over_elements(array: Expression, number: Expression) -> Block:
    loop = repeat(_I, Length(array), [_SUM.set(mixed(_SUM, number))])
    return [Declare(_SUM, Constant(LONG, 1)), loop, Return(_SUM)]


def _checksums() -> list[Method]:
    """They follow references for two steps, since objects form cycles."""
    thing, node = Local(OBJECT, "thing"), Local(NODE, "node")
    objects = thing.to(array_of(OBJECT))

    def unless_null(value: Local, body: Block) -> Block:
        return [If(compare(value, "==", None), [Return(Constant(LONG, 0))]), *body]

    fields = [world.field(node, type) for type in PRIMITIVES]
    others = [world.volatile(node), _IDENTIFY(node), _IDENTIFY(world.field(node, OBJECT))]
    following = world.next_of(thing.to(NODE))
    beyond = Choice(compare(following, "==", thing), Constant(LONG, 0), _FIELDS_CHECKSUM(following))
    identify: Block = [
        If(InstanceOf(thing, NODE), [Return(_kind_of_node(thing))]),
        *_number_of_class(thing, [STRANGER, array_of(NODE), array_of(OBJECT)], LONG),
    ]
    anything: Block = [
        If(InstanceOf(thing, NODE), [Return(mixed(_FIELDS_CHECKSUM(thing.to(NODE)), beyond))]),
        If(InstanceOf(thing, objects.type), _over_elements(objects, _IDENTIFY(Element(objects, _I)))),
        Return(_IDENTIFY(thing)),
    ]
    methods = [
        Method(_FIELDS_CHECKSUM, [node], unless_null(node, [Return(_checksum_of(*fields, *others))])),
        Method(_IDENTIFY, [thing], unless_null(thing, identify)),
        Method(_checksum_for(OBJECT), [thing], anything),
    ]
    for type in PRIMITIVES:
        array = Local(array_of(type), "array")
        elements = _over_elements(array, Element(array, _I))
        methods.append(Method(_checksum_for(array.type), [array], unless_null(array, elements)))
    return methods


def _kind_of_node(thing: Expression) -> Expression:
    number = binary("<<", world.field(thing.to(NODE), INT).to(LONG), 8)
    return number + (InstanceOf(thing, LEAF) + InstanceOf(thing, TWIG) * 2 + 16).to(LONG)

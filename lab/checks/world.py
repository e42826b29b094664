"""The classes that checks work on. The subject compiles their methods too."""

from lab.checks.java.classes import Class, Method, static_method
from lab.checks.java.expressions import Choice, Constant, Expression, compare, lifted
from lab.checks.java.objects import ClassOf, New, Signature, Text, constructor
from lab.checks.java.places import Element, Field, Local, Static
from lab.checks.java.statements import Block, Return
from lab.checks.java.types import (
    CLASS,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NUMBERS,
    OBJECT,
    PRIMITIVES,
    STRING,
    VOID,
    array_of,
    class_type,
    spelled,
)

PACKAGE = "check"


def own_class(name: str) -> str:
    return class_type(f"{PACKAGE}/{name}")


def jdk_class(name: str) -> str:
    return class_type(f"java/lang/{name}")


NODE, LEAF, TWIG, STRANGER, MIXER = map(own_class, ("Node", "Leaf", "Twig", "Stranger", "Mixer"))
MARKER = own_class("Marker")
"""An interface that a Node may have, as a Twig does, or not."""
FAILURE, WORLD, LATE, OPAQUE = map(own_class, ("Failure", "World", "Late", "Opaque"))
RUNTIME_EXCEPTION = jdk_class("RuntimeException")
EXCEPTIONS = (
    FAILURE,
    jdk_class("ArithmeticException"),
    jdk_class("ArrayIndexOutOfBoundsException"),
    jdk_class("ArrayStoreException"),
    jdk_class("ClassCastException"),
    jdk_class("NegativeArraySizeException"),
    jdk_class("NullPointerException"),
)
"""All that a check should ever throw."""

STORED = *PRIMITIVES, OBJECT
ARRAY_LENGTH = 4
HANDLED = INT, LONG, OBJECT
"""The types of the fields that have a VarHandle."""
VAR_HANDLE, _HANDLES = jdk_class("invoke/VarHandle"), own_class("Handles")

MIX = Signature(NODE, "mix", (INT,), INT, "virtual")
MIX_ANY = Signature(MIXER, "mix", (INT,), INT, "interface")
BUMP = Signature(NODE, "bump", (INT,), INT, "virtual")
IGNORE = Signature(NODE, "ignore", (), VOID, "virtual")
"""It never looks at its receiver."""

TRACE = Static(LONG, "trace", WORLD)
ESCAPED = Static(NODE, "escaped", WORLD)
NODES = Static(array_of(NODE), "nodes", WORLD)
THINGS = Static(array_of(OBJECT), "things", WORLD)
ROWS = Static(array_of(array_of(OBJECT)), "rows", WORLD)
MIXERS = Static(array_of(MIXER), "mixers", WORLD)
LATE_VALUE = Static(INT, "value", LATE)
"""Its class is initialized by the first check that reads it."""


def static(type: str) -> Static:
    return Static(type, f"{spelled(type).lower()}Static", WORLD)


def static_array(element: str) -> Static:
    return Static(array_of(element), f"{spelled(element).lower()}s", WORLD)


def handle(type: str) -> Static:
    return Static(VAR_HANDLE, spelled(type).upper(), _HANDLES)


def field(node: Expression, type: str) -> Field:
    return Field(type, f"{spelled(type).lower()}Field", node)


def next_of(node: Expression) -> Field:
    return Field(NODE, "next", node)


def volatile(node: Expression) -> Field:
    return Field(INT, "flag", node)


def culprit(failure: Expression) -> Field:
    return Field(NODE, "node", failure)


def new(type: str, value: Expression | int = 1) -> New:
    """A Node, a Leaf, a Twig or a Stranger."""
    return New(constructor(type, INT), lifted(value))


def failure(node: Expression) -> New:
    return New(constructor(FAILURE, NODE), node)


def opaque(value: Expression) -> Expression:
    """The same number or Object, through a call that is never inlined."""
    return Signature(OPAQUE, "same", (value.type,), value.type)(value)


def overwrite(type: str) -> Signature:
    """Never inlined. It stores a value in a node's field, in an array's first element and in the static."""
    return Signature(OPAQUE, "overwrite", (NODE, array_of(type), type))


def math(name: str, *arguments: Expression) -> Expression:
    types = tuple(each.type for each in arguments)
    return Signature(jdk_class("Math"), name, types, types[0])(*arguments)


def raw_bits(value: Expression) -> Expression:
    result = INT if value.type == FLOAT else LONG
    word = spelled(value.type)
    name = f"{word}ToRaw{spelled(result).title()}Bits"
    return Signature(jdk_class(word.title()), name, (value.type,), result)(value)


def from_bits(bits: Expression) -> Expression:
    result = FLOAT if bits.type == INT else DOUBLE
    word = spelled(result).title()
    return Signature(jdk_class(word), f"{spelled(bits.type)}BitsTo{word}", (bits.type,), result)(bits)


NAN_BITS = -1


def as_long(value: Expression) -> Expression:
    """It tells any two numbers apart, except NaNs, whose bits the JVM leaves open. It reads a float twice."""
    if value.type not in (FLOAT, DOUBLE):
        return value.to(LONG)
    return Choice(compare(value, "==", value), raw_bits(value).to(LONG), Constant(LONG, NAN_BITS))


def classes() -> list[Class]:
    statics = [*map(static, STORED), *map(static_array, STORED), TRACE, ESCAPED, NODES, THINGS, ROWS, MIXERS]
    initializer = static_method(LATE, "<clinit>", [], VOID, [LATE_VALUE.set(77)])
    return [
        Class(WORLD, fields=statics),
        Class(LATE, [initializer], [LATE_VALUE]),
        Class(MIXER, [Method(MIX_ANY, [], None)], is_interface=True),
        Class(MARKER, is_interface=True),
        *_nodes(),
        _stranger(),
        _failure(),
        _opaque(),
        _handles(),
    ]


_X = Local(INT, "x")


def _method(signature: Signature, this: Local, body: Block, is_synchronized: bool = False) -> Method:
    return Method(signature, [this, _X], body, is_synchronized)


def _nodes() -> list[Class]:
    this = Local(NODE, "this")
    number, parent = field(this, INT), constructor(NODE, INT)
    methods = [
        _method(parent, this, [constructor(OBJECT)(this), number.set(_X), next_of(this).set(this)]),
        _method(MIX, this, [Return(_X * 37 + number)]),
        _method(BUMP, this, [Return(number.set(_X, "+"))], is_synchronized=True),
        Method(IGNORE, [this], []),
    ]
    fields = [*(field(this, type) for type in STORED), next_of(this), volatile(this)]
    inherited = _method(parent, this, [parent(this, _X)])
    overriding = _method(MIX, this, [Return(_X ^ field(next_of(this), INT))])
    return [
        Class(NODE, methods, fields, interfaces=[MIXER], volatile=[volatile(this).name]),
        Class(LEAF, [inherited, overriding], parent=NODE, is_final=True),
        Class(TWIG, [inherited], parent=NODE, interfaces=[MARKER]),
    ]


def _stranger() -> Class:
    """Wherever a Node has a reference, this has a number that is none."""
    this = Local(STRANGER, "this")
    fields = [Field(INT, f"filler{number}", this) for number in range(14)]
    filling = [constructor(OBJECT)(this), *(each.set(-256) for each in fields)]
    methods = [
        _method(constructor(STRANGER, INT), this, filling),
        _method(MIX, this, [Return(_X - fields[0])]),
    ]
    return Class(STRANGER, methods, fields, interfaces=[MIXER])


def _failure() -> Class:
    this, node = Local(FAILURE, "this"), Local(NODE, "node")
    body = [constructor(RUNTIME_EXCEPTION)(this), culprit(this).set(node)]
    methods = [Method(constructor(FAILURE, NODE), [this, node], body)]
    return Class(FAILURE, methods, [culprit(this)], parent=RUNTIME_EXCEPTION)


def _handles() -> Class:
    lookup = Signature(
        jdk_class("invoke/MethodHandles"), "lookup", (), jdk_class("invoke/MethodHandles$Lookup")
    )
    find = Signature(lookup.result, "findVarHandle", (CLASS, STRING, CLASS), VAR_HANDLE, "virtual")
    classes: dict[str, Expression] = {OBJECT: ClassOf(OBJECT)}
    classes |= {
        type: Static(CLASS, "TYPE", jdk_class(box)) for type, box in [(INT, "Integer"), (LONG, "Long")]
    }
    body = [
        handle(it).set(find(lookup(), ClassOf(NODE), Text(field(ESCAPED, it).name), classes[it]))
        for it in HANDLED
    ]
    return Class(_HANDLES, [static_method(_HANDLES, "<clinit>", [], VOID, body)], [*map(handle, HANDLED)])


def _opaque() -> Class:
    methods = []
    for type in (*NUMBERS, OBJECT):
        value = Local(type, "value")
        methods.append(static_method(OPAQUE, "same", [value], type, [Return(value)]))
    for type in STORED:
        node, array, value = Local(NODE, "node"), Local(array_of(type), "array"), Local(type, "value")
        stores = [place.set(value) for place in (field(node, type), Element(array, 0), static(type))]
        methods.append(Method(overwrite(type), [node, array, value], stores))
    return Class(OPAQUE, methods)

"""Types, as the JVM's descriptors."""

BOOLEAN, BYTE, CHAR, SHORT, INT, LONG, FLOAT, DOUBLE, VOID = "ZBCSIJFDV"
INTEGERS = INT, LONG
FLOATS = FLOAT, DOUBLE
NUMBERS = *INTEGERS, *FLOATS
NARROW = BYTE, CHAR, SHORT
PRIMITIVES = BOOLEAN, *NARROW, *NUMBERS
BITS = {INT: 32, LONG: 64}

OBJECT = "Ljava/lang/Object;"
STRING, CLASS = "Ljava/lang/String;", "Ljava/lang/Class;"
THROWABLE = "Ljava/lang/Throwable;"

_KEYWORDS = {
    BOOLEAN: "boolean",
    BYTE: "byte",
    CHAR: "char",
    SHORT: "short",
    INT: "int",
    LONG: "long",
    FLOAT: "float",
    DOUBLE: "double",
    VOID: "void",
}
_PREFIXES = {LONG: "l", FLOAT: "f", DOUBLE: "d", VOID: "", "L": "a", "[": "a"}


def class_type(name: str) -> str:
    return f"L{name};"


def class_name(type: str) -> str:
    """As the constant pool names a class or an array."""
    return type[1:-1] if type[0] == "L" else type


def array_of(element: str) -> str:
    return f"[{element}"


def is_reference(type: str) -> bool:
    return type[0] in "L["


def widened(type: str) -> str:
    """The type in which the JVM computes with it."""
    return INT if type in (BOOLEAN, *NARROW) else type


def slots(type: str) -> int:
    return 2 if type in (LONG, DOUBLE) else 0 if type == VOID else 1


def prefix(type: str) -> str:
    """The first letter of the instructions for it."""
    return _PREFIXES.get(type[0], "i")


def spelled(type: str) -> str:
    """As in source, without the package."""
    if type[0] == "[":
        return f"{spelled(type[1:])}[]"
    return _KEYWORDS.get(type) or class_name(type).rpartition("/")[2]


def wrapped(type: str, number: int) -> int:
    half = 1 << BITS[type] - 1
    return (number + half) % (2 * half) - half

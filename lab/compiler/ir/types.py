"""The type lattice: what is known about a value. `meet` gives what is known about either of two."""

from __future__ import annotations

import struct
from enum import Enum
from typing import NamedTuple

from lab.compiler.classfile.descriptors import class_name_of
from lab.compiler.model.classes import Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.numerics import to_int, to_long

BITS = {"I": 32, "J": 64}


class IntType(NamedTuple):
    kind: str
    low: int
    high: int

    @property
    def constant(self) -> int | None:
        return self.low if self.low == self.high else None

    def within(self, other: IntType) -> bool:
        return other.low <= self.low and self.high <= other.high

    def __str__(self) -> str:
        name = "int" if self.kind == "I" else "long"
        if self == ANY[self.kind]:
            return name
        return f"{name}:{self.low}" if self.low == self.high else f"{name}:{self.low}..{self.high}"


class FloatType(NamedTuple):
    kind: str
    bits: bytes | None = None
    """A constant's bits, because 0.0 equals -0.0 and NaN equals nothing."""

    @property
    def constant(self) -> float | None:
        return None if self.bits is None else struct.unpack(_FORMAT[self.kind], self.bits)[0]

    def __str__(self) -> str:
        name = "float" if self.kind == "F" else "double"
        return name if self.bits is None else f"{name}:{self.constant}"


class Nullness(Enum):
    NEVER = "NotNull"
    MAYBE = ""
    ALWAYS = "null"

    __hash__ = object.__hash__  # Enum's is written in Python, and value numbering hashes many types.


class RefType(NamedTuple):
    """`klass` is None for any object. It is never an interface: the JVM does not verify those."""

    klass: Klass | None
    exact: bool
    nullness: Nullness

    @property
    def kind(self) -> str:
        return "A"

    @property
    def constant(self) -> int | None:
        return 0 if self.nullness is Nullness.ALWAYS else None

    def not_null(self) -> RefType:
        return RefType(self.klass, self.exact, Nullness.NEVER)

    def is_instance_of(self, klass: Klass, exactly: bool = False) -> bool | None:
        """Whether such an object, if it is not null, belongs to `klass`. None where that is not known."""
        own = self.klass
        if own is None:
            return True if klass.superclass is None and not exactly else None
        if own.is_subtype_of(klass) and (not exactly or (self.exact and own is klass)):
            return True
        if own.missing or klass.missing:
            return None
        if self.exact:
            return False
        unrelated = not (klass.is_interface or own.element or klass.is_subtype_of(own))
        return False if unrelated else None

    def __str__(self) -> str:
        if self.nullness is Nullness.ALWAYS:
            return "null"
        words = [self.klass.name if self.klass else "object", self.nullness.value, "exact" * self.exact]
        return ":".join(filter(None, words))


Type = IntType | FloatType | RefType

_FORMAT = {"F": "<f", "D": "<d"}

INT = IntType("I", -(1 << 31), (1 << 31) - 1)
LONG = IntType("J", -(1 << 63), (1 << 63) - 1)
FALSE, TRUE, BOOLEAN = IntType("I", 0, 0), IntType("I", 1, 1), IntType("I", 0, 1)
LENGTH = IntType("I", 0, INT.high)
REFERENCE = RefType(None, False, Nullness.MAYBE)
NOT_NULL = RefType(None, False, Nullness.NEVER)
NULL = RefType(None, False, Nullness.ALWAYS)

ANY: dict[str, Type] = {"I": INT, "J": LONG, "F": FloatType("F"), "D": FloatType("D"), "A": REFERENCE}
"""What is known about a value of each kind when nothing is."""

NARROW = {
    "Z": BOOLEAN,
    "B": IntType("I", -128, 127),
    "C": IntType("I", 0, 65535),
    "S": IntType("I", -32768, 32767),
}


def integers(kind: str, low: int, high: int) -> IntType:
    """The results from `low` to `high` after they overflow as Java's do."""
    full = INT if kind == "I" else LONG
    if low == high:
        low = high = to_int(low) if kind == "I" else to_long(low)
    return IntType(kind, low, high) if full.low <= low and high <= full.high else full


def constant_type(kind: str, value: float) -> Type:
    if kind in _FORMAT:
        return FloatType(kind, struct.pack(_FORMAT[kind], value))
    return NULL if kind == "A" else integers(kind, int(value), int(value))


def truth(known: bool | None) -> IntType:
    return BOOLEAN if known is None else TRUE if known else FALSE


def instance_of(klass: Klass | None, nullness: Nullness = Nullness.MAYBE, exact: bool = False) -> RefType:
    if klass is None or klass.is_interface or (klass.superclass is None and not exact):
        return RefType(None, False, nullness)
    return RefType(klass, exact or klass.is_leaf, nullness)


def declared(descriptor: str, hierarchy: Hierarchy) -> Type:
    if descriptor[0] in "L[":
        return instance_of(hierarchy.find(class_name_of(descriptor)))
    return NARROW.get(descriptor) or ANY[descriptor]


def meet(a: Type, b: Type) -> Type:
    if a == b:
        return a
    if isinstance(a, IntType) and isinstance(b, IntType):
        return IntType(a.kind, min(a.low, b.low), max(a.high, b.high))
    if isinstance(a, RefType) and isinstance(b, RefType):
        return _meet_references(a, b)
    return ANY[a.kind]


def _meet_references(a: RefType, b: RefType) -> RefType:
    if NULL in (a, b):
        other = b if a == NULL else a
        return RefType(other.klass, other.exact, Nullness.MAYBE)
    nullness = a.nullness if a.nullness is b.nullness else Nullness.MAYBE
    if a.klass is None or b.klass is None:
        return RefType(None, False, nullness)
    common = next((klass for klass in a.klass.lineage() if klass in b.klass.supertypes), None)
    return instance_of(common, nullness, a.klass is b.klass and a.exact and b.exact)


def join(known: RefType, tested: RefType) -> RefType:
    """What is known after a test. Where the two contradict each other the code is dead, and `tested` wins."""
    nullness = known.nullness if tested.nullness is Nullness.MAYBE else tested.nullness
    if nullness is Nullness.ALWAYS:
        return NULL
    adds_nothing = tested.klass is None or known.is_instance_of(tested.klass, tested.exact)
    best = known if adds_nothing else tested
    return RefType(best.klass, best.exact, nullness)

"""Random arguments for a method, as terms. They depend only on the method's name and on the classes."""

from collections.abc import Iterator
from random import Random

from lab.compiler.calls.terms import STRING, Term, is_opaque, visible_fields
from lab.compiler.classfile.descriptors import class_name_of
from lab.compiler.classfile.structures import ABSTRACT, Method
from lab.compiler.model.classes import OBJECT, Klass
from lab.compiler.model.hierarchy import Hierarchy

# Small numbers get past a method's own tests of its arguments, so most are.
_SMALL = [0, 1, 1, 2, 2, 3, 5, 10, -1]
_REALS = ["0.0", "-0.0", "1.0", "-1.5", "2.0", "0.25", "1000000.0", "inf", "nan"]
_PRIMITIVES: dict[str, list[Term]] = {
    "Z": [0, 1],
    "B": [*_SMALL, 127, -128],
    "S": [*_SMALL, 2**15 - 1, -(2**15)],
    "C": [*map(ord, "aaZ09 _,\n"), 0, 0xD800, 0xFFFF],
    "I": [*_SMALL, *_SMALL, 31, 255, 0x12345678, 2**31 - 1, -(2**31)],
    "J": [*_SMALL, *_SMALL, 64, 2**32, -0x61C8864680B583EB, 2**63 - 1, -(2**63)],
    "F": _REALS,
    "D": _REALS,
}
_TEXTS = ["", "a", "abc", "abc", "Hello, World", " x ", "-42", "3.5", "a.b/c"]
_STAND_INS = STRING, "java/lang/Integer", "java/lang/Double", OBJECT
"""For a type that has no instances of its own."""
_CALLS, _DEPTH = 6, 3
_NULL_CHANCE, _ALIAS_CHANCE = 0.06, 0.15


def invent_arguments(hierarchy: Hierarchy, method: Method) -> Iterator[list[Term]]:
    """For a few calls, with the receiver first."""
    random, owner = Random(method.id), hierarchy.require(method.owner)
    if method.is_static or _can_be_made(hierarchy, owner):
        for _ in range(_CALLS if method.argument_descriptors else 1):
            maker = _Maker(hierarchy, random)
            receiver = [] if method.is_static else [maker.instance(owner, _DEPTH)]
            yield [*receiver, *(maker.value(each, _DEPTH) for each in method.signature.parameters)]


def _can_be_made(hierarchy: Hierarchy, klass: Klass) -> bool:
    return not (is_opaque(hierarchy, klass) or klass.missing or klass.file.access & ABSTRACT)


class _Maker:
    def __init__(self, hierarchy: Hierarchy, random: Random) -> None:
        self._hierarchy, self._random = hierarchy, random
        self._made: list[Klass] = []

    def value(self, descriptor: str, depth: int) -> Term:
        random = self._random
        if descriptor in _PRIMITIVES:
            return random.choice(_PRIMITIVES[descriptor])
        klass = self._hierarchy.find(class_name_of(descriptor))
        if not klass or klass.missing or not depth or random.random() < _NULL_CHANCE:
            return None
        aliases = [number for number, each in enumerate(self._made) if each.is_subtype_of(klass)]
        if aliases and random.random() < _ALIAS_CHANCE:
            return {"same": random.choice(aliases)}
        if klass.is_array:
            self._made.append(klass)
            elements = [self.value(klass.name[1:], depth - 1) for _ in range(random.choice([0, 1, 3, 4, 6]))]
            return {"class": klass.name, "elements": elements}
        if _can_be_made(self._hierarchy, klass):
            return self.instance(klass, depth)
        stand_ins = [each for each in map(self._hierarchy.require, _STAND_INS) if each.is_subtype_of(klass)]
        return self.instance(random.choice(stand_ins), depth) if stand_ins else None

    def instance(self, klass: Klass, depth: int) -> Term:
        self._made.append(klass)
        if klass.name == STRING:
            return {"text": self._random.choice(_TEXTS)}
        fields = visible_fields(self._hierarchy, klass)
        return {
            "class": klass.name,
            "fields": {repr(it): self.value(it.info.descriptor, depth - 1) for it in fields},
        }

"""Java values as JSON, and back. docs/protocol.md has the format."""

import math
from typing import Any

from lab.compiler.classfile.assembler import BOXES
from lab.compiler.model.classes import Field, Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF
from lab.compiler.vm.vm import VM

Term = Any

STRING = "java/lang/String"
BOX_CLASSES = [box for box, _ in BOXES.values()]

_MAX_VALUES = 400
"""Of one outcome. It also bounds how deep a term nests."""
_MAX_CHARACTERS = 1000


def is_opaque(hierarchy: Hierarchy, klass: Klass) -> bool:
    """A patch may change the fields of the core library, so no term shows them."""
    return klass.name not in BOX_CLASSES and hierarchy.class_paths[0].find(klass.name) is not None


def visible_fields(hierarchy: Hierarchy, klass: Klass) -> list[Field]:
    return [field for field in klass.instance_fields() if not is_opaque(hierarchy, field.holder)]


def initialize(vm: VM, klass: Klass) -> None:
    """It may raise `Throw`."""
    if not vm.initializer.is_initialized(klass):
        vm.call(vm.hierarchy.object.file.methods["<init>", "()V"], [0], klass)


class Builder:
    """Makes the values of one call. No constructor runs: bytecode is safe whatever its fields hold."""

    def __init__(self, vm: VM) -> None:
        self._vm = vm
        self._objects: list[int] = []

    def value(self, term: Term) -> Any:
        if not isinstance(term, dict):
            return float(term) if isinstance(term, str) else term or 0
        vm = self._vm
        if "same" in term:
            return self._objects[term["same"]]
        if "text" in term:
            return self._note(vm.new_string(term["text"]))
        klass = vm.load(term["class"])
        if klass.is_array:
            array, letter = self._note(vm.new_array(klass, len(term["elements"]))), klass.name[1]
            for index, element in enumerate(term["elements"]):
                vm.heap.store(letter, array + ARRAY_ELEMENTS + index * SIZE_OF[letter], self.value(element))
            return array
        initialize(vm, klass)
        instance = self._note(vm.new(klass))
        for field in visible_fields(vm.hierarchy, klass):
            vm.heap.store(
                field.info.descriptor, instance + field.offset, self.value(term["fields"].get(repr(field)))
            )
        return instance

    def _note(self, reference: int) -> int:
        self._objects.append(reference)
        return reference


class Reader:
    """Describes what one call left."""

    def __init__(self, vm: VM) -> None:
        self._vm = vm
        self._numbers: dict[int, int] = {}
        self._values_left = _MAX_VALUES

    def term(self, descriptor: str, value: Any) -> Term:
        self._values_left -= 1
        if descriptor[0] in "FD":
            return "nan" if math.isnan(value) else repr(float(value))
        if descriptor[0] not in "L[":
            return value
        if not value:
            return None
        if value in self._numbers:
            return {"same": self._numbers[value]}
        self._numbers[value] = len(self._numbers)
        return self._object(value)

    def fields(self, base: int, fields: list[Field]) -> dict[str, Term]:
        return {
            repr(it): self._at(it.info.descriptor, base + it.offset) for it in fields if self._values_left > 0
        }

    def _object(self, reference: int) -> Term:
        vm = self._vm
        klass = vm.class_of(reference)
        if klass.name == STRING:
            return {"text": vm.text(reference)[:_MAX_CHARACTERS]}
        if not klass.is_array:
            return {
                "class": klass.name,
                "fields": self.fields(reference, visible_fields(vm.hierarchy, klass)),
            }
        letter, length, elements = klass.name[1], vm.heap.length(reference), list[Term]()
        while len(elements) < length and self._values_left > 0:
            elements.append(self._at(letter, reference + ARRAY_ELEMENTS + len(elements) * SIZE_OF[letter]))
        return {"class": klass.name, "length": length, "elements": elements}

    def _at(self, descriptor: str, address: int) -> Term:
        return self.term(descriptor, self._vm.heap.load(descriptor, address))

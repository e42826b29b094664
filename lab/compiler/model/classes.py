"""Linked classes: subtyping, field layout, and method resolution and selection (JVMS 5.4).

Nothing here depends on what has run, so a compilation gives the same code whatever was loaded before it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from lab.compiler.classfile.structures import (
    ABSTRACT,
    FINAL,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    STATIC,
    VOLATILE,
    ClassFile,
    FieldInfo,
    Method,
)
from lab.compiler.model.layout import HEADER_SIZE, SIZE_OF, align

OBJECT = "java/lang/Object"


@dataclass(eq=False)
class Field:
    holder: Klass
    info: FieldInfo
    offset: int
    """From the object's start, or from the start of the holder's block of statics."""

    @property
    def is_static(self) -> bool:
        return bool(self.info.access & STATIC)

    @property
    def is_volatile(self) -> bool:
        return bool(self.info.access & VOLATILE)

    def __repr__(self) -> str:
        return f"{self.holder.name}.{self.info.name}"


class Klass:
    """A class, an interface or an array class."""

    def __init__(
        self,
        file: ClassFile,
        superclass: Klass | None,
        interfaces: list[Klass],
        missing: str | None = None,
        element: Klass | None = None,
    ) -> None:
        self.file = file
        self.name = file.name
        self.superclass = superclass
        self.interfaces = interfaces
        self.missing = missing
        """A supertype that is not on the class path. Such a class can be compiled against, but not run."""
        self.element = element
        """The class of an array's elements, if they are references."""
        self.is_array = file.name[0] == "["
        self.is_interface = bool(file.access & INTERFACE)
        self.supertypes: dict[Klass, None] = {self: None}
        """An ordered set, which starts with the class itself."""
        for parent in [superclass, *interfaces] if superclass else interfaces:
            self.supertypes |= parent.supertypes
        self.fields: dict[tuple[str, str], Field] = {}
        self.fields_end: int = self._lay_out(superclass.fields_end if superclass else HEADER_SIZE, 0)
        self.instance_size = align(self.fields_end)
        self.statics_size = align(self._lay_out(0, STATIC))

    def _lay_out(self, offset: int, static: int) -> int:
        """Place the largest field that needs no padding, again and again."""
        waiting = [info for info in self.file.fields if info.access & STATIC == static]
        by_size = {
            size: [f for f in reversed(waiting) if SIZE_OF[f.descriptor[0]] == size] for size in (8, 4, 2, 1)
        }
        for _ in waiting:
            sizes = [size for size, left in by_size.items() if left]
            size = next((size for size in sizes if offset % size == 0), sizes[-1])
            info, offset = by_size[size].pop(), align(offset, size)
            self.fields[info.name, info.descriptor] = Field(self, info, offset)
            offset += size
        return offset

    @property
    def is_leaf(self) -> bool:
        """Whether the class can have no subtype."""
        return self.element.is_leaf if self.element else bool(self.file.access & FINAL)

    def is_subtype_of(self, other: Klass) -> bool:
        if self.element and other.element:
            return self.element.is_subtype_of(other.element)
        return other in self.supertypes

    def lineage(self) -> Iterator[Klass]:
        """The class, then its superclasses."""
        klass: Klass | None = self
        while klass:
            yield klass
            klass = klass.superclass

    def instance_fields(self) -> list[Field]:
        return [field for klass in self.lineage() for field in klass.fields.values() if not field.is_static]

    def find_field(self, name: str, descriptor: str) -> Field | None:
        """An interface's constant comes before a superclass's field."""
        key = name, descriptor
        for klass in self.lineage():
            if key in klass.fields:
                return klass.fields[key]
            for interface in klass.interfaces:
                for holder in interface.supertypes:
                    if key in holder.fields:
                        return holder.fields[key]
        return None

    def find_method(self, name: str, descriptor: str) -> Method | None:
        """Resolve a reference to a method of this class."""
        for klass in self.lineage():
            if method := klass.file.methods.get((name, descriptor)):
                return method
        return self._interface_method(name, descriptor)

    def select(self, resolved: Method) -> Method | None:
        """The method that a virtual call runs on a receiver of exactly this class. It may be abstract."""
        if resolved.access & PRIVATE:
            return resolved
        selected = None
        for klass in reversed(list(self.lineage())):
            method = klass.file.methods.get((resolved.name, resolved.descriptor))
            if method and (_overrides(method, resolved) or (selected and _overrides(method, selected))):
                selected = method
        return selected or self._interface_method(resolved.name, resolved.descriptor)

    def _interface_method(self, name: str, descriptor: str) -> Method | None:
        declared = {
            klass: method
            for klass in self.supertypes
            if klass.is_interface
            and (method := klass.file.methods.get((name, descriptor)))
            and not method.access & (STATIC | PRIVATE)
        }
        most_specific = [
            method
            for klass, method in declared.items()
            if not any(other is not klass and klass in other.supertypes for other in declared)
        ]
        return min(most_specific, key=lambda method: method.access & ABSTRACT, default=None)

    def __repr__(self) -> str:
        return self.name


def _overrides(method: Method, other: Method) -> bool:
    if method.access & (STATIC | PRIVATE):
        return False
    same_package = method.owner.rpartition("/")[0] == other.owner.rpartition("/")[0]
    return same_package or bool(other.access & (PUBLIC | PROTECTED))

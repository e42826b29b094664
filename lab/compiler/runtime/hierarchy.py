"""Loads and links classes on demand."""

from pathlib import Path

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.descriptors import class_name_of
from lab.compiler.classfile.model import ABSTRACT, FINAL, PUBLIC, ClassFile, Instruction, MemberRef, Method
from lab.compiler.errors import ClassFormatError, InputError
from lab.compiler.runtime.classes import OBJECT, Field, Klass

CORE_LIBRARY = Path(__file__).with_name("core.jar")

_ARRAY_INTERFACES = ("java/lang/Cloneable", "java/io/Serializable")
_MAX_DEPTH = 200


class Hierarchy:
    def __init__(self, *class_paths: ClassPath) -> None:
        self.class_paths = class_paths
        self.damaged: dict[str, str] = {}
        """Why a class that is on the class path could not be loaded."""
        self._classes: dict[str, Klass | None] = {}
        self._loading: list[str] = []
        self.object = self.require(OBJECT)

    def find(self, name: str) -> Klass | None:
        """The class called `name`, or None where it is missing or damaged."""
        if name not in self._classes:
            if name in self._loading or len(self._loading) > _MAX_DEPTH:
                return None
            self._loading.append(name)
            try:
                self._classes[name] = self._array(name) if name[0] == "[" else self._load(name)
            finally:
                self._loading.pop()
        return self._classes[name]

    def require(self, name: str) -> Klass:
        if klass := self.find(name):
            return klass
        raise InputError(
            f"class {name} cannot be loaded: {self.damaged.get(name, 'it is not on the class path')}"
        )

    def define(self, file: ClassFile) -> Klass:
        """Link a class, which may be one that the runtime made."""
        parents = {name: self.find(name) for name in (file.superclass, *file.interfaces) if name}
        missing = next(
            (m for name, parent in parents.items() if (m := parent.missing if parent else name)), None
        )
        superclass = (parents[file.superclass] or self.object) if file.superclass else None
        interfaces = [parent for name in file.interfaces if (parent := parents[name])]
        klass = self._classes[file.name] = Klass(file, superclass, interfaces, missing)
        return klass

    def field(self, reference: MemberRef) -> Field | None:
        owner = self.find(reference.owner)
        return owner.find_field(reference.name, reference.descriptor) if owner else None

    def method(self, reference: MemberRef) -> Method | None:
        owner = self.find(reference.owner)
        return owner.find_method(reference.name, reference.descriptor) if owner else None

    def call_site_target(self, caller: Method, instruction: Instruction) -> Method | None:
        """A static method that does what this invokedynamic does, or None for an unknown bootstrap method."""
        return None

    def _load(self, name: str) -> Klass | None:
        try:
            file = next((file for path in self.class_paths if (file := path.find(name))), None)
        except ClassFormatError as error:
            self.damaged[name] = str(error)
            return None
        return self.define(file) if file else None

    def _array(self, name: str) -> Klass | None:
        element = None
        if name[1] in "L[" and not (element := self.find(class_name_of(name[1:]))):
            return None
        interfaces = [klass for interface in _ARRAY_INTERFACES if (klass := self.find(interface))]
        file = ClassFile(name, PUBLIC | FINAL | ABSTRACT, OBJECT, _ARRAY_INTERFACES)
        return Klass(file, self.object, interfaces, element.missing if element else None, element)

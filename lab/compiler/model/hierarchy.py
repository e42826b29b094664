"""Loads and links classes on demand."""

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.descriptors import class_name_of
from lab.compiler.classfile.library import Library
from lab.compiler.classfile.structures import (
    ABSTRACT,
    FINAL,
    NATIVE,
    PRIVATE,
    PUBLIC,
    ClassFile,
    Instruction,
    MemberRef,
    Method,
)
from lab.compiler.errors import ClassFormatError, InputError
from lab.compiler.model.classes import OBJECT, Field, Klass
from lab.compiler.model.invokedynamic import SITE_NAME, TARGET, desugar, site_name

_ARRAY_INTERFACES = ("java/lang/Cloneable", "java/io/Serializable")
_POLYMORPHIC_OWNERS = ("java/lang/invoke/VarHandle", "java/lang/invoke/MethodHandle")
_MAX_DEPTH = 200


class Hierarchy:
    def __init__(self, *class_paths: ClassPath) -> None:
        self.class_paths = class_paths
        self.library = next((path for path in class_paths if isinstance(path, Library)), None)
        """The JDK's, where it takes the place of the core library."""
        self.damaged: dict[str, str] = {}
        """Why a class that is on the class path could not be loaded."""
        self._classes: dict[str, Klass | None] = {}
        self._loading: list[str] = []
        self._polymorphic: dict[MemberRef, Method] = {}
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

    def main_method(self, klass: Klass) -> Method:
        """Since Java 25, it need not be static, nor take arguments."""
        main = klass.find_method("main", "([Ljava/lang/String;)V")
        if self.library and self.library.release >= 25:
            main = main or klass.find_method("main", "()V")
        elif main and not main.is_static:
            main = None
        if not main:
            raise InputError(f"class {klass.name} has no method `static void main(String[])`")
        return main

    def field(self, reference: MemberRef) -> Field | None:
        owner = self.find(reference.owner)
        return owner.find_field(reference.name, reference.descriptor) if owner else None

    def method(self, reference: MemberRef) -> Method | None:
        owner = self.find(reference.owner)
        if owner and _is_signature_polymorphic(owner, reference.name):
            # Private, so that a virtual call selects this very method.
            return self._polymorphic.setdefault(reference, Method(*reference, PRIVATE | FINAL | NATIVE))
        return owner.find_method(reference.name, reference.descriptor) if owner else None

    def special_target(self, caller: Method, reference: MemberRef) -> Method | None:
        """For invokespecial: a super call starts at the direct superclass, whichever one it names."""
        own = self.find(caller.owner)
        parent = own.superclass if own and reference.name != "<init>" else None
        if parent and any(klass.name == reference.owner for klass in parent.lineage()):
            return parent.find_method(reference.name, reference.descriptor)
        return self.method(reference)

    def call_site_target(self, caller: Method, instruction: Instruction) -> Method | None:
        """A static method that does what this invokedynamic does.

        None where the bootstrap method is unknown, or a lambda's interface is not on the class path.
        """
        name = site_name(caller, instruction.bci)
        if not self._classes.get(name):
            self._classes[name] = self._call_site(caller, instruction)
        klass = self._classes[name]
        return klass.file.methods.get((TARGET, instruction.operand.descriptor)) if klass else None

    def _call_site(self, caller: Method, instruction: Instruction) -> Klass | None:
        file = desugar(caller, instruction, on_jdk=self.library is not None)
        return self.define(file) if file and all(map(self.find, file.interfaces)) else None

    def _call_site_named(self, name: str, owner_name: str, bci: int) -> Klass | None:
        owner = self.find(owner_name)
        for caller in owner.file.methods.values() if owner else ():
            if caller.code and site_name(caller, bci) == name:
                instruction = caller.code.instructions.get(bci)
                if instruction and instruction.op == "invokedynamic":
                    return self._call_site(caller, instruction)
        return None

    def _load(self, name: str) -> Klass | None:
        try:
            if site := SITE_NAME.fullmatch(name):
                return self._call_site_named(name, site["owner"], int(site["bci"]))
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


def _is_signature_polymorphic(owner: Klass, name: str) -> bool:
    """JVMS 2.9.3: such a method takes whatever types its call site gives."""
    return owner.name in _POLYMORPHIC_OWNERS and any(
        method.name == name
        and method.access & NATIVE
        and method.descriptor.startswith("([Ljava/lang/Object;)")
        for method in owner.file.methods.values()
    )

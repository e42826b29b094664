"""Java's objects and classes as the runtime sees them: ids, statics, strings, mirrors and errors."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lab.compiler.classfile.descriptors import class_name_of, descriptor_of
from lab.compiler.classfile.structures import Constant
from lab.compiler.errors import InputError
from lab.compiler.model.classes import Field, Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.layout import ARRAY_ELEMENTS, CLASS_ID
from lab.compiler.vm.activations import Throw
from lab.compiler.vm.heap import Heap

PRIMITIVES = {
    "boolean": "Z", "byte": "B", "char": "C", "short": "S", "int": "I",
    "long": "J", "float": "F", "double": "D", "void": "V",
}  # fmt: skip
KEYWORDS = {descriptor: keyword for keyword, descriptor in PRIMITIVES.items()}

_STRING, _CLASS = "java/lang/String", "java/lang/Class"


class Unsupported(InputError):
    """The program needs something that is not there. The message fits after "needs"."""


def absent(what: str) -> Unsupported:
    return Unsupported(f"{what}, which is neither in the core library nor on the class path")


def java_name(klass: Klass) -> str:
    return klass.name.replace("/", ".")


def type_name(descriptor: str) -> str:
    return KEYWORDS.get(descriptor) or class_name_of(descriptor).replace("/", ".")


class ObjectSpace:
    MESSAGE_FIELD = "message"

    def __init__(self, hierarchy: Hierarchy, heap: Heap) -> None:
        self.hierarchy = hierarchy
        self.heap = heap
        self.classes: dict[int, Klass] = {}
        """By id."""
        self.mirrored: dict[int, Klass] = {}
        """By mirror. A primitive type's mirror stands for no class."""
        self._class_ids: dict[Klass, int] = {}
        self._watchers: list[Callable[[int, Klass], None]] = []
        self._statics: dict[Klass, int] = {}
        self._mirrors: dict[Klass, int] = {}
        self._fields: dict[Klass, dict[str, Field]] = {}
        self._interned: dict[bytes, int] = {}

    def load(self, name: str) -> Klass:
        """A class that can be run."""
        klass = self.hierarchy.find(name)
        if klass and not klass.missing:
            return klass
        missing = (klass and klass.missing) or (class_name_of(name.lstrip("[")) if name[0] == "[" else name)
        if reason := self.hierarchy.damaged.get(missing):
            raise Unsupported(f"class {missing}, which is damaged: {reason}")
        raise absent(f"class {missing}")

    def class_id(self, klass: Klass) -> int:
        if klass not in self._class_ids:
            class_id = self._class_ids[klass] = len(self.classes) + 1
            self.classes[class_id] = klass
            for watcher in self._watchers:
                watcher(class_id, klass)
        return self._class_ids[klass]

    def watch_class_ids(self, watcher: Callable[[int, Klass], None]) -> None:
        """Tell `watcher` of each id given so far, and of each new one."""
        self._watchers.append(watcher)
        for class_id, klass in list(self.classes.items()):
            watcher(class_id, klass)

    def class_of(self, reference: int) -> Klass:
        return self.classes[self.heap.words[reference + CLASS_ID >> 2]]

    def statics(self, klass: Klass) -> int:
        if klass not in self._statics:
            self._statics[klass] = self.heap.reserve(klass.statics_size)
        return self._statics[klass]

    def new(self, klass: Klass) -> int:
        return self.heap.allocate(self.class_id(klass), klass.instance_size)

    def new_array(self, klass: Klass, length: int) -> int:
        if length < 0:
            raise self.error("NegativeArraySizeException", str(length))
        return self.heap.allocate_array(self.class_id(klass), klass.name[1], length)

    def new_multi_array(self, klass: Klass, lengths: Sequence[int]) -> int:
        if negative := next((length for length in lengths if length < 0), 0):
            raise self.error("NegativeArraySizeException", str(negative))
        outermost = self.new_array(klass, lengths[0])
        level = [outermost]
        for length in lengths[1:]:
            assert klass.element
            klass, parents, level = klass.element, level, []
            for parent in parents:
                for index in range(self.heap.length(parent)):
                    level.append(self.new_array(klass, length))
                    self.heap.store("L", parent + ARRAY_ELEMENTS + 4 * index, level[-1])
        return outermost

    def array_of(self, element: str, references: Iterable[int]) -> int:
        values = list(references)
        array = self.new_array(self.load(f"[{descriptor_of(element)}"), len(values))
        for index, value in enumerate(values):
            self.heap.store("L", array + ARRAY_ELEMENTS + 4 * index, value)
        return array

    def new_with(self, class_name: str, **fields: Any) -> int:
        """An instance of a library's class, made without a constructor."""
        reference = self.new(self.load(class_name))
        for name, value in fields.items():
            self.write(reference, name, value)
        return reference

    def read(self, reference: int, name: str) -> Any:
        field = self._field(self.class_of(reference), name)
        return self.heap.load(field.info.descriptor, reference + field.offset)

    def write(self, reference: int, name: str, value: Any) -> None:
        field = self._field(self.class_of(reference), name)
        self.heap.store(field.info.descriptor, reference + field.offset, value)

    def _field(self, klass: Klass, name: str) -> Field:
        """The highest class that has the name wins, so a program's subclass cannot hide a library's field."""
        if klass not in self._fields:
            self._fields[klass] = {field.info.name: field for field in klass.instance_fields()}
        return self._fields[klass][name]

    def new_string(self, text: str) -> int:
        units = text.encode("utf-16-le", "surrogatepass")
        chars = self.new_array(self.load("[C"), len(units) // 2)
        self.heap.arena[chars + ARRAY_ELEMENTS : chars + ARRAY_ELEMENTS + len(units)] = units
        return self.new_with(_STRING, value=chars)

    def text(self, string: int) -> str:
        chars = self.read(string, "value")
        start = chars + ARRAY_ELEMENTS
        return self.heap.arena[start : start + 2 * self.heap.length(chars)].decode(
            "utf-16-le", "surrogatepass"
        )

    def intern(self, text: str, string: int = 0) -> int:
        """The one String for `text`. If there is none yet, `string` becomes it, or else a new one."""
        key = text.encode("utf-16-le", "surrogatepass")
        if key not in self._interned:
            self._interned[key] = string or self.new_string(text)
        return self._interned[key]

    def mirror(self, klass: Klass) -> int:
        if klass not in self._mirrors:
            self._mirrors[klass] = self.new_with(_CLASS, name=self.intern(java_name(klass)))
            self.mirrored[self._mirrors[klass]] = klass
        return self._mirrors[klass]

    def descriptor_of_mirror(self, mirror: int) -> str:
        if klass := self.mirrored.get(self.not_null(mirror)):
            return descriptor_of(klass.name)
        return PRIMITIVES[self.text(self.read(mirror, "name"))]

    def constant(self, constant: Constant) -> Any:
        if constant.tag in ("Null", "I", "J", "F", "D"):
            return constant.value
        if constant.tag == "String":
            return self.intern(constant.value)
        if constant.tag == "Class":
            return self.mirror(self.load(constant.value))
        raise Unsupported(f"a {constant.tag} constant, which the runtime does not have")

    def error(self, name: str, message: str | None = None, cause: int = 0) -> Throw:
        """A new exception of java.lang, to raise."""
        text = 0 if message is None else self.intern(message)
        return Throw(self.new_with(f"java/lang/{name}", message=text, cause=cause, hasCause=int(cause != 0)))

    def message_of(self, exception: int) -> int:
        return int(self.read(exception, self.MESSAGE_FIELD))

    def not_null(self, reference: int) -> int:
        """For a native method. No bytecode failed, so the error has no message."""
        if not reference:
            raise self.error("NullPointerException")
        return reference

    def null_error(self) -> Throw:
        return self.error("NullPointerException")

    def index_error(self, index: int, length: int) -> Throw:
        return self.error(
            "ArrayIndexOutOfBoundsException", f"Index {index} out of bounds for length {length}"
        )

    def cast_error(self, klass: Klass, target: Klass) -> Throw:
        message = f"class {java_name(klass)} cannot be cast to class {java_name(target)}"
        return self.error("ClassCastException", message)

    def check_array_store(self, array: int, value: int) -> None:
        element = self.class_of(array).element
        if value and element and not self.class_of(value).is_subtype_of(element):
            raise self.error("ArrayStoreException", java_name(self.class_of(value)))

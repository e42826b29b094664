"""Strings, mirrors, errors and stack traces, in the shapes that a JDK's library gives them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from typing import Any, TextIO

from lab.compiler.classfile.attributes import Attributes, Nesting
from lab.compiler.classfile.descriptors import class_name_of, descriptor_of
from lab.compiler.classfile.structures import ABSTRACT, FINAL, PRIVATE, PROTECTED, PUBLIC, Method
from lab.compiler.flags import Flags
from lab.compiler.frontend.outline import Outlined
from lab.compiler.model.classes import Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.invokedynamic import SITE_NAME
from lab.compiler.model.layout import ARRAY_ELEMENTS
from lab.compiler.vm.activations import Place, Slots, Throw
from lab.compiler.vm.objects import KEYWORDS, Unsupported, java_name
from lab.compiler.vm.vm import VM

THROWABLE = "java/lang/Throwable"

_START_OF_TIME = 1_735_689_600 * 10**9
"""2025-01-01, at midnight in UTC."""
_STANDARD_ERROR = 2
_MAX_TRACE = 1024
_MAX_NESTED_CALLS = 100
"""Each takes some of Python's own stack."""
_MADE_WITH_A_CAUSE = (
    "ClassNotFoundException",
    "ExceptionInInitializerError",
    "reflect/InvocationTargetException",
)
_SUPER, _SYNTHETIC = 0x20, 0x1000


@dataclass
class World:
    """What HotSpot would keep outside the heap."""

    nanoseconds: int = _START_OF_TIME
    thread: int = 0
    has_permit: bool = False
    """Whether the thread was unparked."""
    scoped_values: int = 0
    base_module: int = 0
    app_loader: int = 0
    is_started: bool = False
    primitives: dict[str, int] = field(default_factory=dict)
    """Mirrors, by descriptor."""
    loaders: dict[Klass, int] = field(default_factory=dict)
    """Of the classes that the program defined from bytes."""
    traces: dict[int, list[Place]] = field(default_factory=dict)
    """By exception."""
    resources: dict[int, Any] = field(default_factory=dict)
    """Open files, zlib's streams and the like, by the number that the library knows them by."""

    def keep(self, resource: object) -> int:
        """Return the number by which the library will know it."""
        number = max([_STANDARD_ERROR, *self.resources]) + 1
        self.resources[number] = resource
        return number

    def copy(self) -> "World":
        return World(**{name: copy(value) for name, value in vars(self).items()})


class JdkRuntime(VM):
    MESSAGE_FIELD = "detailMessage"

    def __init__(self, hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> None:
        assert hierarchy.library
        self.library = hierarchy.library
        self.world = World()
        self._attributes: dict[Klass, Attributes] = {}
        self._untraced = self._nested_calls = 0
        super().__init__(hierarchy, flags, stdout, stderr)

    # Calling Java

    def call_back(self, method: Method, arguments: Slots, klass: Klass | None = None) -> Any:
        """`call`, for a native method."""
        if self._nested_calls >= _MAX_NESTED_CALLS:
            raise self.error("StackOverflowError")
        self._nested_calls += 1
        try:
            return self.call(method, arguments, klass)
        finally:
            self._nested_calls -= 1

    def call_named(self, owner: str, name: str, descriptor: str, *arguments: Any) -> Any:
        return self.call_back(self.load(owner).file.methods[name, descriptor], list(arguments))

    def initialize(self, klass: Klass) -> Klass:
        if not self.initializer.is_initialized(klass):
            self.call_back(self.hierarchy.object.file.methods["<init>", "()V"], [0], klass)
        return klass

    # Fields, arrays and strings

    def static_address(self, owner: str, name: str) -> int:
        klass = self.load(owner)
        return self.statics(klass) + next(it.offset for it in klass.fields.values() if it.info.name == name)

    def elements(self, array: int) -> list[int]:
        """Of an array of references or of ints, as unsigned numbers. Null has none."""
        first = array + ARRAY_ELEMENTS >> 2
        return list(self.heap.words[first : first + self.heap.length(array)]) if array else []

    def new_bytes(self, data: bytes | None) -> int:
        if data is None:
            return 0
        array = self.new_array(self.load("[B"), len(data))
        self.heap.arena[array + ARRAY_ELEMENTS : array + ARRAY_ELEMENTS + len(data)] = data
        return array

    def span(self, array: int, start: int, length: int) -> slice:
        """Where a part of a byte array is in the arena."""
        if min(start, length, self.heap.length(self.not_null(array)) - start - length) < 0:
            raise self.error("IndexOutOfBoundsException")
        return slice(array + ARRAY_ELEMENTS + start, array + ARRAY_ELEMENTS + start + length)

    def new_string(self, text: str) -> int:
        is_wide = max(text, default="") > "\xff"
        data = text.encode("utf-16-le" if is_wide else "latin-1", "surrogatepass")
        return self.new_with("java/lang/String", value=self.new_bytes(data), coder=int(is_wide))

    def text(self, string: int) -> str:
        array = self.read(self.not_null(string), "value")
        data = self.heap.arena[self.span(array, 0, self.heap.length(array))]
        return data.decode("utf-16-le" if self.read(string, "coder") else "latin-1", "surrogatepass")

    def string_or_null(self, text: str | None) -> int:
        return 0 if text is None else self.intern(text)

    # Classes

    def attributes(self, klass: Klass) -> Attributes:
        if klass not in self._attributes:
            self._attributes[klass] = Attributes(klass.file.data)
        return self._attributes[klass]

    def nesting(self, klass: Klass) -> Nesting | None:
        return self.attributes(klass).nestings().get(klass.name) if "$" in klass.name else None

    def modifiers(self, klass: Klass | None) -> int:
        """None stands for a primitive type."""
        if not klass or klass.is_array:
            visible = self.modifiers(klass.element) if klass else PUBLIC
            return visible & (PUBLIC | PROTECTED | PRIVATE) | ABSTRACT | FINAL
        if not klass.file.data:
            return FINAL | _SYNTHETIC
        nesting = self.nesting(klass)
        return (nesting.access if nesting else klass.file.access) & ~_SUPER

    def is_in_library(self, name: str) -> bool:
        return self.library.has_class(site["owner"] if (site := SITE_NAME.fullmatch(name)) else name)

    def loader_of(self, klass: Klass | None) -> int:
        if not klass or klass.is_array:
            return self.loader_of(klass.element) if klass else 0
        return self.world.loaders.get(klass, 0 if self.is_in_library(klass.name) else self.world.app_loader)

    def mirror(self, klass: Klass) -> int:
        if klass not in self._mirrors:
            mirror = self._mirrors[klass] = self._new_mirror(klass)
            self.mirrored[mirror] = klass
            if klass.is_array:
                self.write(mirror, "componentType", self.type_mirror(klass.name[1:]))
        return self._mirrors[klass]

    def type_mirror(self, descriptor: str) -> int:
        if descriptor not in KEYWORDS:
            return self.mirror(self.load(class_name_of(descriptor)))
        if descriptor not in self.world.primitives:
            self.world.primitives[descriptor] = self._new_mirror(None)
        return self.world.primitives[descriptor]

    def _new_mirror(self, klass: Klass | None) -> int:
        loader = self.loader_of(klass)
        module = self.read(loader, "unnamedModule") if loader else self.world.base_module
        mirror = self.new_with("java/lang/Class", classLoader=loader, module=module)
        if self.library.release >= 25:
            self.write(mirror, "modifiers", self.modifiers(klass))
            self.write(mirror, "primitive", int(klass is None))
        return mirror

    def descriptor_of_mirror(self, mirror: int) -> str:
        if klass := self.mirrored.get(self.not_null(mirror)):
            return descriptor_of(klass.name)
        return next(descriptor for descriptor, each in self.world.primitives.items() if each == mirror)

    # Errors

    def error(self, name: str, message: str | None = None, cause: int = 0) -> Throw:
        """`name` is below java/lang, unless it starts with java/."""
        exception = self._untraced = self.new_with(
            name if name.startswith("java/") else f"java/lang/{name}",
            detailMessage=self.string_or_null(message),
            stackTrace=self.heap.load("L", self.static_address(THROWABLE, "UNASSIGNED_STACK")),
            suppressedExceptions=self.heap.load("L", self.static_address(THROWABLE, "SUPPRESSED_SENTINEL")),
        )
        # An exception that is its own cause may still be given one.
        self.write(exception, "cause", cause or (0 if name in _MADE_WITH_A_CAUSE else exception))
        return Throw(exception)

    def null_error(self) -> Throw:
        """Its message is worked out from the bytecode, if the program asks for it."""
        thrown = self.error("NullPointerException")
        self.write(thrown.exception, "extendedMessageState", 1)
        return thrown

    def cast_error(self, klass: Klass, target: Klass) -> Throw:
        one, other = java_name(klass), java_name(target)
        here, there = (
            "unnamed module of loader 'app'"
            if self.loader_of(each)
            else "module java.base of loader 'bootstrap'"
            for each in (klass, target)
        )
        where = (
            f"{one} and {other} are in {here}"
            if here == there
            else f"{one} is in {here}; {other} is in {there}"
        )
        return self.error("ClassCastException", f"class {one} cannot be cast to class {other} ({where})")

    def visible_places(self) -> Iterator[Place]:
        """Without the frames of methods that the VM or the compiler made."""
        return (it for it in self.places() if type(it[0]) is not Outlined and "$$Site$" not in it[0].owner)

    def fill_in_trace(self, exception: int) -> int:
        own = {klass.name for klass in self.class_of(exception).lineage()}
        places = dropwhile(
            lambda place: place[0].name in ("fillInStackTrace", "<init>") and place[0].owner in own,
            self.visible_places(),
        )
        trace = self.world.traces[exception] = list(islice(places, _MAX_TRACE))
        self.write(exception, "backtrace", exception)
        self.write(exception, "depth", len(trace))
        return exception

    def _note_throw(self, exception: int) -> None:
        # A frame knows where it stands only once the error that the VM made has left its step.
        if exception == self._untraced:
            self._untraced = 0
            self.fill_in_trace(exception)

    def _lack(self, error: Unsupported, called: Method) -> str:
        callers = [method for method, _ in self.visible_places()] or [called]
        own = next((method for method in callers if not self.is_in_library(method.owner)), callers[0])
        return f"{callers[0].id} needs {error}" + (
            "" if own is callers[0] else f". It was reached from {own.id}"
        )

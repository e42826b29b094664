"""Class initialization (JVMS 5.5), as an activation, so that it needs no recursion."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from lab.compiler.classfile.structures import STATIC, Method
from lab.compiler.model.classes import Klass
from lab.compiler.vm.activations import Activation, Slots, Throw
from lab.compiler.vm.objects import ObjectSpace, java_name


class State(Enum):
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()


def prerequisites(klass: Klass) -> list[Klass]:
    """What is initialized before a class: its superclass, then its interfaces that have default methods."""
    if klass.is_interface or not klass.superclass:
        return []
    interfaces = [
        parent
        for parent in klass.supertypes
        if parent.is_interface and any(m.code and not m.is_static for m in parent.file.methods.values())
    ]
    ordered = [inner for outer in interfaces for inner in reversed(outer.supertypes) if inner in interfaces]
    return [klass.superclass, *dict.fromkeys(ordered)]


class Initializer:
    """Knows which classes are initialized, and starts on those that are not."""

    def __init__(
        self,
        objects: ObjectSpace,
        frames: list[Activation],
        invoke: Callable[[Method, Slots], None],
        on_failure: Callable[[], None],
    ) -> None:
        self.objects, self.frames, self.invoke, self.on_failure = objects, frames, invoke, on_failure
        self.states: dict[Klass, State] = {}
        self.errors: dict[Klass, int] = {}
        """What each failed initializer threw."""
        self._causes: dict[Klass, int] = {}

    def is_initialized(self, klass: Klass) -> bool:
        return self.states.get(klass) is State.DONE

    def initialize(self, klass: Klass) -> bool:
        """Whether the class can be used now. If not, its initialization is pushed: ask again on resuming."""
        state = self.states.get(klass)
        if state is State.FAILED:
            raise self._failed_before(klass)
        if state is None:
            self.frames.append(_Initialization(self, klass))
            self.states[klass] = State.RUNNING
        return state is not None

    def _failed_before(self, klass: Klass) -> Throw:
        """As in HotSpot, the cause describes the first error, and is the same object each time."""
        objects = self.objects
        if klass not in self._causes:
            first = self.errors[klass]
            text = f": {objects.text(message)}" if (message := objects.message_of(first)) else ""
            described = f'Exception {java_name(objects.class_of(first))}{text} [in thread "main"]'
            self._causes[klass] = objects.error("ExceptionInInitializerError", described).exception
        message_text = f"Could not initialize class {java_name(klass)}"
        return objects.error("NoClassDefFoundError", message_text, self._causes[klass])


class _Initialization(Activation):
    """It returns nothing to the activation below, which therefore tries its instruction again."""

    def __init__(self, initializer: Initializer, klass: Klass) -> None:
        self.initializer = initializer
        self.klass = klass
        self._method = klass.file.methods.get(("<clinit>", "()V"))
        objects = initializer.objects
        for field in klass.fields.values():
            if field.info.access & STATIC and field.info.constant:
                value = objects.constant(field.info.constant)
                objects.heap.store(field.info.descriptor, objects.statics(klass) + field.offset, value)

    def resume(self) -> None:
        if not all(map(self.initializer.initialize, prerequisites(self.klass))):
            return
        method, self._method = self._method, None
        if method:
            self.initializer.invoke(method, [])
        else:
            self._end(State.DONE)

    def receive(self, result: Any) -> None:
        pass

    def catch(self, exception: int) -> None:
        self._end(State.FAILED)
        self.initializer.errors[self.klass] = exception
        self.initializer.on_failure()
        objects = self.initializer.objects
        if objects.class_of(exception).is_subtype_of(objects.load("java/lang/Error")):
            raise Throw(exception)
        raise objects.error("ExceptionInInitializerError", cause=exception)

    def _end(self, state: State) -> None:
        self.initializer.frames.pop()
        self.initializer.states[self.klass] = state

"""Class initialization (JVMS 5.5), as an activation, so that it needs no recursion."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from lab.compiler.classfile.model import STATIC
from lab.compiler.runtime.activations import Activation, Throw
from lab.compiler.runtime.classes import Klass

if TYPE_CHECKING:
    from lab.compiler.runtime.vm import VM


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


class Initialization(Activation):
    """It returns nothing to the activation below, which therefore tries its instruction again."""

    def __init__(self, vm: VM, klass: Klass) -> None:
        self.vm = vm
        self.klass = klass
        self._initializer = klass.file.methods.get(("<clinit>", "()V"))
        for field in klass.fields.values():
            if field.info.access & STATIC and field.info.constant:
                value = vm.constant(field.info.constant)
                vm.heap.store(field.info.descriptor, vm.statics(klass) + field.offset, value)

    def resume(self) -> None:
        if not all(map(self.vm.initialize, prerequisites(self.klass))):
            return
        initializer, self._initializer = self._initializer, None
        if initializer:
            self.vm.invoke(initializer, [])
        else:
            self.vm.frames.pop()
            self.vm.class_states[self.klass] = State.DONE

    def receive(self, result: Any) -> None:
        pass

    def catch(self, exception: int) -> None:
        vm = self.vm
        vm.frames.pop()
        vm.class_states[self.klass] = State.FAILED
        # Instructions that were linked while the initializer ran no longer check the class.
        for routine in vm.routines.values():
            routine.unlink()
        if vm.class_of(exception).is_subtype_of(vm.load("java/lang/Error")):
            raise Throw(exception)
        raise vm.error("ExceptionInInitializerError", cause=exception)

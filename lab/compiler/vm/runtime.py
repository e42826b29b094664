"""What running code may ask of the VM: objects, calls, handlers, and the initialization of classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, TextIO

from lab.compiler.classfile.structures import ABSTRACT, Method
from lab.compiler.flags import Flags
from lab.compiler.model.classes import Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.profiles import Profiles
from lab.compiler.vm.activations import Activation, Place, Slots
from lab.compiler.vm.heap import Heap
from lab.compiler.vm.initialization import Initializer
from lab.compiler.vm.objects import ObjectSpace, java_name

_MAX_TRACE_LINES = 1024


class Runtime(ObjectSpace, ABC):
    """The interpreter and native methods are written against this, and `VM` joins them to it."""

    def __init__(self, hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> None:
        super().__init__(hierarchy, Heap(flags.MaxHeapSize << 20))
        self.flags = flags
        self.stdin: BinaryIO | None = None
        self.stdout = stdout
        self.stderr = stderr
        self.profiles = Profiles()
        self.frames: list[Activation] = []
        self.initializer = Initializer(self, self.frames, self.invoke, on_failure=self._unlink)
        self._callees: dict[Method, Callable[[Slots], None]] = {}
        self._traced = 0
        self._trace: list[tuple[Method, int]] = []

    @abstractmethod
    def _bind(self, method: Method) -> Callable[[Slots], None]:
        """A function that starts a call of the method, which is not abstract."""

    @abstractmethod
    def _unlink(self) -> None:
        """Instructions that were linked while an initializer ran must check its class again, if it fails."""

    def invoke(self, method: Method, arguments: Slots) -> None:
        """Start a call for the activation on top, which gets the result through `receive`."""
        self.callee(method)(arguments)

    def places(self) -> Iterator[Place]:
        """Where each Java frame stands, the innermost first, be it interpreted, compiled or inlined."""
        return (place for activation in reversed(self.frames) for place in activation.places())

    def finish(self, result: Any) -> None:
        """Return from the activation on top."""
        self.frames.pop()
        self.frames[-1].receive(result)

    def callee(self, method: Method) -> Callable[[Slots], None]:
        """`invoke` for one method. It keeps the list of arguments."""
        if method not in self._callees:
            if method.access & ABSTRACT:
                raise self.error("AbstractMethodError", method.id)
            self._callees[method] = self._bind(method)
        return self._callees[method]

    def select(self, resolved: Method, klass: Klass) -> Method:
        """The method that a virtual call runs on a receiver of this class."""
        if selected := klass.select(resolved):
            return selected
        message = f"Class {java_name(klass)} does not implement {resolved.id}"
        raise self.error("IncompatibleClassChangeError", message)

    def find_handler(self, method: Method, bci: int, exception: int) -> int | None:
        """Where `method` catches what was thrown at `bci`. The handler is recorded as entered."""
        assert method.code
        klass = self.class_of(exception)
        if exception != self._traced:
            self._traced, self._trace = exception, []
        for handler in method.code.handlers:
            # A class that cannot be loaded has no instances, so it needs no loading.
            if handler.start <= bci < handler.end and (
                handler.catches is None or any(parent.name == handler.catches for parent in klass.lineage())
            ):
                if self.flags.ProfileExceptionHandlers and (data := self.profiles.existing(method)):
                    data.enter_handler(handler.bci)
                return handler.bci
        if len(self._trace) < _MAX_TRACE_LINES:
            self._trace.append((method, bci))
        return None

    def trace_of(self, exception: int) -> list[tuple[Method, int]]:
        """The frames that the exception has left, if no other was thrown since."""
        return self._trace if exception == self._traced else []

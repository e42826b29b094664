"""The virtual machine: one loop over an explicit list of activations."""

from collections.abc import Callable, Sequence
from typing import Any, TextIO

from lab.compiler.classfile.model import ABSTRACT, Method
from lab.compiler.context import Context
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.runtime import natives
from lab.compiler.runtime.activations import Activation, Slots, Throw, Tier
from lab.compiler.runtime.classes import Klass
from lab.compiler.runtime.heap import Heap, HeapFull
from lab.compiler.runtime.hierarchy import Hierarchy
from lab.compiler.runtime.initialization import Initialization, State
from lab.compiler.runtime.interpreter.frame import Frame
from lab.compiler.runtime.interpreter.routine import Routine
from lab.compiler.runtime.layout import ARRAY_ELEMENTS
from lab.compiler.runtime.objects import ObjectSpace, Unsupported, java_name
from lab.compiler.runtime.profiles import Profiles

MAIN = "main", "([Ljava/lang/String;)V"

_PRINT_UNCAUGHT = "printUncaught", "(Ljava/lang/String;)V"
_MAX_TRACE_LINES = 1024


class VM(ObjectSpace):
    def __init__(self, hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> None:
        super().__init__(hierarchy, Heap(flags.MaxHeapSize << 20))
        self.flags = flags
        self.stdout = stdout
        self.stderr = stderr
        self.profiles = Profiles()
        self.tier = Tier()
        """Replace this before anything runs."""
        self.frames: list[Activation] = []
        self.routines: dict[Method, Routine] = {}
        self.class_states: dict[Klass, State] = {}
        self._callees: dict[Method, Callable[[Slots], None]] = {}
        self._out_of_memory = self.error("OutOfMemoryError", "Java heap space").exception
        self._traced = 0
        self._trace: list[tuple[Method, int]] = []

    def run_main(self, class_name: str, args: Sequence[str] = ()) -> int:
        """Run a program, and return its exit code."""
        klass = self.hierarchy.require(class_name.replace(".", "/"))
        main = klass.find_method(*MAIN)
        if not main or not main.is_static:
            raise InputError(f"class {klass.name} has no method `static void main(String[])`")
        array = self.new_array(self.load("[Ljava/lang/String;"), len(args))
        for index, text in enumerate(args):
            self.heap.store("L", array + ARRAY_ELEMENTS + 4 * index, self.new_string(text))
        try:
            self.call(main, [array], klass)
        except natives.Exit as exit:
            return exit.status
        except Throw as uncaught:
            self._print_uncaught(uncaught.exception)
            return 1
        return 0

    def call(self, method: Method, arguments: Slots, klass: Klass | None = None) -> Any:
        """Call Java from Python, after initializing `klass` or the method's class. It may raise `Throw`."""
        frames, depth = self.frames, len(self.frames)
        caller = _PythonCaller(self, method, arguments, klass.name if klass else method.owner)
        frames.append(caller)
        pending = 0
        try:
            while len(frames) > depth:
                try:
                    if pending:
                        frames[-1].catch(pending)
                        pending = 0
                    else:
                        frames[-1].resume()
                except Throw as thrown:
                    pending = thrown.exception
                except HeapFull:
                    pending = self._out_of_memory
        except Unsupported as error:
            user = next((frame.method for frame in reversed(frames) if isinstance(frame, Frame)), method)
            raise InputError(f"{user.id} needs {error}") from None
        finally:
            del frames[depth:]
        if pending:
            raise Throw(pending)
        return caller.result

    def invoke(self, method: Method, arguments: Slots) -> None:
        """Start a call for the activation on top, which gets the result through `receive`."""
        self.callee(method)(arguments)

    def finish(self, result: Any) -> None:
        """Return from the activation on top."""
        self.frames.pop()
        self.frames[-1].receive(result)

    def callee(self, method: Method) -> Callable[[Slots], None]:
        """`invoke` for one method. It keeps the list of arguments."""
        if method not in self._callees:
            if method.access & ABSTRACT:
                raise self.error("AbstractMethodError", method.id)
            self._callees[method] = self.routine(method).call if method.code else natives.bind(self, method)
        return self._callees[method]

    def select(self, resolved: Method, klass: Klass) -> Method:
        """The method that a virtual call runs on a receiver of this class."""
        if selected := klass.select(resolved):
            return selected
        message = f"Class {java_name(klass)} does not implement {resolved.id}"
        raise self.error("IncompatibleClassChangeError", message)

    def routine(self, method: Method) -> Routine:
        if method not in self.routines:
            self.routines[method] = Routine(self, method)
        return self.routines[method]

    def new_frame(
        self, method: Method, bci: int, local_slots: Slots, stack: Slots, locks: list[int]
    ) -> Frame:
        """A frame to put on `frames`, whose `locks` are already counted.

        On top, it runs the instruction at `bci`, or dispatches an exception from there. Below a callee, it
        stands at the call, whose arguments have left `stack`.
        """
        assert method.code
        padding = [0] * (method.code.max_locals - len(local_slots))
        return Frame(self.routine(method), bci, local_slots + padding, stack, locks)

    def context(self) -> Context:
        """For compiling with what this VM has seen so far."""
        return Context(self.hierarchy, self.profiles, self.flags, self.is_initialized)

    def is_initialized(self, klass: Klass) -> bool:
        return self.class_states.get(klass) is State.DONE

    def initialize(self, klass: Klass) -> bool:
        """Whether the class can be used now. If not, its initialization is pushed: ask again on resuming."""
        state = self.class_states.get(klass)
        if state is State.FAILED:
            raise self.error("NoClassDefFoundError", f"Could not initialize class {java_name(klass)}")
        if state is None:
            self.frames.append(Initialization(self, klass))
            self.class_states[klass] = State.RUNNING
        return state is not None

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

    def _print_uncaught(self, exception: int) -> None:
        lines = []
        for method, bci in self._trace if exception == self._traced else []:
            klass = self.load(method.owner)
            if method.code and (line := method.code.line_at(bci)):
                lines.append(f"\n\tat {java_name(klass)}.{method.name}({klass.file.source_file}:{line})")
        printer = self.load("java/lang/Throwable").file.methods[_PRINT_UNCAUGHT]
        try:
            self.call(printer, [exception, self.new_string("".join(lines))])
        except (Throw, HeapFull, natives.Exit):
            self.stderr.write(f'Exception in thread "main" {java_name(self.class_of(exception))}\n')


class _PythonCaller(Activation):
    def __init__(self, vm: VM, method: Method, arguments: Slots, class_name: str) -> None:
        self.vm = vm
        self.method = method
        self.arguments = list(arguments)
        self.class_name = class_name
        self.result: Any = None

    def resume(self) -> None:
        if self.vm.initialize(self.vm.load(self.class_name)):
            self.vm.invoke(self.method, self.arguments)

    def receive(self, result: Any) -> None:
        self.result = result
        self.vm.frames.pop()

    def catch(self, exception: int) -> None:
        self.vm.frames.pop()
        raise Throw(exception)

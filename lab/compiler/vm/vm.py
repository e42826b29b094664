"""The virtual machine: one loop over an explicit list of activations."""

from collections.abc import Callable, Sequence
from typing import Any, TextIO

from lab.compiler.classfile.structures import Method
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.model.classes import Klass
from lab.compiler.model.context import Context
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm import natives
from lab.compiler.vm.activations import Activation, Slots, Throw
from lab.compiler.vm.heap import HeapFull
from lab.compiler.vm.interpreter.frame import Frame
from lab.compiler.vm.interpreter.linkers import LINKERS
from lab.compiler.vm.interpreter.routine import Routine
from lab.compiler.vm.interpreter.tier import Tier
from lab.compiler.vm.objects import Unsupported, java_name
from lab.compiler.vm.runtime import Runtime

_PRINT_UNCAUGHT = "printUncaught", "(Ljava/lang/String;)V"


class VM(Runtime):
    def __init__(self, hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> None:
        super().__init__(hierarchy, flags, stdout, stderr)
        self.tier = Tier()
        """Replace this before anything runs: a routine keeps the tier that it was made with."""
        self.linkers = dict(LINKERS)
        self.routines: dict[Method, Routine] = {}
        self._out_of_memory = self.error("OutOfMemoryError", "Java heap space").exception

    def close(self) -> None:
        """Unmap its memory. A VM is a cycle, so that would count against a memory cap until a collection."""
        self.tier.close()
        self.heap.close()

    def run_main(self, class_name: str, args: Sequence[str] = ()) -> int:
        """Run a program, and return its exit code."""
        klass = self.hierarchy.require(class_name.replace(".", "/"))
        main = self.hierarchy.main_method(klass)
        array = self.array_of("java/lang/String", map(self.new_string, args))
        try:
            return self._launch(klass, main, array)
        except natives.Exit as exit:
            return exit.status

    def _launch(self, klass: Klass, main: Method, arguments: int) -> int:
        try:
            self.call(main, [arguments], klass)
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
                    self._note_throw(pending)
                except HeapFull:
                    pending = self._out_of_memory
        except Unsupported as error:
            raise InputError(self._lack(error, method)) from None
        finally:
            del frames[depth:]
        if pending:
            raise Throw(pending)
        return caller.result

    def routine(self, method: Method) -> Routine:
        if method not in self.routines:
            self.routines[method] = Routine(self, method, self.tier, self.linkers)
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
        return Context(self.hierarchy, self.profiles, self.flags, self.initializer.is_initialized)

    def _bind(self, method: Method) -> Callable[[Slots], None]:
        return self.routine(method).call if method.code else natives.bind(self, method)

    def _note_throw(self, exception: int) -> None:
        """Is told of each exception before the activation on top is."""

    def _lack(self, error: Unsupported, called: Method) -> str:
        user = next((frame.method for frame in reversed(self.frames) if isinstance(frame, Frame)), called)
        return f"{user.id} needs {error}"

    def _unlink(self) -> None:
        for routine in self.routines.values():
            routine.unlink()

    def _print_uncaught(self, exception: int) -> None:
        lines = []
        for method, bci in self.trace_of(exception):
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
        if self.vm.initializer.initialize(self.vm.load(self.class_name)):
            self.vm.invoke(self.method, self.arguments)

    def receive(self, result: Any) -> None:
        self.result = result
        self.vm.frames.pop()

    def catch(self, exception: int) -> None:
        self.vm.frames.pop()
        raise Throw(exception)

"""Makes a method's calls in a new VM: interpreted, to find some that end, or with that method compiled."""

import io
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache

from lab.compiler.calls.arguments import invent_arguments
from lab.compiler.calls.terms import Builder, Reader, Term, initialize
from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.descriptors import slots
from lab.compiler.classfile.structures import FINAL, Method
from lab.compiler.driver.cases import Report, fingerprint
from lab.compiler.driver.python_gc import collect_if_due
from lab.compiler.driver.tier import CompilingTier
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm.activations import Activation, Slots, Throw
from lab.compiler.vm.compiled.processor import can_run_compiled_code
from lab.compiler.vm.heap import HeapFull
from lab.compiler.vm.interpreter.frame import Frame
from lab.compiler.vm.interpreter.tier import Tier
from lab.compiler.vm.jdk.vm import JdkVM
from lab.compiler.vm.natives import Exit
from lab.compiler.vm.objects import Unsupported
from lab.compiler.vm.vm import VM

STEPS = 3000
"""Calls and trips round loops, for one call with its static initializers."""

_DEAD_ENDS = 2
"""Calls that do not end, after which a method's other arguments are not tried."""


class _OutOfSteps(Exception):
    pass


_UNFINISHED = InputError, _OutOfSteps, Exit, Throw, HeapFull


class _Budget(Tier):
    invocation_threshold = back_edge_threshold = 0
    steps_left = STEPS

    def enter(self, method: Method, arguments: Slots) -> None:
        self._spend()

    def enter_loop(self, frame: Frame) -> None:
        self._spend()

    def _spend(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise _OutOfSteps


class _OnlyOne(CompilingTier):
    def __init__(self, vm: VM, method: Method) -> None:
        super().__init__(vm)
        self.invocation_threshold, self.back_edge_threshold = 0, Tier.back_edge_threshold
        self.method, self.was_entered = method, False

    def enter(self, method: Method, arguments: Slots) -> Activation | None:
        activation = super().enter(method, arguments) if method is self.method else None
        self.was_entered |= activation is not None
        return activation


class _RepeatableVM(VM):
    def _bind(self, method: Method) -> Callable[[Slots], None]:
        if method.id == "java/lang/System.nanoTime()J":
            raise Unsupported("the clock")
        return super()._bind(method)


class Caller:
    def __init__(self, class_paths: Sequence[ClassPath], flags: Flags, library: ClassPath) -> None:
        self._hierarchy, self._flags = Hierarchy(library, *class_paths), flags
        self._is_usable = cache(self._initializes)

    def invent(self, named: Method, given: list[list[Term]] | None = None) -> Report:
        """Calls that end within their steps, and their outcomes. There may be none."""
        nothing: Report = {"calls": [], "outcomes": []}
        if named.name == "<clinit>" or not (self._is_usable(named.owner) and self._is_in_force(named)):
            return nothing
        method = self._find(named)
        calls = given or self._promising(method)
        try:
            with self._new_vm() as vm:
                return {"calls": calls, "outcomes": [_interpret(vm, method, each) for each in calls]}
        except _UNFINISHED:  # They got through only with what the other tries had left.
            return nothing

    def call(self, named: Method, calls: Sequence[list[Term]]) -> Report:
        if not can_run_compiled_code():
            return {"outcomes": [], "entered": False}
        with self._new_vm() as vm:
            method = self._find(named)
            vm.tier = tier = _OnlyOne(vm, method)
            return {"outcomes": [_outcome(vm, method, each) for each in calls], "entered": tier.was_entered}

    def _promising(self, method: Method) -> list[list[Term]]:
        """Those that return, and last one that throws, since that deoptimizes."""
        tries = invent_arguments(self._hierarchy, method)
        returning, throwing = list[list[Term]](), list[list[Term]]()
        for _ in range(_DEAD_ENDS):
            with self._new_vm() as vm, suppress(*_UNFINISHED):
                for call in tries:
                    (throwing if "threw" in _interpret(vm, method, call) else returning).append(call)
                break
        return returning + throwing[:1]

    def _initializes(self, class_name: str) -> bool:
        with self._new_vm() as vm, suppress(*_UNFINISHED):
            initialize(vm, vm.load(class_name))
            return True
        return False

    def _is_in_force(self, named: Method) -> bool:
        """Where the library has a class of the same name, the VM runs that one. Its method may be another."""
        run = self._hierarchy.require(named.owner).file.methods.get((named.name, named.descriptor))
        if not (run and run.code and named.code):
            return False
        return run is named or fingerprint(run.code) == fingerprint(named.code)

    def _find(self, named: Method) -> Method:
        return self._hierarchy.require(named.owner).file.methods[named.name, named.descriptor]

    def _new_vm(self) -> closing[VM]:
        collect_if_due()
        make = JdkVM if self._hierarchy.library else _RepeatableVM  # The first has a fixed clock.
        vm = make(self._hierarchy, self._flags, io.StringIO(), io.StringIO())
        vm.tier = _Budget()
        return closing(vm)


def _interpret(vm: VM, method: Method, arguments: list[Term]) -> Report:
    assert isinstance(vm.tier, _Budget)
    vm.tier.steps_left = STEPS
    outcome = _outcome(vm, method, arguments)
    # Compiled code needs less of the stack, and perhaps of the heap.
    if outcome.get("threw") in ("java/lang/OutOfMemoryError", "java/lang/StackOverflowError"):
        raise _OutOfSteps
    return outcome


def _outcome(vm: VM, method: Method, arguments: list[Term]) -> Report:
    owner, descriptors, reader = vm.load(method.owner), method.argument_descriptors, Reader(vm)
    initialize(vm, owner)
    values = [*zip(descriptors, map(Builder(vm).value, arguments), strict=True)]
    try:
        result = vm.call(method, [slot for type, value in values for slot in [value, 0][: slots([type])]])
        outcome = {"returned": reader.term(method.signature.result, result)}
    except Throw as thrown:
        outcome = {"threw": vm.class_of(thrown.exception).name}
    statics = [it for it in owner.fields.values() if it.is_static and not it.info.access & FINAL]
    return outcome | {
        "arguments": [reader.term(*each) for each in values],
        "statics": reader.fields(vm.statics(owner), statics),
        "locks": vm.heap.held_locks,
    }

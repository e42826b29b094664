"""Runs one test in a VM of its own: warm it up, compile it, check its rules, and run the compiled code.

Nothing else is compiled, so the profile is the warm-up's alone, and the graph is the same on every host.
"""

import gc
import sys
import traceback
from collections.abc import Callable, Iterator
from itertools import repeat

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.cases import Report, failure
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.errors import Bailout, InputError
from lab.compiler.flags import Flags
from lab.compiler.irtest import ANNOTATIONS, Malformed
from lab.compiler.irtest.arguments import argument_lists, instantiate
from lab.compiler.irtest.discovery import RUN_INFO, IRTest
from lab.compiler.vm.activations import Slots, Throw
from lab.compiler.vm.natives import Exit
from lab.compiler.vm.objects import Unsupported, java_name

_TO_STRING = "toString", "()Ljava/lang/String;"


class Failed(Exception):
    pass


def run_test(test: IRTest, flags: Flags) -> Report:
    """A result of the subject protocol. `malformed`, `rules` and `ran_compiled` say more."""
    try:
        rules = test.rules(flags)
        applied, violations = [rule for rule in rules if rule.applies], list[str]()
        trial = Trial(test, flags)
        trial.warm_up()
        trial.compile(lambda now: violations.extend(v for rule in applied for v in rule.violations(now)))
        if violations:
            raise Failed("\n".join(violations))
        ran_compiled = trial.finish()
    except Malformed as error:
        return failure(test.name, "failed", f"malformed: {error}") | {"malformed": True}
    except Bailout as refusal:
        return failure(test.name, "failed", f"the compiler bailed out: {refusal}")
    except (Failed, InputError, Unsupported) as error:
        return failure(test.name, "failed", str(error))
    except Exception:
        return failure(test.name, "crash", traceback.format_exc())
    report: Report = {"case": test.name, "status": "ok", "reason": None, "code_hash": None, "metrics": {}}
    return report | {"rules": (len(applied), len(rules)), "ran_compiled": ran_compiled}


def warmed_up(test: IRTest, flags: Flags) -> Compilation:
    """The compilation that the test's rules would see, not yet run."""
    try:
        trial = Trial(test, flags)
        trial.warm_up()
    except (Malformed, Failed, Unsupported) as error:
        raise InputError(f"{test.name}: {error}") from None
    return trial.compilation()


class Trial:
    def __init__(self, test: IRTest, flags: Flags) -> None:
        self.test, self.driver = test, test.driver()
        gc.collect()  # The last test's VM is a cycle that maps a heap, and a subject's memory is capped.
        machine = Machine([*test.class_paths, ClassPath([ANNOTATIONS])], flags, sys.stderr, sys.stderr)
        self.vm, self.tier = machine.vm, machine.tier
        self.vm.tier.invocation_threshold = self.vm.tier.back_edge_threshold = sys.maxsize
        self._is_installed = False
        self._receiver: Slots = []
        self._arguments: Iterator[Slots] = repeat([])
        if self.driver is test.method:
            self._arguments = argument_lists(self.vm, test.method, test.argument_names())

    def warm_up(self) -> None:
        self._in_java("before the warm-up", self._prepare)
        for _ in range(self.test.warmup()):
            self._in_java("during the warm-up", lambda: self._call(is_warm_up=True))

    def compilation(self) -> Compilation:
        return Compilation(self.vm.context(), self.test.method)

    def compile(self, after_phase: Callable[[Compilation], None]) -> None:
        if self.tier:
            self.tier.after_phase = after_phase
            self._is_installed = bool(self.tier.code_for(self.test.method))
        if not self._is_installed:  # If the tier declined, this raises the reason.
            self.compilation().run(after_phase)

    def finish(self) -> bool:
        """Call the test once more, and return whether that ran compiled code."""
        routine = self.vm.routine(self.test.method)
        routine.invocations = sys.maxsize  # It alone is past the threshold.
        self._in_java("after the test was compiled", lambda: self._call(is_warm_up=False))
        if routine.invocations == sys.maxsize:
            raise Failed(f"{self.driver.name} did not call the test after the warm-up")
        return self._is_installed

    def _prepare(self) -> None:
        """Even with no warm-up, the test's class is initialized before it is compiled."""
        vm = self.vm
        if self.driver.is_static:
            nothing = vm.hierarchy.object.file.methods["<init>", "()V"]
            vm.call(nothing, [vm.new(vm.hierarchy.object)], vm.load(self.driver.owner))
        else:
            self._receiver = [instantiate(vm, self.driver.owner)]

    def _call(self, is_warm_up: bool) -> None:
        arguments = next(self._arguments)
        if self.driver is not self.test.method and self.driver.signature.parameters:
            arguments = [self.vm.new_with(RUN_INFO, warmUp=int(is_warm_up))]
        self.vm.call(self.driver, self._receiver + arguments)

    def _in_java(self, when: str, action: Callable[[], None]) -> None:
        try:
            action()
        except Throw as thrown:
            raise Failed(f"thrown {when}: {self._describe(thrown.exception)}") from None
        except Exit as exit:
            raise Failed(f"System.exit({exit.status}) was called {when}") from None

    def _describe(self, exception: int) -> str:
        klass = self.vm.class_of(exception)
        to_string = klass.find_method(*_TO_STRING)
        assert to_string
        try:
            text = self.vm.call(to_string, [exception])
        except (Throw, Exit):
            text = 0
        return self.vm.text(text) if text else java_name(klass)

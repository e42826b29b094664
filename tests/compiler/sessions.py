"""Drives a tiered VM one call at a time, so that a test can stage a method's history."""

import io

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.flags import Flags
from lab.compiler.vm.compiled.processor import can_run_compiled_code

needs_x86 = pytest.mark.skipif(not can_run_compiled_code(), reason="compiled code runs only on x86-64")

WARM = 150
"""Calls after which a method has a mature profile, and is not yet compiled."""


class Session:
    def __init__(self, paths, class_name, *flags):
        flags = Flags(["-XX:VerifyIterativeGVN=1111", *flags])
        self.machine = Machine([ClassPath(paths)], flags, io.StringIO(), io.StringIO(), counting=True)
        self.vm, self.tier = self.machine.vm, self.machine.tier
        self.klass = self.vm.load(class_name)

    def method(self, name):
        return next(method for method in self.klass.file.methods.values() if method.name == name)

    def call(self, name, *arguments, times=1):
        return [self.vm.call(self.method(name), list(arguments)) for _ in range(times)][-1]

    def run(self):
        assert self.vm.run_main(self.klass.name) == 0, self.vm.stderr.getvalue()
        assert self.vm.heap.held_locks == 0
        return self.vm.stdout.getvalue()

    def static(self, name):
        field = next(field for field in self.klass.fields.values() if field.info.name == name)
        return self.vm.heap.load(field.info.descriptor, self.vm.statics(self.klass) + field.offset)

    def is_compiled(self, name):
        return (self.method(name), None) in self.tier.cache.current

    def make_hot(self, name, *arguments):
        self.call(name, *arguments, times=self.vm.flags.CompileThreshold + 1)
        assert self.is_compiled(name)

    def compile(self, name):
        """As the VM would now, without installing the code."""
        return Compilation(self.vm.context(), self.method(name)).run()

    def traps(self, name, reason="unreached"):
        return sum(getattr(site, "reason", None) == reason for site in self.compile(name).code.sites.values())

    def deoptimizations(self):
        return [(each.method.name, each.reason) for each in self.tier.deoptimizations]

    def allocated_by(self, name, *arguments):
        before = self.vm.heap.allocated_bytes
        self.call(name, *arguments)
        return self.vm.heap.allocated_bytes - before

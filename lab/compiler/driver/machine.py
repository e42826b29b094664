"""Runs a Java program: interpreted at first, and compiled where it is hot."""

from collections.abc import Sequence
from typing import TextIO

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.tier import CompilingTier
from lab.compiler.flags import Flags
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm import class_library
from lab.compiler.vm.compiled.processor import can_run_compiled_code
from lab.compiler.vm.jdk.vm import JdkVM
from lab.compiler.vm.vm import VM


def new_vm(hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> VM:
    return (JdkVM if hierarchy.library else VM)(hierarchy, flags, stdout, stderr)


class Machine:
    """A VM, and the compiler under it unless the host cannot run its code or `interpret_only` is set."""

    def __init__(
        self,
        class_paths: Sequence[ClassPath],
        flags: Flags,
        stdout: TextIO,
        stderr: TextIO,
        *,
        library: ClassPath | None = None,
        interpret_only: bool = False,
        counting: bool = False,
    ) -> None:
        self.vm = new_vm(Hierarchy(library or class_library(), *class_paths), flags, stdout, stderr)
        self.tier: CompilingTier | None = None
        if not interpret_only and can_run_compiled_code():
            self.vm.tier = self.tier = CompilingTier(self.vm, counting)

    def statistics(self) -> dict[str, int]:
        tier = self.tier
        return {
            "compiled_methods": len({code.method for code in tier.cache.installed}) if tier else 0,
            "deopts": len(tier.deoptimizations) if tier else 0,
            "allocated_bytes": self.vm.heap.allocated_bytes,
            "instructions": tier.instructions() if tier else 0,
        }

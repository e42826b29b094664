"""The ways in which each generated program is run."""

import io
from typing import NamedTuple

from lab.compiler.flags import Flags
from lab.compiler.runtime.native.processor import can_run_compiled_code
from lab.compiler.runtime.native.tier import CompilingTier
from lab.compiler.runtime.vm import VM

# Generated programs are short, so they must be profiled, trusted and compiled sooner than usual.
SOON = (
    "-XX:VerifyIterativeGVN=1111",
    "-XX:ProfileStartThreshold=1",
    "-XX:ProfileMaturity=10",
    "-XX:CompileThreshold=24",
    "-XX:BackEdgeThreshold=60",
)


class Mode(NamedTuple):
    name: str
    flags: tuple[str, ...] = ()
    compiles: bool = False

    def new_vm(self, hierarchy):
        vm = VM(hierarchy, Flags(self.flags), io.StringIO(), io.StringIO())
        if self.compiles:
            vm.tier = CompilingTier(vm, counting=self.name == "stressed")
        return vm


MODES = [Mode("interpreted")]
if can_run_compiled_code():
    MODES += [
        Mode("compiled", SOON, compiles=True),
        Mode(
            "stressed",
            (*SOON, "-XX:+StressPrunedExceptionHandlers", "-XX:BackEdgeThreshold=5"),
            compiles=True,
        ),
        # Nothing is pruned, so every path runs as machine code.
        Mode("unprofiled", (*SOON, "-XX:ProfileMaturity=1000000", "-XX:CompileThreshold=3"), compiles=True),
    ]

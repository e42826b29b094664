"""The ways in which each generated program is run."""

import io
from typing import NamedTuple

from lab.compiler.flags import Flags
from lab.compiler.runtime.vm import VM


class Mode(NamedTuple):
    name: str
    flags: tuple[str, ...] = ()

    def new_vm(self, hierarchy):
        return VM(hierarchy, Flags(self.flags), io.StringIO(), io.StringIO())


MODES = [Mode("interpreted")]

"""The pieces from which collectors build their slow paths. They change no register but the scratch one."""

from collections.abc import Callable

from lab.compiler.backend.asm.assembler import Label, in_arena
from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.x86.moves import copy
from lab.compiler.model.abi import BARRIER_OPERAND, BarrierSite


def slow_path(asm: Writer, condition: int, write: Callable[[Label], None], done: Label) -> None:
    """If the condition holds, run a stub and come back. `write` may leave it early for `done`."""

    def stub() -> None:
        write(done)
        asm.jump(done)

    asm.jump(asm.stub(stub), condition)
    asm.bind(done)


def log(asm: Writer, reference: int) -> None:
    """Hand the reference in this register to the runtime."""
    copy(asm, in_arena(BARRIER_OPERAND), reference, 4)
    asm.exit(BarrierSite(asm.frame_size))

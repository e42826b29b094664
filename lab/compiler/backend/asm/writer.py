"""An assembler that knows about the method: its frame, the block being written, and the stubs at its end."""

from collections.abc import Callable

from lab.compiler.backend.asm.assembler import ADD, BELOW, SUB, Assembler, Immediate, Label, Memory, in_arena
from lab.compiler.model.abi import EXIT_STUB, RSP, SCRATCH, SMALL_FRAME, STACK_LIMIT, Site, StackOverflowSite


class Writer(Assembler):
    def __init__(self, frame_size: int) -> None:
        super().__init__()
        self.frame_size = frame_size
        self.successors: list[Label] = []
        """Of the current block, with the way not taken first."""
        self.following: Label | None = None
        self._stubs: list[tuple[Label, Callable[[], None]]] = []

    def stub(self, write: Callable[[], None]) -> Label:
        """Code for a rare case, which goes after all the blocks."""
        self._stubs.append((Label(), write))
        return self._stubs[-1][0]

    def write_stubs(self) -> None:
        self.end_blocks()
        for label, write in self._stubs:
            self.bind(label)
            write()
        self._stubs.clear()  # They refer to this writer.

    def exit(self, site: Site) -> None:
        self.call(in_arena(EXIT_STUB), site)

    def go_to(self, label: Label) -> None:
        if label is not self.following:
            self.jump(label)

    def enter(self, makes_calls: bool) -> None:
        if makes_calls or self.frame_size > SMALL_FRAME:
            bottom = RSP
            if self.frame_size > SMALL_FRAME:
                self.op(0x8D, bottom := SCRATCH, Memory(RSP, offset=-self.frame_size), 8)
            self.op(0x3B, bottom, in_arena(STACK_LIMIT), 8)
            self.jump(self.stub(lambda: self.exit(StackOverflowSite(0))), BELOW)
        if self.frame_size:
            self.arithmetic(SUB, RSP, Immediate(self.frame_size), 8)

    def leave(self) -> None:
        if self.frame_size:
            self.arithmetic(ADD, RSP, Immediate(self.frame_size), 8)
        self.raw(b"\xc3")

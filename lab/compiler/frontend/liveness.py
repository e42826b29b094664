"""Which locals will be read again, and as what kind. Dead ones need no phi and no place in a frame state."""

from lab.compiler.classfile.bytecode import KIND_OF_PREFIX
from lab.compiler.classfile.structures import Code
from lab.compiler.errors import Bailout
from lab.compiler.frontend.blocks import BytecodeBlock

_KINDS = "IJFDA"
_READS = {f"{prefix}load": 1 << _KINDS.index(KIND_OF_PREFIX[prefix]) for prefix in "ilfda"}
_WRITES = frozenset(f"{prefix}store" for prefix in "ilfda")


class Liveness:
    """A set of locals is a number with one byte for each local, and in it a bit for each kind."""

    def __init__(self, code: Code, blocks: list[BytecodeBlock]) -> None:
        self._size = code.max_locals
        self._at_start = dict.fromkeys(blocks, 0)
        self._before: dict[int, int] = {}
        has_cycles = any(block.late_edges for block in blocks)
        while self._sweep_back(blocks) and has_cycles:
            pass
        if any(live >> 8 * self._size for live in self._before.values()):
            raise Bailout("the bytecode does not verify: it reads a local that the method does not have")

    def _sweep_back(self, blocks: list[BytecodeBlock]) -> bool:
        changed = False
        for block in reversed(blocks):
            live = in_handlers = self._at_start[block.on_exception] if block.on_exception else 0
            for target in block.targets.values():
                live |= self._at_start[target]
            for bci, op, operand, _ in reversed(block.instructions):
                if op in _READS:
                    live |= _READS[op] << 8 * operand
                elif op in _WRITES:
                    live = live & ~(0xFF << 8 * operand) | in_handlers
                elif op == "iinc":
                    live |= _READS["iload"] << 8 * operand[0]
                self._before[bci] = live
            changed |= live != self._at_start[block]
            self._at_start[block] = live
        return changed

    def at_start(self, block: BytecodeBlock) -> bytes:
        """A byte for each local, which is 0 if it is dead."""
        return self._at_start[block].to_bytes(self._size, "little")

    def before(self, bci: int) -> bytes:
        return self._before[bci].to_bytes(self._size, "little")

    def kinds_before(self, bci: int) -> dict[int, str]:
        return {local: _KINDS[bits.bit_length() - 1] for local, bits in enumerate(self.before(bci)) if bits}

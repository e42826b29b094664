"""Which locals will be read again, and as what kind. Dead ones need no phi and no place in a frame state."""

from lab.compiler.classfile.bytecode import KIND_OF_PREFIX
from lab.compiler.classfile.structures import Code
from lab.compiler.errors import Bailout
from lab.compiler.frontend.blocks import BytecodeBlock

_READS = {f"{prefix}load": KIND_OF_PREFIX[prefix] for prefix in "ilfda"}
_WRITES = frozenset(f"{prefix}store" for prefix in "ilfda")


class Liveness:
    """A set of locals is a bit mask. Only reads of these `kinds` count."""

    def __init__(self, code: Code, blocks: list[BytecodeBlock], kinds: str = "IJFDA") -> None:
        self.at_start = dict.fromkeys(blocks, 0)
        self.before: dict[int, int] = {}
        """By bytecode index."""
        has_cycles = any(block.late_edges for block in blocks)
        while self._sweep_back(blocks, kinds) and has_cycles:
            pass
        if max(self.before.values()) >> code.max_locals:
            raise Bailout("the bytecode does not verify: it reads a local that the method does not have")

    def _sweep_back(self, blocks: list[BytecodeBlock], kinds: str) -> bool:
        changed = False
        for block in reversed(blocks):
            live = in_handlers = self.at_start[block.on_exception] if block.on_exception else 0
            for target in block.targets.values():
                live |= self.at_start[target]
            for bci, op, operand, _ in reversed(block.instructions):
                if op in _READS and _READS[op] in kinds:
                    live |= 1 << operand
                elif op in _WRITES:
                    live = live & ~(1 << operand) | in_handlers
                elif op == "iinc" and "I" in kinds:
                    live |= 1 << operand[0]
                self.before[bci] = live
            changed |= live != self.at_start[block]
            self.at_start[block] = live
        return changed

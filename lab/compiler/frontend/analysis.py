"""What is known about a method before it is parsed. A callee is inlined many times, and analysed once."""

from lab.compiler.classfile.cache import Recent
from lab.compiler.classfile.structures import Code
from lab.compiler.frontend.blocks import BytecodeBlock, entry_block, ordered
from lab.compiler.frontend.liveness import Liveness
from lab.compiler.frontend.splitting import split_loops


@Recent
def analysed(code: Code, entry_bci: int, max_split_growth: float) -> tuple[list[BytecodeBlock], Liveness]:
    entry = entry_block(code, entry_bci)
    if max_split_growth:
        split_loops(entry, max_split_growth)
    blocks = ordered(entry)
    return blocks, Liveness(code, blocks)


@Recent
def live_at_loop_entry(code: Code, bci: int) -> dict[int, str]:
    """The kind of each local that OSR passes, in order."""
    blocks, _ = analysed(code, bci, 0)
    masks = {kind: Liveness(code, blocks, kind).before[bci] for kind in "IJFDA"}
    return {local: kind for local in range(code.max_locals) for kind in masks if masks[kind] >> local & 1}

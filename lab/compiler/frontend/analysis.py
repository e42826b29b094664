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

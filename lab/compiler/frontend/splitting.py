"""`IrreducibleLoops=split`: copies what lies between each side entry of a loop and its header.

if (c) goto B;  A: a();  B: b();  goto A;      →      if (c) b();  A: a();  b();  goto A;
"""

from dataclasses import replace

from lab.compiler.flow.loops import find_loops
from lab.compiler.frontend.blocks import BytecodeBlock, numbered


def split_loops(entry: BytecodeBlock, max_growth: float) -> None:
    """Copying can double the code at each level of a nest, so loops past the budget stay as they are."""
    blocks, edges = numbered(entry)
    budget = max_growth * _size(blocks)
    while loop := next((loop for loop in find_loops(edges).loops if loop.irreducible), None):
        inside = {blocks[number] for number in loop.blocks}
        reached = [blocks[number] for number in loop.entries[1:]]
        unreached = inside - {blocks[loop.header], *reached}
        for block in reached:
            for target in block.successors():
                if target in unreached:
                    unreached.remove(target)
                    reached.append(target)
        budget -= _size(reached)
        if budget < 0:
            return
        twins = {block: replace(block) for block in reached}
        for block in [*twins.values(), *(block for block in blocks if block not in inside)]:
            block.targets = {bci: twins.get(target, target) for bci, target in block.targets.items()}
            block.on_exception = block.on_exception and twins.get(block.on_exception, block.on_exception)
        blocks, edges = numbered(entry)


def _size(blocks: list[BytecodeBlock]) -> int:
    return sum(len(block.instructions) + 1 for block in blocks)

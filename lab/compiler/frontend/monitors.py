"""How many locks a frame holds at a loop entry, by its bytecode."""

from lab.compiler.classfile.bytecode import successors
from lab.compiler.classfile.structures import Code, Instruction
from lab.compiler.frontend.blocks import covering_rows


def monitors_held(code: Code, bci: int) -> int:
    """How many monitorenters are open at `bci`."""
    depths, covering = {0: 0}, covering_rows(code)
    reached: list[Instruction] = [code.instructions[0]]
    for instruction in reached:
        depth = depths[instruction.bci]
        change = (instruction.op == "monitorenter") - (instruction.op == "monitorexit")
        following = [(target, depth + change) for target in successors(instruction)]
        for row in covering.get(instruction.bci, ()):
            following.append((row.bci, depth))
            if row.catches is None:
                break
        for target, held in following:
            if target not in depths:
                depths[target] = held
                reached.append(code.instructions[target])
    return max(depths.get(bci, 0), 0)

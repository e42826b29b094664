"""Moves one instruction into a method of its own, which compiled code calls and the interpreter runs.

This is the compiler's only slow path, so there is no runtime helper that could disagree with the interpreter.
"""

from lab.compiler.classfile.bytecode import PREFIX_OF_KIND
from lab.compiler.classfile.descriptors import KIND_OF, SLOTS
from lab.compiler.classfile.model import STATIC, Code, Instruction, Method


class Outlined(Method):
    """Never compiled, since its code would call itself."""


def outlined(origin: Method, instruction: Instruction, kinds: str, result: str) -> Outlined:
    """`kinds` are the operands', and `result` is a descriptor."""
    steps: list[tuple[str, object]] = []
    slots = 0
    for kind in kinds:
        steps.append((f"{PREFIX_OF_KIND[kind]}load", slots))
        slots += SLOTS[kind]
    steps += [(instruction.op, instruction.operand), (f"{PREFIX_OF_KIND[KIND_OF[result[0]]]}return", None)]
    instructions = {bci: Instruction(bci, op, operand, bci + 1) for bci, (op, operand) in enumerate(steps)}
    descriptor = f"({kinds.replace('A', 'Ljava/lang/Object;')}){result}"
    code = Code(len(steps), slots + 2, slots, (), lambda: instructions)
    return Outlined(
        origin.owner, f"{origin.name}${instruction.op}${instruction.bci}", descriptor, STATIC, code
    )

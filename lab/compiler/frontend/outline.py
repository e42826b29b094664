"""Moves one instruction into a method of its own, which compiled code calls and the interpreter runs.

This is the compiler's only slow path, so there is no runtime helper that could disagree with the interpreter.
"""

from lab.compiler.classfile.assembler import Assembler
from lab.compiler.classfile.descriptors import ANY_OBJECT
from lab.compiler.classfile.structures import STATIC, Instruction, Method


class Outlined(Method):
    """Never compiled, since its code would call itself."""


def outlined(origin: Method, instruction: Instruction, kinds: str, result: str) -> Outlined:
    """`kinds` are the operands', and `result` is a descriptor."""
    descriptor = f"({kinds.replace('A', ANY_OBJECT)}){result}"
    method = Outlined(origin.owner, f"{origin.name}${instruction.op}${instruction.bci}", descriptor, STATIC)
    code = Assembler(method)
    for number in range(len(kinds)):
        code.load_argument(number)
    code.emit(instruction.op, instruction.operand)
    code.finish()
    return method

"""For each instruction, the function that makes its step."""

from lab.compiler.vm.interpreter import arithmetic, calls, control, memory, operands

LINKERS = operands.LINKERS | arithmetic.LINKERS | control.LINKERS | memory.LINKERS | calls.LINKERS

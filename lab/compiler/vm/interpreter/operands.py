"""Steps that only move values: constants, locals and the operand stack."""

from __future__ import annotations

from lab.compiler.classfile.bytecode import SHUFFLES
from lab.compiler.classfile.structures import Instruction
from lab.compiler.model.numerics import to_int
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.interpreter.arithmetic import with_constant
from lab.compiler.vm.interpreter.frame import Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine

_NARROW_LOADS = ("iload", "fload", "aload")


def _constant(routine: Routine, instruction: Instruction) -> Step:
    value, following = routine.vm.constant(instruction.operand), instruction.next
    tag = instruction.operand.tag
    if tag in ("I", "J") and (both := with_constant(value, routine.instructions[following])):
        return both
    pushed = (value, 0) if tag in ("J", "D") else (value,)

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack += pushed
        return following

    return step


def _load(routine: Routine, instruction: Instruction) -> Step:
    """Loads are a third of all that runs, so one step also does the load or constant after it."""
    _, _, index, following = instruction
    _, second_op, second, after_both = routine.instructions[following]

    def load(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(local[index])
        return following

    def load_and_load(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(local[index])
        stack.append(local[second])
        return after_both

    def load_and_constant(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(local[index])
        stack.append(value)
        return after_both

    if second_op == "const" and second.tag == "I":
        value = second.value
        return load_and_constant
    return load_and_load if second_op in _NARROW_LOADS else load


def _load_wide(routine: Routine, instruction: Instruction) -> Step:
    _, _, index, following = instruction

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(local[index])
        stack.append(0)
        return following

    return step


def _store(routine: Routine, instruction: Instruction) -> Step:
    _, op, index, following = instruction

    def narrow(frame: Frame, stack: Slots, local: Slots) -> int:
        local[index] = stack.pop()
        return following

    def wide(frame: Frame, stack: Slots, local: Slots) -> int:
        local[index + 1] = stack.pop()
        local[index] = stack.pop()
        return following

    return wide if op[0] in "ld" else narrow


def _increment(routine: Routine, instruction: Instruction) -> Step:
    _, _, (index, amount), following = instruction

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        value = local[index] + amount
        local[index] = value if -0x8000_0000 <= value <= 0x7FFF_FFFF else to_int(value)
        return following

    return step


def _dup(routine: Routine, instruction: Instruction) -> Step:
    following = instruction.next

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(stack[-1])
        return following

    return step


def _shuffle(routine: Routine, instruction: Instruction) -> Step:
    (taken, order), following = SHUFFLES[instruction.op], instruction.next

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        base = len(stack) - taken
        stack[base:] = [stack[base + position] for position in order]
        return following

    return step


LINKERS: dict[str, Linker] = {
    "const": _constant,
    **dict.fromkeys(_NARROW_LOADS, _load),
    **dict.fromkeys(["lload", "dload"], _load_wide),
    **{f"{prefix}store": _store for prefix in "ilfda"},
    "iinc": _increment,
    **dict.fromkeys(SHUFFLES, _shuffle),
    "dup": _dup,  # The most frequent.
}

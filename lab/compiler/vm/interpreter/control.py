"""Steps that jump, return, throw and lock."""

from __future__ import annotations

import operator

from lab.compiler.classfile.bytecode import BRANCHES, RETURNS
from lab.compiler.classfile.structures import Instruction
from lab.compiler.model.numerics import NARROWINGS
from lab.compiler.vm.activations import Slots, Throw
from lab.compiler.vm.interpreter.frame import LEAVE, Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine


def _branch(routine: Routine, instruction: Instruction) -> Step:
    bci, op, target, following = instruction
    holds = getattr(operator, {"ifnull": "eq", "ifnonnull": "ne"}.get(op, op[-2:]))
    against_zero, is_forward = "cmp" not in op, target > bci
    cells, fell_through = routine.data.cells, routine.cell(instruction)
    taken = fell_through + 1

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        right = 0 if against_zero else stack.pop()
        if holds(stack.pop(), right):
            cells[taken] += 1
            return target if is_forward else routine.back_edge(frame, target)
        cells[fell_through] += 1
        return following

    return step


def _goto(routine: Routine, instruction: Instruction) -> Step:
    target: int = instruction.operand
    if target > instruction.bci:
        return lambda frame, stack, local: target
    return lambda frame, stack, local: routine.back_edge(frame, target)


def _switch(routine: Routine, instruction: Instruction) -> Step:
    bci, _, switch, _ = instruction
    cells, first = routine.data.cells, routine.cell(instruction)
    default: tuple[int, int] = first, switch.default
    cases = {key: (cell, target) for cell, (key, target) in enumerate(switch.cases.items(), start=first + 1)}

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        cell, target = cases.get(stack.pop(), default)
        cells[cell] += 1
        return target if target > bci else routine.back_edge(frame, target)

    return step


def _jump_to_subroutine(routine: Routine, instruction: Instruction) -> Step:
    target: int = instruction.operand

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(instruction.next)
        return target

    return step


def _return_from_subroutine(routine: Routine, instruction: Instruction) -> Step:
    return lambda frame, stack, local: local[instruction.operand]


def _return(routine: Routine, instruction: Instruction) -> Step:
    position = {"return": 0, "lreturn": -2, "dreturn": -2}.get(instruction.op, -1)
    frames, is_synchronized = routine.vm.frames, routine.method.is_synchronized
    narrow = NARROWINGS.get(routine.method.signature.result)

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        if narrow:
            stack[-1] = narrow(stack[-1])
        frames.pop()
        if frame.locks or is_synchronized:
            frame.release_locks()
        frames[-1].receive(stack[position] if position else None)
        return LEAVE

    return step


def _throw(routine: Routine, instruction: Instruction) -> Step:
    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        raise Throw(stack[-1]) if stack[-1] else routine.vm.null_error()

    return step


def _monitor(routine: Routine, instruction: Instruction) -> Step:
    vm, following, enters = routine.vm, instruction.next, instruction.op == "monitorenter"

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        reference, locks = stack.pop(), frame.locks
        if not reference:
            raise vm.null_error()
        if enters:
            vm.heap.lock(reference)
            locks.append(reference)
        elif reference in locks:
            vm.heap.unlock(reference)
            del locks[-1 - locks[::-1].index(reference)]
        else:
            raise vm.error("IllegalMonitorStateException")
        return following

    return step


LINKERS: dict[str, Linker] = {
    **dict.fromkeys(BRANCHES, _branch),
    **dict.fromkeys(RETURNS, _return),
    "goto": _goto,
    "switch": _switch,
    "jsr": _jump_to_subroutine,
    "ret": _return_from_subroutine,
    "athrow": _throw,
    "monitorenter": _monitor,
    "monitorexit": _monitor,
}

"""Steps that call."""

from __future__ import annotations

from collections.abc import Callable

from lab.compiler.classfile.descriptors import slots
from lab.compiler.classfile.structures import Instruction, Method
from lab.compiler.model.layout import CLASS_ID
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.interpreter.frame import LEAVE, Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine
from lab.compiler.vm.objects import Unsupported, absent


def _resolve(routine: Routine, instruction: Instruction) -> Method:
    vm, reference = routine.vm, instruction.operand
    vm.load(reference.owner)
    method = vm.hierarchy.method(reference)
    if not method:
        raise absent(f"the method {reference}")
    if method.is_static != (instruction.op == "invokestatic"):
        raise vm.error("IncompatibleClassChangeError", f"{instruction.op} cannot call {reference}")
    return method


def _direct(routine: Routine, instruction: Instruction, method: Method) -> Step:
    vm, bci, cells, cell = routine.vm, instruction.bci, routine.data.cells, routine.cell(instruction)
    callee, count, has_receiver = vm.callee(method), slots(method.argument_descriptors), not method.is_static

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        cells[cell] += 1
        base = len(stack) - count
        arguments = stack[base:]
        del stack[base:]
        if has_receiver and not arguments[0]:
            raise vm.null_error()
        frame.bci = bci
        callee(arguments)
        return LEAVE

    return step


def _static(routine: Routine, instruction: Instruction) -> Step:
    method = _resolve(routine, instruction)
    routine.initialized(routine.vm.load(method.owner))
    return _direct(routine, instruction, method)


def _special(routine: Routine, instruction: Instruction) -> Step:
    resolved = _resolve(routine, instruction)
    target = routine.vm.hierarchy.special_target(routine.method, instruction.operand)
    return _direct(routine, instruction, target or resolved)


def _dynamic(routine: Routine, instruction: Instruction) -> Step:
    vm, site = routine.vm, instruction.operand
    target = vm.hierarchy.call_site_target(routine.method, instruction)
    if not target:
        result = site.descriptor.rpartition(")")[2]
        if result[0] == "L":
            vm.load(result[1:-1])
        bootstrap = site.bootstrap.member
        raise Unsupported(
            f"an invokedynamic by {bootstrap.owner}.{bootstrap.name}, which the runtime cannot link"
        )
    routine.initialized(vm.load(target.owner))
    return _direct(routine, instruction, target)


def _virtual(routine: Routine, instruction: Instruction) -> Step:
    vm, bci, resolved = routine.vm, instruction.bci, _resolve(routine, instruction)
    words, count = vm.heap.words, slots(resolved.argument_descriptors)
    data, cells, first = routine.data, routine.data.cells, routine.cell(instruction)
    by_class_id: dict[int, tuple[str, Callable[[Slots], None]]] = {}

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        cells[first] += 1
        arguments = stack[-count:]
        del stack[-count:]
        if not arguments[0]:
            cells[first + 1] += 1
            raise vm.null_error()
        class_id = words[arguments[0] + CLASS_ID >> 2]
        if class_id not in by_class_id:
            klass = vm.classes[class_id]
            by_class_id[class_id] = klass.name, vm.callee(vm.select(resolved, klass))
        name, callee = by_class_id[class_id]
        data.record_type(first + 2, name)
        frame.bci = bci
        callee(arguments)
        return LEAVE

    return step


LINKERS: dict[str, Linker] = {
    "invokestatic": _static,
    "invokespecial": _special,
    "invokedynamic": _dynamic,
    "invokevirtual": _virtual,
    "invokeinterface": _virtual,
}

"""Steps that allocate, test types, and read and write fields and arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from lab.compiler.classfile.bytecode import ELEMENT_OF_PREFIX
from lab.compiler.classfile.structures import ABSTRACT, Instruction
from lab.compiler.model.classes import Field
from lab.compiler.model.layout import ARRAY_ELEMENTS, ARRAY_LENGTH, SIZE_OF
from lab.compiler.model.numerics import NARROWINGS
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.interpreter.frame import Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine
from lab.compiler.vm.objects import absent, java_name


class _Access(NamedTuple):
    """How to reach values of one type: the one at `address` is `view[address >> shift]`."""

    view: Any
    shift: int
    is_wide: bool
    narrow: Callable[[int], int] | None


def _access(routine: Routine, descriptor: str) -> _Access:
    letter = descriptor[0]
    shift = SIZE_OF[letter].bit_length() - 1
    return _Access(routine.vm.heap.views[letter], shift, letter in "JD", NARROWINGS.get(letter))


def _resolve(routine: Routine, instruction: Instruction) -> Field:
    vm, reference = routine.vm, instruction.operand
    field = vm.load(reference.owner).find_field(reference.name, reference.descriptor)
    if not field:
        raise absent(f"the field {reference}")
    if field.is_static != instruction.op.endswith("static"):
        raise vm.error("IncompatibleClassChangeError", f"{instruction.op} cannot access {reference}")
    return field


def _field(routine: Routine, instruction: Instruction) -> Step:
    vm, following, offset = routine.vm, instruction.next, _resolve(routine, instruction).offset
    view, shift, is_wide, narrow = _access(routine, instruction.operand.descriptor)

    def get(frame: Frame, stack: Slots, local: Slots) -> int:
        reference = stack[-1]
        if not reference:
            raise vm.null_error()
        stack[-1] = view[reference + offset >> shift]
        if is_wide:
            stack.append(0)
        return following

    def put(frame: Frame, stack: Slots, local: Slots) -> int:
        if is_wide:
            stack.pop()
        value, reference = stack.pop(), stack.pop()
        if not reference:
            raise vm.null_error()
        view[reference + offset >> shift] = narrow(value) if narrow else value
        return following

    return get if instruction.op == "getfield" else put


def _static(routine: Routine, instruction: Instruction) -> Step:
    field, following = _resolve(routine, instruction), instruction.next
    view, shift, is_wide, narrow = _access(routine, instruction.operand.descriptor)
    index = routine.vm.statics(routine.initialized(field.holder)) + field.offset >> shift

    def get(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(view[index])
        if is_wide:
            stack.append(0)
        return following

    def put(frame: Frame, stack: Slots, local: Slots) -> int:
        if is_wide:
            stack.pop()
        view[index] = narrow(stack.pop()) if narrow else stack.pop()
        return following

    return get if instruction.op == "getstatic" else put


def _element(routine: Routine, instruction: Instruction) -> Step:
    vm, words, (_, op, _, following) = routine.vm, routine.vm.heap.words, instruction
    view, shift, is_wide, narrow = _access(routine, ELEMENT_OF_PREFIX[op[0]])
    checks_type = op == "aastore"

    def load(frame: Frame, stack: Slots, local: Slots) -> int:
        index, array = stack.pop(), stack[-1]
        if not (array and 0 <= index < words[array + ARRAY_LENGTH >> 2]):
            raise vm.index_error(index, vm.heap.length(array)) if array else vm.null_error()
        stack[-1] = view[(array + ARRAY_ELEMENTS >> shift) + index]
        if is_wide:
            stack.append(0)
        return following

    def store(frame: Frame, stack: Slots, local: Slots) -> int:
        if is_wide:
            stack.pop()
        value, index, array = stack.pop(), stack.pop(), stack.pop()
        if not (array and 0 <= index < words[array + ARRAY_LENGTH >> 2]):
            raise vm.index_error(index, vm.heap.length(array)) if array else vm.null_error()
        if checks_type:
            vm.check_array_store(array, value)
        view[(array + ARRAY_ELEMENTS >> shift) + index] = narrow(value) if narrow else value
        return following

    return load if op.endswith("load") else store


def _array_length(routine: Routine, instruction: Instruction) -> Step:
    vm, words, following = routine.vm, routine.vm.heap.words, instruction.next

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        if not stack[-1]:
            raise vm.null_error()
        stack[-1] = words[stack[-1] + ARRAY_LENGTH >> 2]
        return following

    return step


def _new(routine: Routine, instruction: Instruction) -> Step:
    vm, following = routine.vm, instruction.next
    klass = vm.load(instruction.operand)
    if klass.file.access & ABSTRACT:
        raise vm.error("InstantiationError", java_name(klass))
    class_id, size, allocate = vm.class_id(routine.initialized(klass)), klass.instance_size, vm.heap.allocate

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(allocate(class_id, size))
        return following

    return step


def _new_array(routine: Routine, instruction: Instruction) -> Step:
    vm, klass, following = routine.vm, routine.vm.load(instruction.operand), instruction.next

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack[-1] = vm.new_array(klass, stack[-1])
        return following

    return step


def _new_multi_array(routine: Routine, instruction: Instruction) -> Step:
    _, _, (name, dimensions), following = instruction
    klass = routine.vm.load(name)

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack[-dimensions:] = [routine.vm.new_multi_array(klass, stack[-dimensions:])]
        return following

    return step


def _type_test(routine: Routine, instruction: Instruction) -> Step:
    vm, data, first = routine.vm, routine.data, routine.cell(instruction)
    _, op, name, following = instruction
    # No object is an instance of a class that is missing, and a null passes without it being loaded.
    target, is_cast = vm.hierarchy.find(name), op == "checkcast"

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        data.cells[first] += 1
        if not stack[-1]:
            data.cells[first + 1] += 1
            return following
        klass = vm.class_of(stack[-1])
        data.record_type(first + 2, klass.name)
        is_instance = target is not None and klass.is_subtype_of(target)
        if not is_cast:
            stack[-1] = int(is_instance)
        elif not is_instance:
            raise vm.cast_error(klass, vm.load(name))
        return following

    return step


LINKERS: dict[str, Linker] = {
    **dict.fromkeys(["getfield", "putfield"], _field),
    **dict.fromkeys(["getstatic", "putstatic"], _static),
    **{f"{prefix}a{verb}": _element for prefix in ELEMENT_OF_PREFIX for verb in ("load", "store")},
    "arraylength": _array_length,
    "new": _new,
    "newarray": _new_array,
    "multianewarray": _new_multi_array,
    **dict.fromkeys(["checkcast", "instanceof"], _type_test),
}

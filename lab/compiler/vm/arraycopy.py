"""System.arraycopy, whose errors have HotSpot's messages."""

from lab.compiler.model.classes import Klass
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF
from lab.compiler.vm.objects import KEYWORDS, ObjectSpace, java_name


def arraycopy(vm: ObjectSpace, source: int, start: int, target: int, to: int, length: int) -> None:
    heap, from_class, to_class = vm.heap, vm.class_of(vm.not_null(source)), vm.class_of(vm.not_null(target))
    if not (from_class.is_array and (from_class is to_class or (from_class.element and to_class.element))):
        raise vm.error("ArrayStoreException", f"arraycopy: {_mismatch(from_class, to_class)}")
    sizes = heap.length(source), heap.length(target)
    if min(start, to, length, sizes[0] - start - length, sizes[1] - to - length) < 0:
        overrun = _overrun(_kind(from_class), sizes, start, to, length)
        raise vm.error("ArrayIndexOutOfBoundsException", f"arraycopy: {overrun}")
    size = SIZE_OF[from_class.name[1]]
    origin, destination = source + ARRAY_ELEMENTS + start * size, target + ARRAY_ELEMENTS + to * size
    if from_class.is_subtype_of(to_class):
        heap.arena.move(destination, origin, length * size)
        return
    assert to_class.element
    for offset in range(0, length * size, size):
        element = heap.load("L", origin + offset)
        if element and not vm.class_of(element).is_subtype_of(to_class.element):
            raise vm.error("ArrayStoreException", f"arraycopy: {_mismatch(from_class, to_class)}")
        heap.store("L", destination + offset, element)


def _kind(array_class: Klass) -> str:
    return KEYWORDS.get(array_class.name[1], "object array")


def _mismatch(source: Klass, target: Klass) -> str:
    for role, klass in ("source", source), ("destination", target):
        if not klass.is_array:
            return f"{role} type {java_name(klass)} is not an array"
    if not (source.element and target.element):
        return f"type mismatch: can not copy {_kind(source)}[] into {_kind(target)}[]"
    given, wanted = java_name(source.element), java_name(target.element)
    if not target.is_subtype_of(source):
        return f"type mismatch: can not copy {given}[] into {wanted}[]"
    return (
        f"element type mismatch: can not cast one of the elements of {given}[] "
        f"to the type of the destination array, {wanted}"
    )


def _overrun(kind: str, sizes: tuple[int, int], start: int, to: int, length: int) -> str:
    ends = [("source", start, sizes[0]), ("destination", to, sizes[1])]
    faults = [f"{role} index {at} out of bounds for {kind}[{size}]" for role, at, size in ends if at < 0]
    faults += [f"length {length} is negative"] * (length < 0)
    faults += [
        f"last {role} index {at + length} out of bounds for {kind}[{size}]"
        for role, at, size in ends
        if at + length > size
    ]
    return faults[0]

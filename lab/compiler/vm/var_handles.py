"""VarHandles on instance fields. With one thread, every access is atomic."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from functools import partial
from operator import add, and_, or_, xor
from typing import Any

from lab.compiler.classfile.assembler import BOXES, PRIMITIVE_IN
from lab.compiler.classfile.descriptors import class_name_of, descriptor_of
from lab.compiler.classfile.structures import Method
from lab.compiler.model import numerics
from lab.compiler.model.var_handles import OPERAND_COUNTS, VAR_HANDLE
from lab.compiler.vm.objects import Unsupported, java_name
from lab.compiler.vm.runtime import Runtime

_WIDENS_TO = {"B": "SIJFD", "S": "IJFD", "C": "IJFD", "I": "JFD", "J": "FD", "F": "D"}
_UPDATES = {"getAndAdd": add, "getAndBitwiseAnd": and_, "getAndBitwiseOr": or_, "getAndBitwiseXor": xor}
_NARROW: dict[str, Any] = {
    "B": numerics.to_byte,
    "C": numerics.to_char,
    "S": numerics.to_short,
    "I": numerics.to_int,
    "J": numerics.to_long,
    "F": numerics.to_float,
    "D": float,
}


def find(vm: Runtime, lookup: int, holder: int, name: int, field_type: int) -> int:
    klass, text = vm.mirrored.get(vm.not_null(holder)), vm.text(vm.not_null(name))
    descriptor = vm.descriptor_of_mirror(field_type)
    field = klass.find_field(text, descriptor) if klass else None
    if not field or field.is_static:
        raise vm.error("IllegalAccessException" if field else "NoSuchFieldException", text)
    holders, contents = (
        vm.new_array(vm.load(f"[{element}"), 0) for element in (vm.descriptor_of_mirror(holder), descriptor)
    )
    return vm.new_with(
        VAR_HANDLE, offset=field.offset, holder=holder, type=field_type, holders=holders, contents=contents
    )


def access(method: Method, vm: Runtime, handle: int, *arguments: Any) -> Any:
    """`method` has the call site's descriptor, whose types are adapted to the field's."""
    parameters = method.signature.parameters
    if len(parameters) != 1 + OPERAND_COUNTS[method.name]:
        raise Unsupported(f"{method.id}, and the runtime has only VarHandles on instance fields")
    holder, field = (vm.descriptor_of_mirror(vm.read(handle, name)) for name in ("holder", "type"))
    address = vm.not_null(adapt(vm, arguments[0], parameters[0], holder)) + vm.read(handle, "offset")
    return operate(
        method, vm, field, vm.heap.load(field, address), partial(vm.heap.store, field, address), arguments[1:]
    )


def operate(
    method: Method, vm: Runtime, field: str, old: Any, store: Callable[[Any], None], values: Sequence[Any]
) -> Any:
    """Do what the access mode says to a variable of type `field`. `values` are the call's last arguments."""
    parameters, result = method.signature
    types = parameters[len(parameters) - len(values) :]
    operands = [adapt(vm, *pair, field) for pair in zip(values, types, strict=True)]
    if update := _UPDATES.get(method.name.removesuffix("Acquire").removesuffix("Release")):
        if field not in (_NARROW if update is add else "ZBCSIJ"):
            raise vm.error("UnsupportedOperationException")
        operands = [_NARROW.get(field, int)(update(old, operands[0]))]
    matches = len(operands) < 2 or _bits(operands[0]) == _bits(old)
    if operands and matches:
        store(operands[-1])
    if method.name.startswith(("compareAndSet", "weakCompareAndSet")):
        return None if result == "V" else adapt(vm, int(matches), "Z", result)
    return None if result == "V" else adapt(vm, old, field, result)


def _bits(value: float) -> Any:
    return struct.pack("d", value) if isinstance(value, float) else value


def adapt(vm: Runtime, value: Any, source: str, target: str) -> Any:
    """Widen, box, unbox or cast."""
    if source == target:
        return value
    if target not in BOXES:
        reference = vm.new_with(BOXES[source][0], value=value) if source in BOXES else value
        wanted = vm.load(class_name_of(target))
        if reference and not vm.class_of(reference).is_subtype_of(wanted):
            raise vm.error(
                "ClassCastException",
                f"Cannot cast {java_name(vm.class_of(reference))} to {java_name(wanted)}",
            )
        return reference
    if source not in BOXES:
        if primitive := PRIMITIVE_IN.get(descriptor_of(vm.class_of(vm.not_null(value)).name)):
            return adapt(vm, vm.read(value, "value"), primitive, target)
        raise vm.cast_error(vm.class_of(value), vm.load(BOXES[target][0]))
    if (widened := widen(value, source, target)) is None:
        raise vm.error("invoke/WrongMethodTypeException", f"cannot convert {source} to {target}")
    return widened


def widen(value: Any, source: str, target: str) -> Any:
    """None where Java has no such conversion between primitives."""
    if source == target:
        return value
    if target not in _WIDENS_TO.get(source, ""):
        return None
    return numerics.long_to_float(value) if target == "F" else _NARROW[target](value)

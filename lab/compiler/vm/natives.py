"""The native methods of the core library. Each takes the runtime, then its Java arguments."""

from __future__ import annotations

import math
import struct
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from lab.compiler.classfile.descriptors import descriptor_of, slots
from lab.compiler.classfile.structures import Method
from lab.compiler.model.layout import HEADER_SIZE, array_size
from lab.compiler.model.numerics import float_text
from lab.compiler.model.var_handles import VAR_HANDLE
from lab.compiler.vm import var_handles
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.arraycopy import arraycopy
from lab.compiler.vm.maths import nearest, strict_angles
from lab.compiler.vm.objects import Unsupported, java_name
from lab.compiler.vm.runtime import Runtime

Native = Callable[..., Any]


class Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


def bind(vm: Runtime, method: Method) -> Callable[[Slots], None]:
    """A function that runs a native method, and hands the result to the activation on top."""
    native = NATIVES.get(f"{method.owner}.{method.name}".removeprefix("java/"))
    if method.owner == VAR_HANDLE:
        native = partial(var_handles.access, method)
    return bound(vm, method, native)


def bound(vm: Runtime, method: Method, native: Native | None) -> Callable[[Slots], None]:
    if not native:
        raise Unsupported(f"the native method {method.id}, which the runtime does not have")
    descriptors = method.argument_descriptors
    positions = [slots(descriptors[:number]) for number in range(len(descriptors))]

    def call(arguments: Slots) -> None:
        vm.frames[-1].receive(native(vm, *[arguments[position] for position in positions]))

    return call


def _shallow_copy(vm: Runtime, original: int) -> int:
    klass = vm.class_of(original)
    size = array_size(klass.name[1], vm.heap.length(original)) if klass.is_array else klass.instance_size
    copy = vm.heap.allocate(vm.class_id(klass), size)
    vm.heap.arena.move(copy + HEADER_SIZE, original + HEADER_SIZE, size - HEADER_SIZE)
    return copy


def _exit(vm: Runtime, status: int) -> None:
    raise Exit(status)


def _write(vm: Runtime, descriptor: int, string: int, end_line: int) -> None:
    # Like Java, write half of a surrogate pair as a question mark.
    text = vm.text(string).encode(errors="replace").decode()
    (vm.stdout if descriptor == 1 else vm.stderr).write(text + "\n" * end_line)


def _is_assignable(vm: Runtime, mirror: int, other: int) -> int:
    klass, other_class = vm.mirrored.get(mirror), vm.mirrored.get(vm.not_null(other))
    return int(other_class.is_subtype_of(klass) if klass and other_class else mirror == other)


def _superclass(vm: Runtime, mirror: int) -> int:
    klass = vm.mirrored.get(mirror)
    return vm.mirror(klass.superclass) if klass and klass.superclass and not klass.is_interface else 0


def _element_class(vm: Runtime, mirror: int) -> int:
    element = vm.mirrored[mirror].element
    return vm.mirror(element) if element else 0


def _enum_constants(vm: Runtime, mirror: int) -> Any:
    """javac keeps them in the one static array of the enum's own type whose name has a `$`."""
    klass = vm.mirrored[mirror]
    for (name, descriptor), field in klass.fields.items():
        if field.is_static and "$" in name and descriptor == f"[{descriptor_of(klass.name)}":
            return vm.heap.load(descriptor, vm.statics(klass) + field.offset)
    raise vm.error("IllegalArgumentException", f"{java_name(klass)} is not an enum class")


def _reinterpret(source: str, target: str) -> Native:
    return lambda vm, value: struct.unpack(target, struct.pack(source, value))[0]


def pure(function: Callable[..., float]) -> Native:
    return lambda vm, *arguments: function(*arguments)


NATIVES: dict[str, Native] = {
    "io/PrintStream.write": _write,
    "lang/Class.elementClass": _element_class,
    "lang/Class.enumConstants": _enum_constants,
    "lang/Class.getSuperclass": _superclass,
    "lang/Class.isAssignableFrom": _is_assignable,
    "lang/Class.isInterface": lambda vm, this: int(this in vm.mirrored and vm.mirrored[this].is_interface),
    "lang/Class.isPrimitive": lambda vm, this: int(this not in vm.mirrored),
    "lang/Double.doubleToRawLongBits": _reinterpret("d", "q"),
    "lang/Double.longBitsToDouble": _reinterpret("q", "d"),
    "lang/Double.toString": lambda vm, value: vm.new_string(float_text(value, is_single=False)),
    "lang/Float.floatToRawIntBits": _reinterpret("f", "i"),
    "lang/Float.intBitsToFloat": _reinterpret("i", "f"),
    "lang/Float.toString": lambda vm, value: vm.new_string(float_text(value, is_single=True)),
    "lang/Math.atan2": pure(strict_angles.atan2),
    "lang/Math.cos": pure(nearest.cos),
    "lang/Math.exp": pure(nearest.exp),
    "lang/Math.log": pure(nearest.log),
    "lang/Math.log10": pure(nearest.log10),
    "lang/Math.pow": pure(nearest.power),
    "lang/Math.sin": pure(nearest.sin),
    "lang/Math.sqrt": lambda vm, x: math.sqrt(x) if x >= 0 else math.nan,
    "lang/Math.tan": pure(nearest.tan),
    "lang/Object.getClass": lambda vm, this: vm.mirror(vm.class_of(this)),
    "lang/Object.shallowCopy": _shallow_copy,
    "lang/String.intern": lambda vm, this: vm.intern(vm.text(this), this),
    "lang/System.arraycopy": arraycopy,
    "lang/System.exit": _exit,
    "lang/System.identityHashCode": lambda vm, reference: reference and vm.heap.identity_hash(reference),
    "lang/System.nanoTime": lambda vm: time.time_ns(),
    "lang/invoke/MethodHandles$Lookup.findVarHandle": var_handles.find,
    "lang/reflect/Array.newInstance": lambda vm, element, length: vm.new_array(
        vm.load(f"[{vm.descriptor_of_mirror(element)}"), length
    ),
}

"""Native methods of objects, strings, numbers, exceptions and references."""

import math
from typing import Any

from lab.compiler.model.classes import Klass
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF
from lab.compiler.vm import natives
from lab.compiler.vm.activations import Throw
from lab.compiler.vm.jdk.null_messages import null_message
from lab.compiler.vm.jdk.runtime import KEYWORDS, JdkRuntime
from lab.compiler.vm.maths import nearest, strict_angles, strict_exponentials
from lab.compiler.vm.natives import Native, pure
from lab.compiler.vm.objects import java_name

_CORE = natives.NATIVES


def nothing(vm: JdkRuntime, *arguments: Any) -> int:
    """Does nothing, and gives 0, false or null."""
    return 0


def always(value: int) -> Native:
    return lambda vm, *arguments: value


def of_class(owner: str, methods: dict[str, Native], idle: str = "") -> dict[str, Native]:
    """Rows for a table of natives. The `idle` methods, separated by spaces, do nothing."""
    return {
        f"{owner}.{name}": native for name, native in (methods | dict.fromkeys(idle.split(), nothing)).items()
    }


def _clone(vm: JdkRuntime, original: int) -> Any:
    klass = vm.class_of(original)
    if not klass.is_subtype_of(vm.load("java/lang/Cloneable")):
        raise vm.error("CloneNotSupportedException", java_name(klass))
    return _CORE["lang/Object.shallowCopy"](vm, original)


def _arraycopy(vm: JdkRuntime, source: int, start: int, target: int, to: int, length: int) -> None:
    """The errors have HotSpot's messages."""
    heap, from_class, to_class = vm.heap, vm.class_of(vm.not_null(source)), vm.class_of(vm.not_null(target))
    for role, klass in ("source", from_class), ("destination", to_class):
        if not klass.is_array:
            raise vm.error(
                "ArrayStoreException", f"arraycopy: {role} type {java_name(klass)} is not an array"
            )
    kind, to_kind = (KEYWORDS.get(klass.name[1], "object array") for klass in (from_class, to_class))
    if kind != to_kind:
        raise vm.error(
            "ArrayStoreException", f"arraycopy: type mismatch: can not copy {kind}[] into {to_kind}[]"
        )
    sizes = heap.length(source), heap.length(target)
    if min(start, to, length, sizes[0] - start - length, sizes[1] - to - length) < 0:
        raise vm.error(
            "ArrayIndexOutOfBoundsException", f"arraycopy: {_overrun(kind, sizes, start, to, length)}"
        )
    if from_class is to_class:
        size = SIZE_OF[from_class.name[1]]
        heap.arena.move(
            target + ARRAY_ELEMENTS + to * size, source + ARRAY_ELEMENTS + start * size, length * size
        )
        return
    try:
        _CORE["lang/System.arraycopy"](vm, source, start, target, to, length)
    except Throw:
        raise vm.error("ArrayStoreException", f"arraycopy: {_mismatch(from_class, to_class)}") from None


def _mismatch(source: Klass, target: Klass) -> str:
    assert source.element and target.element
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


def _describe_frames(vm: JdkRuntime, elements: int, exception: int, depth: int = 0) -> None:
    for element, (method, bci) in zip(vm.elements(elements), vm.world.traces[exception], strict=False):
        klass = vm.load(method.owner)
        values = {
            "declaringClassObject": vm.mirror(klass),
            "declaringClass": vm.intern(java_name(klass)),
            "methodName": vm.intern(method.name),
            "fileName": vm.string_or_null(klass.file.source_file),
            "lineNumber": (method.code and method.code.line_at(bci)) or -1,
            "classLoaderName": vm.read(loader, "name") if (loader := vm.loader_of(klass)) else 0,
            "moduleName": 0 if loader else vm.intern("java.base"),
        }
        for name, value in values.items():
            vm.write(element, name, value)


def _describe_null(vm: JdkRuntime, exception: int) -> int:
    trace = vm.world.traces.get(exception)
    if not trace:
        return 0
    method, bci = trace[0]
    return vm.string_or_null(null_message(method, bci, vm.attributes(vm.load(method.owner))))


def _caller_class(vm: JdkRuntime) -> int:
    """Of the method that called the one which asks."""
    owners = (method.owner for method, _ in vm.visible_places())
    next(owners)
    caller = next((owner for owner in owners if owner != "java/lang/reflect/Method"), None)
    return vm.mirror(vm.load(caller)) if caller else 0


def _referent(vm: JdkRuntime, reference: int) -> int:
    return reference + vm.load("java/lang/ref/Reference").fields["referent", "Ljava/lang/Object;"].offset


_REFERENCES: dict[str, Native] = {
    "refersTo0": lambda vm, this, other: int(vm.heap.load("L", _referent(vm, this)) == other),
    "clear0": lambda vm, this: vm.heap.store("L", _referent(vm, this), 0),
}
_MATH = {
    **{name: _CORE[f"lang/Math.{name}"] for name in ["cos", "exp", "log", "log10", "pow", "sin", "tan"]},
    "hasMoreIntrinsics": lambda vm: int(vm.library.release >= 25),
    "nearestCbrt": pure(nearest.cbrt),
    "nearestTanh": pure(nearest.tanh),
}
_STRICT_MATH = {
    **{it: pure(getattr(strict_angles, it)) for it in ("acos", "asin", "atan", "atan2", "cos", "sin", "tan")},
    **{
        it: pure(getattr(strict_exponentials, it))
        for it in ("cosh", "expm1", "log", "log10", "log1p", "sinh", "tanh")
    },
    "IEEEremainder": lambda vm, x, y: math.remainder(x, y) if y and math.isfinite(x) else math.nan,
    "sqrt": _CORE["lang/Math.sqrt"],
}
_AS_IN_THE_CORE = [
    "Double.doubleToRawLongBits",
    "Double.longBitsToDouble",
    "Float.floatToRawIntBits",
    "Float.intBitsToFloat",
    "Object.getClass",
    "String.intern",
    "System.identityHashCode",
]

NATIVES: dict[str, Native] = {
    **{f"java/lang/{name}": _CORE[f"lang/{name}"] for name in _AS_IN_THE_CORE},
    **of_class("java/lang/Math", _MATH),
    **of_class("java/lang/StrictMath", _STRICT_MATH),
    **of_class("java/lang/Object", {"clone": _clone, "hashCode": _CORE["lang/System.identityHashCode"]}),
    **of_class("java/lang/ref/Reference", _REFERENCES, idle="hasReferencePendingList"),
    **of_class("java/lang/ref/PhantomReference", _REFERENCES),
    "java/lang/NullPointerException.getExtendedNPEMessage": _describe_null,
    "java/lang/StackTraceElement.initStackTraceElements": _describe_frames,
    "java/lang/StringUTF16.isBigEndian": nothing,
    "java/lang/System.arraycopy": _arraycopy,
    "java/lang/Throwable.fillInStackTrace": lambda vm, this, unused: vm.fill_in_trace(this),
    "java/util/concurrent/atomic/AtomicLong.VMSupportsCS8": always(1),
    "jdk/internal/reflect/Reflection.getCallerClass": _caller_class,
}

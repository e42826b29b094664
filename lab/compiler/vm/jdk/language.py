"""Native methods of objects, strings, numbers, exceptions and references."""

import math
from typing import Any

from lab.compiler.vm import natives
from lab.compiler.vm.jdk.null_messages import null_message
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import always, nothing, of_class
from lab.compiler.vm.maths import nearest, strict_angles, strict_exponentials
from lab.compiler.vm.natives import Native, pure
from lab.compiler.vm.objects import java_name

_CORE = natives.NATIVES


def _clone(vm: JdkRuntime, original: int) -> Any:
    klass = vm.class_of(original)
    if not klass.is_subtype_of(vm.load("java/lang/Cloneable")):
        raise vm.error("CloneNotSupportedException", java_name(klass))
    return _CORE["lang/Object.shallowCopy"](vm, original)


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
    "System.arraycopy",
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
    "java/lang/Throwable.fillInStackTrace": lambda vm, this, unused: vm.fill_in_trace(this),
    "java/util/concurrent/atomic/AtomicLong.VMSupportsCS8": always(1),
    "jdk/internal/reflect/Reflection.getCallerClass": _caller_class,
}

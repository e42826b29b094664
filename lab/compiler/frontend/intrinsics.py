"""Methods that become nodes instead of calls."""

from collections.abc import Callable

from lab.compiler.classfile.descriptors import ANY_OBJECT
from lab.compiler.classfile.structures import Method
from lab.compiler.frontend import var_handles
from lab.compiler.frontend.arithmetic_intrinsics import OPERATIONS
from lab.compiler.frontend.builder import Builder
from lab.compiler.ir.floats import Reinterpret
from lab.compiler.ir.memory import Load, Location
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import REFERENCE
from lab.compiler.model.var_handles import VAR_HANDLE

Intrinsic = Callable[[Builder, Method, list[Node]], Node | None]

_REFERENCE = "java/lang/ref/Reference"

USUAL_RECEIVERS = {(_REFERENCE, "get"): "java/lang/ref/WeakReference"}
"""For an intrinsic that can be overridden, the class to test for when there is no profile."""


def intrinsic_for(b: Builder, method: Method) -> Intrinsic | None:
    operation = OPERATIONS.get(method.id)
    if operation and getattr(b.flags, operation.flag):
        return lambda b, method, arguments: b.graph.add(operation.node(*arguments))
    return _INTRINSICS.get((method.owner, method.name))


def _same_bits(b: Builder, method: Method, arguments: list[Node]) -> Node:
    return b.graph.add(Reinterpret(arguments[0], method.signature.result))


def _referent(b: Builder, method: Method, arguments: list[Node]) -> Node:
    referent = b.hierarchy.require(_REFERENCE).fields["referent", ANY_OBJECT]
    return b.graph.add(Load(None, b.path.memory, arguments[0], None, Location.of_field(referent), REFERENCE))


_INTRINSICS: dict[tuple[str, str], Intrinsic] = {
    ("java/lang/Float", "floatToRawIntBits"): _same_bits,
    ("java/lang/Float", "intBitsToFloat"): _same_bits,
    ("java/lang/Double", "doubleToRawLongBits"): _same_bits,
    ("java/lang/Double", "longBitsToDouble"): _same_bits,
    (_REFERENCE, "get"): _referent,
    **{(VAR_HANDLE, mode): var_handles.access for mode in var_handles.MODES},
}

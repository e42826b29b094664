"""Methods that become nodes instead of calls."""

from collections.abc import Callable

from lab.compiler.classfile.model import Method
from lab.compiler.frontend.builder import Builder
from lab.compiler.ir.floats import FloatOperation, Reinterpret
from lab.compiler.ir.node import Node

Intrinsic = Callable[[Builder, Method, list[Node]], Node | None]


def _square_root(b: Builder, method: Method, arguments: list[Node]) -> Node:
    return b.graph.add(FloatOperation("sqrt", *arguments))


def _same_bits(b: Builder, method: Method, arguments: list[Node]) -> Node:
    return b.graph.add(Reinterpret(arguments[0], method.signature.result))


INTRINSICS: dict[tuple[str, str], Intrinsic] = {
    ("java/lang/Math", "sqrt"): _square_root,
    ("java/lang/StrictMath", "sqrt"): _square_root,
    ("java/lang/Float", "floatToRawIntBits"): _same_bits,
    ("java/lang/Float", "intBitsToFloat"): _same_bits,
    ("java/lang/Double", "doubleToRawLongBits"): _same_bits,
    ("java/lang/Double", "longBitsToDouble"): _same_bits,
}

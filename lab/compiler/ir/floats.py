"""Arithmetic on float and double. No algebra is safe beside NaN and -0.0, so only constants fold."""

from collections.abc import Callable
from math import isnan
from operator import add, mul, neg, sub

from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.ir.types import ANY, BITS, Type, constant_type
from lab.compiler.model.numerics import float_quotient, long_to_float, to_float, truncate

_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "div": float_quotient,
    "neg": neg,
    "abs": abs,
}


class FloatOperation(Node):
    """`operation` is add, sub, mul, div, neg, abs, min, max or sqrt."""

    def __init__(self, operation: str, *operands: Node) -> None:
        super().__init__(operands[0].kind, *operands)
        self.operation = operation

    @property
    def name(self) -> str:
        return self.operation.capitalize() + SUFFIX[self.kind]

    def attributes(self) -> str:
        return self.operation

    def value(self) -> Type:
        operands = [source.type.constant for source in self.inputs]
        if None in operands or self.operation not in _OPERATIONS:
            return ANY[self.kind]
        return _rounded(self.kind, _OPERATIONS[self.operation](*operands))


class Convert(Node):
    """Between two kinds of number, of which one at least is a float or a double."""

    def __init__(self, value: Node, kind: str) -> None:
        super().__init__(kind, value)

    @property
    def name(self) -> str:
        return f"Conv{SUFFIX[self.inputs[0].kind]}2{SUFFIX[self.kind]}"

    def value(self) -> Type:
        number = self.inputs[0].type.constant
        if number is None:
            return ANY[self.kind]
        if self.kind in BITS:
            return constant_type(self.kind, truncate(number, BITS[self.kind]))
        return _rounded(self.kind, long_to_float(number) if self.name == "ConvL2F" else float(number))


class Reinterpret(Node):
    """The same bits as another kind."""

    def __init__(self, value: Node, kind: str) -> None:
        super().__init__(kind, value)

    @property
    def name(self) -> str:
        return f"Move{SUFFIX[self.inputs[0].kind]}2{SUFFIX[self.kind]}"


def _rounded(kind: str, result: float) -> Type:
    # The sign of a computed NaN depends on the host, and the code must not.
    return ANY[kind] if isnan(result) else constant_type(kind, to_float(result) if kind == "F" else result)

"""Methods of `Math`, `Integer` and `Long` that are one node, and an instruction or a few.

    Math.max(x, Integer.bitCount(y))      →      MaxI(x, PopCountI(y))

They are known by name and descriptor, so it makes no difference which library has the class.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from lab.compiler.ir import bits
from lab.compiler.ir.choices import Abs, Max, Min
from lab.compiler.ir.floats import FloatOperation
from lab.compiler.ir.node import Node


class Operation(NamedTuple):
    flag: str
    node: Callable[..., Node]


def _of_math() -> Iterator[tuple[str, Operation]]:
    for owner, kind in product(("java/lang/Math", "java/lang/StrictMath"), "IJFD"):
        for name, operands, on_integers in (("min", 2, Min), ("max", 2, Max), ("abs", 1, Abs)):
            node = on_integers if kind in "IJ" else partial(FloatOperation, name)
            yield f"{owner}.{name}({kind * operands}){kind}", Operation("InlineMathNatives", node)
        yield f"{owner}.sqrt(D)D", Operation("InlineMathNatives", partial(FloatOperation, "sqrt"))


def _on_bits(owner: str, kind: str) -> dict[str, Operation]:
    return {
        f"{owner}.bitCount({kind})I": Operation("UsePopCountInstruction", bits.PopCount),
        f"{owner}.numberOfLeadingZeros({kind})I": Operation("UseBitIntrinsics", bits.CountLeadingZeros),
        f"{owner}.numberOfTrailingZeros({kind})I": Operation("UseBitIntrinsics", bits.CountTrailingZeros),
        f"{owner}.rotateLeft({kind}I){kind}": Operation("UseBitIntrinsics", bits.RotateLeft),
        f"{owner}.rotateRight({kind}I){kind}": Operation("UseBitIntrinsics", bits.RotateRight),
    }


OPERATIONS = dict(_of_math()) | _on_bits("java/lang/Integer", "I") | _on_bits("java/lang/Long", "J")
"""By the method's id."""

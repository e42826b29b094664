"""Chooses the instruction for each floating node. An instruction may swallow constants and its own test."""

from collections.abc import Callable
from typing import Any

from lab.compiler.backend.asm.assembler import Immediate
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86 import conditions as tests
from lab.compiler.backend.x86.floats import ConvertNumber, FloatArithmetic, FloatExtreme, MoveBits
from lab.compiler.backend.x86.integers import (
    Absolute,
    Arithmetic,
    CountOnes,
    CountZeros,
    Divide,
    Multiply,
    MultiplyHigh,
    Negate,
    Resize,
    Shift,
)
from lab.compiler.backend.x86.memory import AddressMode, MachLoad
from lab.compiler.backend.x86.moves import MachConstant
from lab.compiler.ir import choices, floats, integers
from lab.compiler.ir.bits import CountLeadingZeros, CountTrailingZeros, PopCount, RotateLeft, RotateRight
from lab.compiler.ir.conditions import CanStore, Compare, Compare3, InstanceOf
from lab.compiler.ir.memory import ArrayLength, Load, Location
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import Nullness
from lab.compiler.ir.values import Address, Constant, uncast
from lab.compiler.model.abi import is_float
from lab.compiler.model.layout import ARRAY_LENGTH, SIZE_OF

_LENGTH = Location("length", "I", ARRAY_LENGTH)


def bits_of(node: Node) -> Immediate | None:
    node = uncast(node)
    if isinstance(node, Address):
        return Immediate(0, node.symbol)
    if not isinstance(node, Constant):
        return None
    return Immediate(
        int.from_bytes(node.type.bits, "little", signed=True) if is_float(node.kind) else node.type.constant
    )


def immediate(node: Node) -> Immediate | None:
    """The node as a number that fits in an instruction."""
    bits = bits_of(node)
    return bits if bits and -(1 << 31) <= bits.value < 1 << 31 else None


def address_mode(location: Location, base: Node | None, index: Node | None) -> AddressMode:
    mode = AddressMode(location.letter, location.offset)
    if index and index.type.constant is not None and 0 <= index.type.constant < 1 << 24:
        mode.offset += index.type.constant * SIZE_OF[location.letter]
        index = None
    if isinstance(base, Address) and not index:
        mode.symbol = base.symbol
    else:
        mode.operands = [node for node in (base, index) if node]
    return mode


def select_test(condition: Node) -> tests.Test:
    if isinstance(condition, InstanceOf):
        never_null = condition.inputs[0].type.nullness is Nullness.NEVER
        return tests.HasClass(
            condition.inputs, condition.klass, condition.exact, None if never_null else condition.null_passes
        )
    if isinstance(condition, CanStore):
        return tests.FitsArray(condition.inputs)
    assert isinstance(condition, Compare), condition
    (left, right), relation = condition.inputs, condition.relation
    if is_float(left.kind):
        return tests.CompareFloats([left, right], relation)
    if (masked := condition.masked_operands()) and len(left.uses) == 1:
        number = immediate(masked[1])
        return tests.NoCommonBits(masked[:1] if number else masked, number)
    if immediate(left):
        left, right, relation = right, left, tests.MIRRORED[relation]
    number = immediate(right)
    return tests.CompareIntegers([left] if number else [left, right], relation, number)


def _two_operand(instruction: Callable[..., MachNode], operation: str) -> Callable[[Node], MachNode]:
    return lambda node: instruction(operation, node.inputs[0], immediate(node.inputs[1]) or node.inputs[1])


def _subtract(node: Node) -> MachNode:
    left, right = node.inputs
    return Negate(right) if left.type.constant == 0 else Arithmetic("sub", left, right)


def _extreme(name: str, replaced_if: str) -> Callable[[Node], MachNode]:
    return lambda node: tests.ConditionalMove(
        name, tests.CompareIntegers(node.inputs, replaced_if, None), *node.inputs
    )


def _float_operation(node: floats.FloatOperation) -> MachNode:
    instruction = FloatExtreme if node.operation in ("min", "max") else FloatArithmetic
    return instruction(node.operation, *node.inputs)


def _constant(node: Node) -> MachNode:
    bits = bits_of(node)
    assert bits
    return MachConstant(node.kind, bits)


def _load(node: Load) -> MachNode:
    return MachLoad("l" + node.name[1:], node.location.name, address_mode(node.location, *node.inputs[2:]))


def _set_condition(node: Node) -> MachNode:
    return tests.SetCondition(select_test(node))


RULES: dict[type[Node], Callable[[Any], MachNode]] = {
    Constant: _constant,
    Address: _constant,
    integers.Add: _two_operand(Arithmetic, "add"),
    integers.Sub: _subtract,
    integers.Mul: _two_operand(Multiply, "mul"),
    integers.And: _two_operand(Arithmetic, "and"),
    integers.Or: _two_operand(Arithmetic, "or"),
    integers.Xor: _two_operand(Arithmetic, "xor"),
    integers.LShift: _two_operand(Shift, "sal"),
    integers.RShift: _two_operand(Shift, "sar"),
    integers.URShift: _two_operand(Shift, "shr"),
    RotateLeft: _two_operand(Shift, "rol"),
    RotateRight: _two_operand(Shift, "ror"),
    PopCount: lambda node: CountOnes(node.inputs[0]),
    CountLeadingZeros: lambda node: CountZeros(node.inputs[0], leading=True),
    CountTrailingZeros: lambda node: CountZeros(node.inputs[0], leading=False),
    choices.CMove: lambda node: tests.ConditionalMove("cmov", select_test(node.inputs[0]), *node.inputs[1:]),
    choices.Min: _extreme("min", "gt"),
    choices.Max: _extreme("max", "lt"),
    choices.Abs: lambda node: Absolute(node.inputs[0]),
    integers.MulHi: lambda node: MultiplyHigh(*node.inputs),
    integers.Div: lambda node: Divide(node.inputs[1], node.inputs[2], wants_remainder=False),
    integers.Mod: lambda node: Divide(node.inputs[1], node.inputs[2], wants_remainder=True),
    integers.Widen: lambda node: Resize(node.inputs[0], "J"),
    integers.Truncate: lambda node: Resize(node.inputs[0], "I"),
    integers.SignExtend: lambda node: Resize(node.inputs[0], node.letter),
    floats.FloatOperation: _float_operation,
    floats.Convert: lambda node: ConvertNumber(node.inputs[0], node.kind),
    floats.Reinterpret: lambda node: MoveBits(node.inputs[0], node.kind),
    Compare: _set_condition,
    InstanceOf: _set_condition,
    CanStore: _set_condition,
    Compare3: lambda node: tests.ThreeWayCompare(node.inputs[0], node.inputs[1], node.unordered),
    Load: _load,
    ArrayLength: lambda node: MachLoad("loadRange", "", address_mode(_LENGTH, node.inputs[0], None)),
}

"""Bytecodes that work on locals, the stack and numbers."""

from collections.abc import Callable

from lab.compiler.classfile.bytecode import KIND_OF_PREFIX, SHUFFLES
from lab.compiler.classfile.descriptors import SLOTS
from lab.compiler.classfile.structures import Instruction
from lab.compiler.errors import Bailout
from lab.compiler.frontend.builder import Builder
from lab.compiler.ir import integers
from lab.compiler.ir.conditions import Compare, Compare3
from lab.compiler.ir.floats import Convert, FloatOperation

Handler = Callable[[Builder, Instruction], None]

_INTEGER_OPERATIONS = {
    "add": integers.Add,
    "sub": integers.Sub,
    "mul": integers.Mul,
    "and": integers.And,
    "or": integers.Or,
    "xor": integers.Xor,
    "shl": integers.LShift,
    "shr": integers.RShift,
    "ushr": integers.URShift,
}


def _shuffle(b: Builder, instruction: Instruction) -> None:
    count, order = SHUFFLES[instruction.op]
    taken = b.pop_slots(count)
    b.path.stack += [taken[index] for index in order]


def _load(b: Builder, instruction: Instruction) -> None:
    b.push(b.checked(b.path.variables.get(instruction.operand), KIND_OF_PREFIX[instruction.op[0]]))


def _store(b: Builder, instruction: Instruction) -> None:
    kind, local = KIND_OF_PREFIX[instruction.op[0]], instruction.operand
    if local + SLOTS[kind] > b.code.max_locals:
        raise Bailout("the bytecode does not verify: it writes a local that the method does not have")
    b.path.variables[local] = b.pop(kind)
    if SLOTS[kind] == 2:
        b.path.variables.pop(local + 1, None)


def _increment(b: Builder, instruction: Instruction) -> None:
    local, amount = instruction.operand
    old = b.checked(b.path.variables.get(local), "I")
    b.path.variables[local] = b.graph.add(integers.Add(old, b.graph.constant("I", amount)))


def _integer(b: Builder, instruction: Instruction) -> None:
    kind, operation = KIND_OF_PREFIX[instruction.op[0]], _INTEGER_OPERATIONS[instruction.op[1:]]
    operands = b.pop_all(kind + ("I" if issubclass(operation, integers.Shift) else kind))
    b.push(b.graph.add(operation(*operands)))


def _negate(b: Builder, instruction: Instruction) -> None:
    value = b.pop(KIND_OF_PREFIX[instruction.op[0]])
    negated = (
        FloatOperation("neg", value)
        if value.kind in "FD"
        else integers.Sub(b.graph.constant(value.kind, 0), value)
    )
    b.push(b.graph.add(negated))


def _divide(b: Builder, instruction: Instruction) -> None:
    kind, unchecked = KIND_OF_PREFIX[instruction.op[0]], b.path.control
    dividend, divisor = b.pop_all(kind * 2)
    zero = b.graph.constant(kind, 0)
    b.check(b.graph.add(Compare("eq", divisor, zero)), False, "div0_check", instruction.op, zero, zero)
    operation = integers.Div if instruction.op[1:] == "div" else integers.Mod
    b.push(b.graph.add(operation(None if b.path.control is unchecked else b.path.control, dividend, divisor)))


def _floating(b: Builder, instruction: Instruction) -> None:
    kind = KIND_OF_PREFIX[instruction.op[0]]
    operands = b.pop_all(kind * 2)
    if instruction.op[1:] == "rem":
        b.push(b.interpret(operands, kind))
    else:
        b.push(b.graph.add(FloatOperation(instruction.op[1:], *operands)))


def _convert(b: Builder, instruction: Instruction) -> None:
    source, target = instruction.op.split("2")
    value = b.pop(KIND_OF_PREFIX[source])
    if target in "bcs":
        b.push(integers.narrow(b.graph, value, target.upper()))
    elif instruction.op in ("i2l", "l2i"):
        b.push(b.graph.add(integers.Widen(value) if target == "l" else integers.Truncate(value)))
    else:
        b.push(b.graph.add(Convert(value, KIND_OF_PREFIX[target])))


def _compare(b: Builder, instruction: Instruction) -> None:
    left, right = b.pop_all(KIND_OF_PREFIX[instruction.op[0]] * 2)
    b.push(b.graph.add(Compare3(left, right, {"l": -1, "g": 1, "p": 0}[instruction.op[-1]])))


MOVES: dict[str, Handler] = {
    **dict.fromkeys(SHUFFLES, _shuffle),
    **{f"{prefix}load": _load for prefix in "ilfda"},
    **{f"{prefix}store": _store for prefix in "ilfda"},
}
"""They make no node, so they need no position and no frame state."""

HANDLERS: dict[str, Handler] = {
    **MOVES,
    "iinc": _increment,
    **{prefix + name: _integer for prefix in "il" for name in _INTEGER_OPERATIONS},
    **{f"{prefix}neg": _negate for prefix in "ilfd"},
    **{prefix + name: _divide for prefix in "il" for name in ("div", "rem")},
    **{prefix + name: _floating for prefix in "fd" for name in ("add", "sub", "mul", "div", "rem")},
    **{f"{source}2{target}": _convert for source in "ilfd" for target in "ilfd" if source != target},
    **dict.fromkeys(("i2b", "i2c", "i2s"), _convert),
    **dict.fromkeys(("lcmp", "fcmpl", "fcmpg", "dcmpl", "dcmpg"), _compare),
}

"""Bytecodes that end a block."""

from itertools import accumulate
from typing import NamedTuple

from lab.compiler.classfile.bytecode import BRANCHES, RETURNS
from lab.compiler.classfile.descriptors import KIND_OF
from lab.compiler.classfile.structures import Instruction, Switch
from lab.compiler.frontend.blocks import BytecodeBlock
from lab.compiler.frontend.builder import Builder
from lab.compiler.frontend.operators import Handler
from lab.compiler.frontend.paths import Path
from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.integers import narrow
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import INT

MIN_BRANCH_COUNT = 20
"""A branch seen less often has static probabilities."""

# The relation tested, whether its operands are swapped, and the answer on which the jump is taken.
_TESTS = {
    "eq": ("eq", False, True),
    "ne": ("eq", False, False),
    "lt": ("lt", False, True),
    "ge": ("lt", False, False),
    "gt": ("lt", True, True),
    "le": ("lt", True, False),
}


def _operands(b: Builder, op: str) -> tuple[str, Node, Node]:
    if op.endswith("null"):
        return "eq" if op == "ifnull" else "ne", b.pop("A"), b.graph.constant("A", 0)
    if op.startswith("if_"):
        left, right = b.pop_all("AA" if op[3] == "a" else "II")
        return op[-2:], left, right
    return op[-2:], b.pop("I"), b.graph.constant("I", 0)


def _if(b: Builder, instruction: Instruction) -> None:
    word, left, right = _operands(b, instruction.op)
    relation, swapped, jumps_on = _TESTS[word]
    condition = b.graph.add(Compare(relation, *((right, left) if swapped else (left, right))))
    target, following = b.block.targets[instruction.operand], b.block.targets[instruction.next]

    fell, jumped = b.profile.counts(instruction.bci, 2) if b.profile else (0, 0)
    if fell + jumped < MIN_BRANCH_COUNT:
        probability = _guess(b.block, target, following, word if left.kind == "A" else "")
    elif not (fell and jumped) and b.mature_profile and b.may_speculate("unstable_if"):
        b.guard(condition, bool(jumped) == jumps_on, "unstable_if")
        b.go_to(target if jumped else following, b.path)
        return
    else:
        probability = jumped / (fell + jumped)

    sides = b.branch(condition, probability if jumps_on else 1 - probability)
    for block, path in zip((target, following), sides if jumps_on else sides[::-1], strict=True):
        if path:
            b.go_to(block, path)


def _guess(
    block: BytecodeBlock, target: BytecodeBlock, following: BytecodeBlock, reference_test: str
) -> float:
    """The probability of a jump, from the shape of the code (after Ball and Larus)."""
    throws = [
        side.instructions[-1].op == "athrow" if side.instructions else False for side in (target, following)
    ]
    if throws[0] != throws[1]:
        return 0.001 if throws[0] else 0.999
    leaves = [side.loop_depth < block.loop_depth for side in (target, following)]
    if leaves[0] != leaves[1]:
        return 0.1 if leaves[0] else 0.9
    return {"eq": 0.25, "ne": 0.75}.get(reference_test, 0.5)


class _Range(NamedTuple):
    low: int
    high: int
    target: int
    weight: float


def _ranges(switch: Switch, counts: list[int]) -> list[_Range]:
    """Every int, in runs that have one target. No weight is zero, so no case is taken for impossible."""
    ranges: list[_Range] = []

    def extend(high: int, target: int, weight: float) -> None:
        low = ranges[-1].high + 1 if ranges else INT.low
        if low <= high and ranges and ranges[-1].target == target:
            ranges[-1] = ranges[-1]._replace(high=high, weight=ranges[-1].weight + weight)
        elif low <= high:
            ranges.append(_Range(low, high, target, weight))

    gap_weight = (counts[0] + 1) / 2
    for (key, target), count in sorted(zip(switch.cases.items(), counts[1:], strict=True)):
        extend(key - 1, switch.default, gap_weight)
        extend(key, target, count + 1)
    extend(INT.high, switch.default, gap_weight)
    return ranges


def _switch(b: Builder, instruction: Instruction) -> None:
    """A binary search, balanced by the profile."""
    key, size = b.pop("I"), len(instruction.operand.cases) + 1
    counts = list(b.profile.counts(instruction.bci, size)) if b.profile else [0] * size
    pending: list[tuple[Path | None, list[_Range]]] = [(b.path, _ranges(instruction.operand, counts))]
    while pending:
        path, ranges = pending.pop()
        if path is None:
            continue
        if len(ranges) == 1:
            b.go_to(b.block.targets[ranges[0].target], path)
            continue
        below = list(accumulate(run.weight for run in ranges))
        if len(ranges) == 3 and ranges[0].target == ranges[2].target and ranges[1].low == ranges[1].high:
            relation, bound, weight, halves = "eq", ranges[1].low, ranges[1].weight, (ranges[1:2], ranges[:1])
        else:
            _, split = min((abs(2 * total - below[-1]), index + 1) for index, total in enumerate(below[:-1]))
            relation, bound, weight, halves = (
                "lt",
                ranges[split].low,
                below[split - 1],
                (ranges[:split], ranges[split:]),
            )
        b.path = path
        condition = b.graph.add(Compare(relation, key, b.graph.constant("I", bound)))
        pending += zip(b.branch(condition, weight / below[-1]), halves, strict=True)


def _goto(b: Builder, instruction: Instruction) -> None:
    b.go_to(b.block.targets[instruction.operand], b.path)


def _return(b: Builder, instruction: Instruction) -> None:
    letter = b.method.signature.result[0]
    result = None if letter == "V" else narrow(b.graph, b.pop(KIND_OF[letter]), letter)
    b.path.stack.clear()
    b.push(result)
    b.go_to(b.block.targets[instruction.bci], b.path)


def _throw(b: Builder, instruction: Instruction) -> None:
    exception = b.not_null(b.pop("A"))
    b.throw(b.path.control, b.path.memory, exception)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(BRANCHES, _if),
    **dict.fromkeys(RETURNS, _return),
    "switch": _switch,
    "goto": _goto,
    "athrow": _throw,
}

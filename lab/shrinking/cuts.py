"""Edits that may make a method smaller. Some leave code that is wrong, which `editing` then refuses."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, takewhile

from lab.shrinking.classfile.constants import split
from lab.shrinking.classfile.structures import TOP, Instruction, Type, Uninitialized, slots_of
from lab.shrinking.editing import Edit, Splice, constant, prefix_of, returning
from lab.shrinking.verifying import Flow

Cut = Callable[[Flow], Iterator[Edit]]

_FEW_TRIPS = 3
_LONGEST_RUN = 3
_LOCALS_TRIED = 3


def statements(flow: Flow, count: int) -> Iterator[Edit]:
    """Drop so many in a row, from the last up: what comes later seldom matters to what came before."""
    end = len(flow.frames)
    starts = [index for index in range(end) if not flow.frames[index].stack]
    if 2 * len(starts) <= count:
        return
    yield Edit([Splice(starts[max(len(starts) - count, 0)], end, returning(flow.method, _zero))])
    for stop in range(len(starts) - 1, 0, -count):
        yield Edit([Splice(starts[max(stop - count, 0)], starts[stop])])


def bounds(flow: Flow) -> Iterator[Edit]:
    """Make a counted loop short, which makes every later try quicker."""
    for index, (bound, test) in enumerate(pairwise(flow.code.instructions)):
        if bound.op == "const" and test.op.startswith("if_icmp"):
            yield Edit([Splice(index, index + 1, [constant("I", _FEW_TRIPS)])])


def handlers(flow: Flow) -> Iterator[Edit]:
    return (Edit(dropped=each) for each in flow.code.handlers)


def early_returns(flow: Flow) -> Iterator[Edit]:
    """Return a value as soon as it has been computed."""
    for result in slots_of(*split(flow.method.descriptor)[1])[:1]:
        for index, frame in sorted(flow.frames.items()):
            for value in _values(frame.stack)[-1:]:
                if flow.fits(value, result) or (isinstance(value, str) and isinstance(result, str)):
                    ending = returning(flow.method, lambda _: [])
                    yield Edit([Splice(index, index + 1, [*_conversion(value, result), *ending])])


def branches(flow: Flow) -> Iterator[Edit]:
    """Always go one way."""
    for index, instruction in enumerate(flow.code.instructions):
        ways = list(dict.fromkeys(flow.successors(index)))
        for target in ways if len(ways) > 1 else ():
            jump = [Instruction("goto", targets=(target,))] * (target != index + 1)
            yield Edit([Splice(index, index + 1, [*_pops(instruction.takes or ()), *jump])])


def expressions(flow: Flow) -> Iterator[Edit]:
    """Replace an expression with a constant, a local or one of its operands. The largest go first."""
    found = sorted(_expressions(flow), key=lambda each: each[0] - each[1])
    for start, stop, type in found:
        variables = enumerate(flow.frames[start].locals)
        loads = [Instruction(f"{prefix_of(it)}load", slot) for slot, it in variables if flow.fits(it, type)]
        for simple in dict.fromkeys([constant(type), constant(type, 1), *loads[:_LOCALS_TRIED]]):
            yield Edit([Splice(start, stop, [simple])])
        last = stop - 1
        for first, end, its in found:
            is_operand = start <= first and end <= last and (first == start or end == last)
            if is_operand and flow.fits(its, type):
                yield Edit([*[Splice(start, first)] * (first > start), Splice(end, stop)])


def runs(flow: Flow) -> Iterator[Edit]:
    """Drop a few instructions, and leave the stack as they did."""
    for length in range(_LONGEST_RUN, 0, -1):
        for start in range(len(flow.frames) - length):
            before, after = flow.frames[start].stack, flow.frames[start + length].stack
            same = len(list(takewhile(bool, map(flow.fits, before, after))))
            if not any(isinstance(each, Uninitialized) for each in after[same:]):
                bridge = [*_pops(before[same:]), *map(constant, _values(after[same:]))]
                yield Edit([Splice(start, start + length, bridge)])


COARSE: Sequence[Cut] = bounds, *(partial(statements, count=it) for it in (256, 64, 16, 8, 4, 2, 1))
FINE: Sequence[Cut] = handlers, early_returns, branches, expressions, runs


def _expressions(flow: Flow) -> Iterator[tuple[int, int, Type]]:
    for stop in range(1, len(flow.frames)):
        stack = flow.frames[stop].stack
        if stack and not isinstance(type := _values(stack)[-1], Uninitialized):
            below = len(stack) - 1 - (stack[-1] == TOP)
            starts = (index for index in reversed(range(stop)) if len(flow.frames[index].stack) <= below)
            if len(flow.frames[start := next(starts)].stack) == below:
                yield start, stop, type


def _values(slots: Sequence[Type]) -> list[Type]:
    return [each for each in slots if each != TOP]


def _pops(slots: Sequence[Type]) -> list[Instruction]:
    return [Instruction("pop2" if each in ("J", "D") else "pop") for each in reversed(_values(slots))]


def _conversion(value: Type, result: Type) -> list[Instruction]:
    a, b = prefix_of(value), prefix_of(result)
    return [Instruction(f"{a}2{b}")] * (a != b)


def _zero(type: Type) -> list[Instruction]:
    return [constant(type)]

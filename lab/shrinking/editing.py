"""Applies an edit to a method, and mends what that leaves: dead code, and locals that lost their value."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lab.shrinking import effects
from lab.shrinking.classfile import forms
from lab.shrinking.classfile.constants import number, split
from lab.shrinking.classfile.structures import (
    CONSTRUCTOR,
    NULL,
    Code,
    Frame,
    Handler,
    Instruction,
    Member,
    Type,
    slots_of,
)
from lab.shrinking.verifying import Flow


class Splice(NamedTuple):
    """A jump to its start goes to the new instructions. One further in goes past them, if code follows."""

    start: int
    stop: int
    new: Sequence[Instruction] = ()


class Edit(NamedTuple):
    splices: Sequence[Splice] = ()  # In order. They do not overlap.
    dropped: Handler | None = None


def prefix_of(type: Type) -> str:
    return forms.PREFIXES.get(type, "a")


def constant(type: Type, value: int = 0) -> Instruction:
    return Instruction("const", number(type, value) if isinstance(type, str) else None)


def returning(method: Member, value: Callable[[Type], list[Instruction]]) -> list[Instruction]:
    result = slots_of(*split(method.descriptor)[1])
    if not result:
        return [Instruction("return")]
    return [*value(result[0]), Instruction(f"{prefix_of(result[0])}return", takes=result)]


def stub(method: Member) -> Member:
    """With a body that needs nothing. A constructor may not return before it has called another."""
    if not method.code:
        return method
    throwing = [constant(NULL), Instruction("athrow")]
    body = throwing if method.name == CONSTRUCTOR else returning(method, lambda type: [constant(type)])
    return replace(method, code=Code(tuple(body), (), 2, len(method.entry())))


def start(method: Member, has_frames: bool) -> Flow:
    """Of a method as it was read, or as an edit left it. It raises Unverifiable."""
    assert method.code
    if any(each.takes for each in method.code.instructions):
        return Flow(method, has_frames)
    return _mended(replace(method, code=Flow(method, has_frames, is_original=True).annotated()), has_frames)


def apply(flow: Flow, edit: Edit, has_frames: bool) -> Flow:
    """It raises Unverifiable."""
    code = replace(flow.code, handlers=tuple(each for each in flow.code.handlers if each != edit.dropped))
    return _mended(replace(flow.method, code=_spliced(code, edit.splices)), has_frames)


def _mended(method: Member, has_frames: bool) -> Flow:
    while splices := _mends(flow := Flow(method, has_frames)):
        method = replace(method, code=_spliced(flow.code, splices))
    return flow


def _mends(flow: Flow) -> list[Splice]:
    splices = []
    for index, instruction in enumerate(flow.code.instructions):
        if index not in flow.frames:
            splices.append(Splice(index, index + 1))
        elif not effects.is_defined(instruction, frame := flow.frames[index]):
            splices.append(Splice(index, index + 1, _stand_in(instruction, frame)))
    return splices


def _stand_in(reading: Instruction, frame: Frame) -> list[Instruction]:
    """Another local is better than a constant, which the compiler would fold."""
    if not effects.is_load(reading):
        return []
    kind = forms.KINDS.get(reading.op[0], NULL)
    is_held = kind != NULL and kind in frame.locals
    return [Instruction(reading.op, frame.locals.index(kind)) if is_held else constant(kind)]


def _spliced(code: Code, splices: Sequence[Splice]) -> Code:
    instructions: list[Instruction] = []
    moved: list[int] = []  # Where each old index leads.
    for first, stop, new in [*splices, Splice(len(code.instructions), len(code.instructions) + 1)]:
        kept = code.instructions[len(moved) : first]
        moved += range(len(instructions), len(instructions) + len(kept) + 1)
        instructions += [*kept, *new]
        past = len(instructions) if stop < len(code.instructions) else moved[-1]
        moved += [past] * (stop - first - 1)
    handlers = (
        it._replace(start=moved[it.start], stop=moved[it.stop], target=moved[it.target])
        for it in code.handlers
    )
    return replace(
        code,
        instructions=tuple(it._replace(targets=tuple(moved[n] for n in it.targets)) for it in instructions),
        handlers=tuple(each for each in handlers if each.start < each.stop),
    )

"""Classes as text, much as javap shows them."""

import json
from collections.abc import Iterator, Sequence

from lab.checks.java.types import spelled
from lab.shrinking.classfile import forms
from lab.shrinking.classfile.constants import MEMBERS, NUMBERS, OBJECT, Constant, Tag, split
from lab.shrinking.classfile.structures import STATIC, Class, Code, Instruction, Member
from lab.shrinking.classfile.writing import write

_SYNCHRONIZED, _VOLATILE, _INTERFACE = 0x20, 0x40, 0x200


def lines(klass: Class) -> Iterator[str]:
    parent = f" extends {klass.parent}" * (klass.parent not in (None, OBJECT))
    interfaces = f" implements {', '.join(klass.interfaces)}" * bool(klass.interfaces)
    yield f"{'interface' if klass.access & _INTERFACE else 'class'} {klass.name}{parent}{interfaces}"
    for member in klass.members:
        yield f"  {_declaration(member)}"
        yield from _code(member.code, write(klass).offsets[member.id]) if member.code else ()


def _declaration(member: Member) -> str:
    static = "static " * bool(member.access & STATIC)
    if not member.is_method:
        volatile = "volatile " * bool(member.access & _VOLATILE)
        value = f" = {_text(member.value)}" if member.value else ""
        return f"{static}{volatile}{spelled(member.descriptor)} {member.name}{value}"
    parameters, result = split(member.descriptor)
    head = static + "synchronized " * bool(member.access & _SYNCHRONIZED) + spelled("".join(result) or "V")
    return f"{head} {member.name}({', '.join(map(spelled, parameters))})"


def _code(code: Code, offsets: Sequence[int]) -> Iterator[str]:
    for each, offset in zip(code.instructions, offsets, strict=False):
        yield f"{offset:8}: {_instruction(each, [offsets[target] for target in each.targets])}".rstrip()
    for start, stop, target, caught, _ in code.handlers:
        covered = f"from {offsets[start]} to {offsets[stop]}"
        yield f"          catch {caught or 'anything'} {covered} at {offsets[target]}"


def _instruction(instruction: Instruction, targets: list[int]) -> str:
    op, operand, *_ = instruction
    if op == "const":
        if not operand:
            return "aconst null"
        return f"{forms.PREFIXES.get(operand.descriptor, 'a')}const {_text(operand)}"
    if op.endswith("switch"):
        cases = zip([*operand, "default"], [*targets[1:], targets[0]], strict=True)
        return f"{op} {', '.join(f'{key}: {target}' for key, target in cases)}"
    if op == "newarray":
        return f"{op} {spelled(forms.ARRAYS[operand][1:])}"
    operands = operand if type(operand) is tuple else targets if operand is None else [operand]
    return f"{op} {', '.join(map(_text, operands))}"


def _text(value: Constant | int) -> str:
    if not isinstance(value, Constant):
        return str(value)
    if value.tag in NUMBERS:
        return repr(value.value)
    if value.tag in (Tag.STRING, Tag.METHOD_TYPE):
        return json.dumps(value.parts[0])
    if value.tag is Tag.METHOD_HANDLE:
        return _text(value.parts[1])
    if value.tag is Tag.CLASS:
        return value.name
    member = f"{value.name}{'' if value.descriptor[0] == '(' else ':'}{value.descriptor}"
    if value.tag in MEMBERS:
        return f"{value.owner}.{member}"
    bootstrap, *arguments = value.parts[0]
    return f"{member} by {bootstrap.parts[1].name}({', '.join(map(_text, arguments))})"

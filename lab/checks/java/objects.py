"""Expressions that make objects, test them and call methods."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.checks.java.code import Code
from lab.checks.java.expressions import Compound, Expression, lifted
from lab.checks.java.places import Element
from lab.checks.java.pool import INTERFACE_METHOD, METHOD
from lab.checks.java.types import BOOLEAN, CLASS, INT, STRING, VOID, is_reference, slots, spelled

CONSTRUCTOR = "<init>"

_ARRAY_CODES = {type: code for code, type in enumerate("ZCFDBSIJ", 4)}


@dataclass(frozen=True)
class Signature:
    """A method as its callers see it. Calling this makes the call, with the receiver first."""

    owner: str
    name: str
    parameters: tuple[str, ...]
    result: str = VOID
    dispatch: str = "static"
    """Or virtual, interface or special."""

    @property
    def descriptor(self) -> str:
        return f"({''.join(self.parameters)}){self.result}"

    def __call__(self, *arguments: Expression) -> "Call":
        return Call(self, arguments)

    def invoke(self, code: Code) -> None:
        tag = INTERFACE_METHOD if self.dispatch == "interface" else METHOD
        index = code.pool.member(tag, self.owner, self.name, self.descriptor)
        if self.dispatch == "interface":
            code.op("invokeinterface", "HBx", index, 1 + sum(map(slots, self.parameters)))
        else:
            code.op(f"invoke{self.dispatch}", "H", index)


def constructor(owner: str, *parameters: str) -> Signature:
    return Signature(owner, CONSTRUCTOR, parameters, VOID, "special")


def _listed(values: Sequence[Expression]) -> str:
    return ", ".join(map(str, values))


@dataclass(eq=False)
class Call(Expression):
    method: Signature
    arguments: Sequence[Expression]

    def __post_init__(self) -> None:
        self.type = self.method.result

    def emit(self, code: Code) -> None:
        code.push(*self.arguments)
        self.method.invoke(code)

    def __str__(self) -> str:
        if self.method.dispatch == "static":
            return f"{spelled(self.method.owner)}.{self.method.name}({_listed(self.arguments)})"
        return f"{self.arguments[0].operand()}.{self.method.name}({_listed(self.arguments[1:])})"


class New(Expression):
    def __init__(self, method: Signature, *arguments: Expression) -> None:
        self.method, self.arguments, self.type = method, arguments, method.owner

    def emit(self, code: Code) -> None:
        code.op("new", "H", code.pool.type(self.type))
        code.op("dup")
        code.push(*self.arguments, above=2)
        self.method.invoke(code)

    def __str__(self) -> str:
        return f"new {spelled(self.type)}({_listed(self.arguments)})"


class NewArray(Compound):
    def __init__(self, type: str, *lengths: Expression | int) -> None:
        self.type, self.lengths = type, [*map(lifted, lengths)]

    def emit(self, code: Code) -> None:
        code.push(*self.lengths)
        if len(self.lengths) > 1:
            code.op("multianewarray", "HB", code.pool.type(self.type), len(self.lengths))
        elif is_reference(element := self.type[1:]):
            code.op("anewarray", "H", code.pool.type(element))
        else:
            code.op("newarray", "B", _ARRAY_CODES[element])

    def __str__(self) -> str:
        sized = "".join(f"[{length}]" for length in self.lengths)
        return "new " + spelled(self.type).replace("[]" * len(self.lengths), sized, 1)


@dataclass(eq=False)
class ArrayOf(Compound):
    type: str
    elements: Sequence[Expression]

    def emit(self, code: Code) -> None:
        array = NewArray(self.type, len(self.elements))
        array.emit(code)
        for index, value in enumerate(self.elements):
            code.op("dup")
            code.push(lifted(index), value, above=2)
            Element(array, index).access(code, is_store=True)

    def __str__(self) -> str:
        return f"new {spelled(self.type)} {{{_listed(self.elements)}}}"


@dataclass(eq=False)
class Text(Expression):
    text: str
    type = STRING

    def emit(self, code: Code) -> None:
        code.op("ldc_w", "H", code.pool.string(self.text))

    def __str__(self) -> str:
        return f'"{self.text}"'


@dataclass(eq=False)
class ClassOf(Expression):
    named: str
    type = CLASS

    def emit(self, code: Code) -> None:
        code.op("ldc_w", "H", code.pool.type(self.named))

    def __str__(self) -> str:
        return f"{spelled(self.named)}.class"


@dataclass(eq=False)
class Length(Expression):
    array: Expression
    type = INT

    def emit(self, code: Code) -> None:
        code.push(self.array)
        code.op("arraylength")

    def __str__(self) -> str:
        return f"{self.array.operand()}.length"


@dataclass(eq=False)
class InstanceOf(Compound):
    value: Expression
    tested: str
    type = BOOLEAN

    def emit(self, code: Code) -> None:
        code.push(self.value)
        code.op("instanceof", "H", code.pool.type(self.tested))

    def __str__(self) -> str:
        return f"{self.value.operand()} instanceof {spelled(self.tested)}"

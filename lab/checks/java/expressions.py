"""Expressions on numbers. Python's operators build them: `x * 31 + y`."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from lab.checks.java.code import Code, Label
from lab.checks.java.types import (
    BOOLEAN,
    FLOAT,
    FLOATS,
    INT,
    LONG,
    NARROW,
    is_reference,
    prefix,
    slots,
    spelled,
    widened,
)

ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem"}
BITWISE = {"&": "and", "|": "or", "^": "xor"}
SHIFTS = {"<<": "shl", ">>": "shr", ">>>": "ushr"}
OPERATORS = ARITHMETIC | BITWISE | SHIFTS
RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", ">=": "ge", ">": "gt", "<=": "le"}

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


def _operator(symbol: str) -> Callable[[Expression, Expression | float], Binary]:
    return lambda left, right: binary(symbol, left, right)


class Expression(ABC):
    type: str

    __add__, __sub__, __mul__ = _operator("+"), _operator("-"), _operator("*")
    __truediv__, __mod__ = _operator("/"), _operator("%")
    __and__, __or__, __xor__ = _operator("&"), _operator("|"), _operator("^")
    __lshift__, __rshift__ = _operator("<<"), _operator(">>")

    @abstractmethod
    def emit(self, code: Code) -> None:
        """Leave the value on the stack."""

    def branch(self, code: Code, when: bool, target: Label) -> None:
        """For a boolean: jump if its value is `when`."""
        code.push(self)
        code.jump("ifne" if when else "ifeq", target)

    def run(self, code: Code) -> None:
        """As a statement."""
        code.push(self)
        if size := slots(self.type):
            code.op("pop2" if size == 2 else "pop")

    def lines(self) -> list[str]:
        return [f"{self};"]

    def operand(self) -> str:
        """Its text inside another expression."""
        return str(self)

    def to(self, type: str) -> Expression:
        return self if type == self.type else Cast(type, self)


class Compound(Expression):
    """One that needs parentheses inside another."""

    def operand(self) -> str:
        return f"({self})"


@dataclass(eq=False)
class Constant(Expression):
    type: str
    value: float | None
    """None is null."""

    def emit(self, code: Code) -> None:
        type, value = widened(self.type), self.value
        if value is None:
            code.op("aconst_null")
        elif type == INT and -1 <= value <= 5:
            code.op(f"iconst_{value}")
        elif type == INT and -(2**15) <= value < 2**15:
            code.op(*(("bipush", "b") if -128 <= value < 128 else ("sipush", "h")), int(value))
        else:
            code.op("ldc2_w" if slots(type) == 2 else "ldc_w", "H", code.pool.number(type, value))

    def __str__(self) -> str:
        if self.value is None:
            return "null"
        if self.type == BOOLEAN:
            return "true" if self.value else "false"
        if self.type in FLOATS and not math.isfinite(self.value):
            return "NaN" if math.isnan(self.value) else "Infinity" if self.value > 0 else "-Infinity"
        if self.type == FLOAT:
            return f"{float(f'{self.value:.9g}')}f"
        return f"{float(self.value) if self.type in FLOATS else self.value}{'L' * (self.type == LONG)}"


@dataclass(eq=False)
class Binary(Compound):
    symbol: str
    left: Expression
    right: Expression

    def __post_init__(self) -> None:
        self.type = widened(self.left.type)

    def emit(self, code: Code) -> None:
        code.push(self.left, self.right)
        code.op(prefix(self.type) + OPERATORS[self.symbol])

    def __str__(self) -> str:
        return f"{self.left.operand()} {self.symbol} {self.right.operand()}"


def right_type(symbol: str, left_type: str) -> str:
    return INT if symbol in SHIFTS else widened(left_type)


def binary(symbol: str, left: Expression, right: Expression | float) -> Binary:
    return Binary(symbol, left, lifted(right, right_type(symbol, left.type)))


def lifted(value: Expression | float | None, type: str = INT) -> Expression:
    return value if isinstance(value, Expression) else Constant(type, value)


@dataclass(eq=False)
class Negate(Compound):
    value: Expression

    def __post_init__(self) -> None:
        self.type = widened(self.value.type)

    def emit(self, code: Code) -> None:
        code.push(self.value)
        code.op(f"{prefix(self.type)}neg")

    def __str__(self) -> str:
        return f"-({self.value})" if isinstance(self.value, Constant) else f"-{self.value.operand()}"


@dataclass(eq=False)
class Cast(Compound):
    type: str
    value: Expression

    def emit(self, code: Code) -> None:
        code.push(self.value)
        source, target = prefix(self.value.type), prefix(self.type)
        if is_reference(self.type):
            code.op("checkcast", "H", code.pool.type(self.type))
        elif source != target:
            code.op(f"{source}2{target}")
        if self.type in NARROW:
            code.op(f"i2{self.type.lower()}")

    def __str__(self) -> str:
        return f"({spelled(self.type)}) {self.value.operand()}"


@dataclass(eq=False)
class ThreeWay(Expression):
    """The -1, 0 or 1 of an instruction such as `fcmpg`. javac only ever tests its sign."""

    instruction: str
    left: Expression
    right: Expression
    type = INT

    def emit(self, code: Code) -> None:
        code.push(self.left, self.right)
        code.op(self.instruction)

    def __str__(self) -> str:
        return f"{self.instruction}({self.left}, {self.right})"


@dataclass(eq=False)
class Choice(Compound):
    condition: Expression
    yes: Expression
    no: Expression
    type: str = ""
    """By default, that of `yes`."""

    def __post_init__(self) -> None:
        self.type = self.type or widened(self.yes.type)

    def emit(self, code: Code) -> None:
        otherwise, end = Label(), Label()
        self.condition.branch(code, False, otherwise)
        code.push(self.yes)
        code.jump("goto", end)
        code.place(otherwise)
        code.push(self.no)
        code.place(end)

    def __str__(self) -> str:
        return f"{self.condition.operand()} ? {self.yes.operand()} : {self.no.operand()}"


class Condition(Compound):
    """A boolean that is computed by jumping."""

    type = BOOLEAN

    def emit(self, code: Code) -> None:
        Choice(self, lifted(1), lifted(0)).emit(code)


@dataclass(eq=False)
class Compare(Condition):
    symbol: str
    left: Expression
    right: Expression

    def branch(self, code: Code, when: bool, target: Label) -> None:
        relation, letter = RELATIONS[self.symbol], prefix(self.left.type)
        tested = relation if when else _OPPOSITES[relation]
        if letter in "ia" and isinstance(self.right, Constant) and not self.right.value:
            code.push(self.left)
            code.jump(f"if{tested}" if letter == "i" else "ifnull" if tested == "eq" else "ifnonnull", target)
            return
        code.push(self.left, self.right)
        if letter in "lfd":
            # NaN must fail every relation but `!=`.
            code.op("lcmp" if letter == "l" else f"{letter}cmp{'g' if relation in ('lt', 'le') else 'l'}")
        code.jump(f"if{tested}" if letter in "lfd" else f"if_{letter}cmp{tested}", target)

    def __str__(self) -> str:
        return f"{self.left.operand()} {self.symbol} {self.right.operand()}"


def compare(left: Expression, symbol: str, right: Expression | float | None) -> Compare:
    return Compare(symbol, left, lifted(right, widened(left.type)))


@dataclass(eq=False)
class Not(Condition):
    condition: Expression

    def branch(self, code: Code, when: bool, target: Label) -> None:
        self.condition.branch(code, not when, target)

    def __str__(self) -> str:
        return f"!{self.condition.operand()}"


@dataclass(eq=False)
class Logical(Condition):
    """`&&` or `||`."""

    symbol: str
    left: Expression
    right: Expression

    def branch(self, code: Code, when: bool, target: Label) -> None:
        decisive, end = self.symbol == "||", Label()
        self.left.branch(code, decisive, target if when == decisive else end)
        self.right.branch(code, when, target)
        code.place(end)

    def __str__(self) -> str:
        return f"{self.left.operand()} {self.symbol} {self.right.operand()}"

"""What generators make. A check is an expression or a method, tried on many inputs.

A kernel is a method that the subject compiles, with one check or several. A program calls some kernels.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from math import prod
from operator import mul
from typing import NamedTuple, TypeVar

from lab.checks import world
from lab.checks.java.classes import Class, Method
from lab.checks.java.code import Code
from lab.checks.java.expressions import Expression
from lab.checks.java.objects import Signature
from lab.checks.java.places import Local, Static
from lab.checks.java.pool import Pool
from lab.checks.java.statements import Block, Declare
from lab.checks.java.types import NUMBERS, VOID, spelled, widened

T = TypeVar("T")

WIDTH = 40
"""Expressions in one kernel. They share the fixed cost of a compilation."""

_RESULTS = world.own_class("Results")
SLOTS = {type: [Static(type, f"{spelled(type)}{n}", _RESULTS) for n in range(WIDTH)] for type in NUMBERS}
"""Where a kernel leaves the values of its expressions."""
RESULTS = Class(_RESULTS, fields=[slot for slots in SLOTS.values() for slot in slots])


class Parameter(NamedTuple):
    variable: Local
    values: Sequence[Expression]
    """Parameters that have the same sequence get the same objects, and so may be aliases."""
    stride: int = 1
    """For how many calls it keeps each value."""


class Inputs(NamedTuple):
    parameters: Sequence[Parameter]
    calls: int

    def describe(self, call: int) -> str:
        return ", ".join(
            f"{variable} = {values[call // stride % len(values)]}"
            for variable, values, stride in self.parameters
        )


def combinations(*parameters: Parameter, passes: int = 1) -> Inputs:
    """Code that may throw needs two passes: in the first it deoptimizes, and then it throws by itself."""
    sizes = [len(each.values) for each in parameters]
    strides = accumulate(sizes, mul, initial=1)
    strided = [each._replace(stride=stride) for each, stride in zip(parameters, strides, strict=False)]
    return Inputs(strided, prod(sizes) * passes)


@dataclass(eq=False)
class Kernel:
    family: str
    inputs: Inputs
    body: Block
    result: str = VOID
    expressions: Sequence[Expression] = ()
    """Each is a check, and follows the body. With none, the whole kernel is one check."""
    watched: Sequence[Expression] = ()
    """What it may write, beyond its arguments. If there is any, World is made anew before the first call."""
    is_synchronized: bool = False
    callees: Sequence[Method] = ()
    """Its own helpers, each in a class of its own."""
    classes: Sequence[Class] = ()
    """Any others that it needs. Kernels may share them."""

    @property
    def variables(self) -> list[Local]:
        return [each.variable for each in self.inputs.parameters]

    @property
    def checks(self) -> int:
        return len(self.expressions) or 1

    @property
    def slots(self) -> list[Static]:
        return [SLOTS[widened(each.type)][number] for number, each in enumerate(self.expressions)]

    def method(self, owner: str, name: str) -> Method:
        signature = Signature(owner, name, tuple(each.type for each in self.variables), self.result)
        stores = [slot.set(each) for slot, each in zip(self.slots, self.expressions, strict=True)]
        return Method(signature, self.variables, [*self.body, *stores], self.is_synchronized)

    def source(self, check: int) -> str:
        if not self.expressions:
            methods = [self.method(_RESULTS, "check"), *self.callees]
            return "\n".join(line for method in methods for line in method.lines())
        return "\n".join(
            [*(line for each in self.body for line in each.lines()), str(self.expressions[check])]
        )

    def instructions(self, check: int) -> list[str]:
        """The mnemonics of that check's bytecode."""
        code = Code(Pool())
        for variable in self.variables:
            code.declare(variable.name, variable.type)
        for statement in [*self.body, *self.expressions[check : check + 1]]:
            statement.run(code)
        return code.mnemonics


def sharing(
    family: str, inputs: Inputs, expressions: Iterable[Expression], given: Sequence[Declare] = ()
) -> Iterator[Kernel]:
    """Kernels for expressions that never throw."""
    by_type = sorted(expressions, key=lambda each: widened(each.type))
    return (Kernel(family, inputs, given, expressions=some) for some in batched(by_type, WIDTH))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


class Program:
    def __init__(self, name: str, kernels: Iterable[Kernel] = ()) -> None:
        self.name = name
        self.methods: dict[Kernel, Method] = {}
        for kernel in kernels:
            self.add(kernel)

    def add(self, kernel: Kernel) -> Method:
        self.methods[kernel] = kernel.method(world.own_class(self.name), f"k{len(self.methods)}")
        return self.methods[kernel]

    def classes(self) -> list[Class]:
        callees = [Class(each.signature.owner, [each]) for kernel in self.methods for each in kernel.callees]
        others = [each for kernel in self.methods for each in kernel.classes]
        return [Class(world.own_class(self.name), list(self.methods.values())), *callees, *others]

"""A program's two main classes. They make the same calls, so the subject compiles the same code for both.

The summary prints a line for each kernel, with a checksum of each column. That is all that a pass costs.
The trace prints a line for each call, with the columns themselves.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from lab.checks import kernels, world
from lab.checks.driver.columns import OUTCOME, THROWN, Column, columns, returned
from lab.checks.driver.support import (
    END_LINE,
    EXCEPTION_NUMBER,
    PACKAGE,
    PUT,
    RESET_WORLD,
    as_number,
    mixed,
    support_class,
)
from lab.checks.java.classes import Class, Method, static_method
from lab.checks.java.expressions import Expression, binary
from lab.checks.java.objects import ArrayOf, Signature
from lab.checks.java.places import Element, Local, Static
from lab.checks.java.statements import Block, Catch, Declare, Return, Statement, Try, repeat
from lab.checks.java.types import INT, LONG, STRING, THROWABLE, VOID, array_of, class_type, is_reference
from lab.checks.kernels import Kernel, Program

_CHECKSUMS = class_type(f"{PACKAGE}/Checksums")
_SUMS = [Static(LONG, f"sum{number}", _CHECKSUMS) for number in range(2 * kernels.WIDTH)]
"""One for each column: a kernel's expressions, its exception and what it may write."""
_UNPRINTED_BITS = 28


def shared_classes() -> list[Class]:
    return [*world.classes(), kernels.RESULTS, support_class(), OUTCOME, Class(_CHECKSUMS, fields=_SUMS)]


def summary(program: Program) -> Class:
    return _Summary(program).main_class()


def trace(program: Program) -> Class:
    return _Trace(program).main_class()


class _Driver:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._type = class_type(f"{PACKAGE}/{program.name}{type(self).__name__}")
        self._methods: dict[Hashable, Method] = {}

    def after_call(self, noted: Sequence[Column]) -> Block:
        raise NotImplementedError

    def after_kernel(self, width: int) -> Block:
        return []

    def main_class(self) -> Class:
        # Compiled code would deoptimize at a class that is not yet initialized.
        body: list[Statement] = [kernels.SLOTS[INT][0].set(0), RESET_WORLD()]
        for kernel, method in self._program.methods.items():
            body.append(self._method(kernel, [], VOID, partial(self._calls, kernel, method.signature))())
        arguments = Local(array_of(STRING), "arguments")
        return Class(
            self._type, [static_method(self._type, "main", [arguments], VOID, body), *self._methods.values()]
        )

    def _method(
        self, key: Hashable, parameters: Sequence[Local], result: str, body: Callable[[], Block]
    ) -> Signature:
        """Kernels share what they can, since an interpreter is slow to start on a method."""
        if key not in self._methods:
            statements = body()
            self._methods[key] = static_method(
                self._type, f"m{len(self._methods)}", parameters, result, statements
            )
        return self._methods[key].signature

    def _calls(self, kernel: Kernel, target: Signature) -> Block:
        call, thrown, noted = Local(INT, "call"), Local(THROWABLE, "thrown"), columns(kernel)
        before: list[Statement] = [RESET_WORLD()] * bool(kernel.watched)
        each_call: list[Statement] = [THROWN.set(0)]
        tables: dict[int, Local] = {}
        for variable, values, stride in kernel.inputs.parameters:
            if id(values) not in tables:
                table = tables[id(values)] = Local(array_of(variable.type), f"table{len(tables)}")
                before.append(Declare(table, self._table(table.type, values)))
            index = (call / stride if stride > 1 else call) % len(values)
            each_call.append(Declare(variable, Element(tables[id(values)], index)))
        attempt: Expression = target(*kernel.variables)
        handler = [THROWN.set(EXCEPTION_NUMBER(thrown))]
        if kernel.result != VOID:
            result = returned(kernel.result)
            attempt = result.set(attempt)
            handler.append(result.set(None if is_reference(result.type) else 0))
        objects = [each for each in kernel.variables if is_reference(each.type)]
        shape = tuple((each.value.type, str(each.value)) for each in noted)
        note = self._method(shape, objects, VOID, lambda: self.after_call(noted))
        each_call += [Try([attempt], [Catch(thrown, handler)]), note(*objects)]
        finish = self._method(len(noted), [], VOID, lambda: self.after_kernel(len(noted)))
        return [*before, repeat(call, kernel.inputs.calls, each_call), finish()]

    def _table(self, type: str, values: Sequence[Expression]) -> Expression:
        """Made anew for each kernel, so that one's wrong store cannot fail the next."""
        return self._method((type, id(values)), [], type, lambda: [Return(ArrayOf(type, values))])()


class _Summary(_Driver):
    def after_call(self, noted: Sequence[Column]) -> Block:
        return [sum.set(mixed(sum, each.value)) for sum, each in zip(_SUMS[: len(noted)], noted, strict=True)]

    def after_kernel(self, width: int) -> Block:
        printing = [PUT(binary(">>>", sum, _UNPRINTED_BITS)) for sum in _SUMS[:width]]
        return [*printing, *(sum.set(0) for sum in _SUMS[:width]), END_LINE()]


class _Trace(_Driver):
    def after_call(self, noted: Sequence[Column]) -> Block:
        return [*(PUT(as_number(each.value)) for each in noted), END_LINE()]

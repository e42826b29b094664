"""Statements. An expression is one too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lab.checks.java.code import Code, Label, Region
from lab.checks.java.expressions import Expression, compare, lifted
from lab.checks.java.places import Local
from lab.checks.java.types import THROWABLE, VOID, prefix


class Statement(Protocol):
    def run(self, code: Code) -> None: ...

    def lines(self) -> list[str]: ...


Block = Sequence[Statement]


def run_block(code: Code, block: Block) -> None:
    with code.scope():
        for statement in block:
            statement.run(code)


def braces(head: str, block: Block) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for statement in block for line in statement.lines()), "}"]


def _keep(code: Code, variable: Local) -> Local:
    """Declare a variable for the value on the stack."""
    code.declare(variable.name, variable.type)
    variable.access(code, is_store=True)
    return variable


@dataclass
class Declare:
    variable: Local
    value: Expression

    def run(self, code: Code) -> None:
        code.push(self.value)
        _keep(code, self.variable)

    def lines(self) -> list[str]:
        return [f"{self.variable.declaration()} = {self.value};"]


@dataclass
class Increment:
    variable: Local
    amount: int = 1

    def run(self, code: Code) -> None:
        code.increment(self.variable.name, self.amount)

    def lines(self) -> list[str]:
        return [f"{self.variable} += {self.amount};"]


@dataclass
class Return:
    value: Expression | None = None

    def run(self, code: Code) -> None:
        with code.scope():
            result = None
            if self.value:
                code.push(self.value)
                result = _keep(code, Local(self.value.type, "$result")) if code.regions else None
            with code.leaving(0):
                if result:
                    code.push(result)
                code.op(f"{prefix(self.value.type if self.value else VOID)}return")

    def lines(self) -> list[str]:
        return [f"return {self.value};" if self.value else "return;"]


@dataclass
class Throw:
    exception: Expression

    def run(self, code: Code) -> None:
        code.push(self.exception)
        code.op("athrow")

    def lines(self) -> list[str]:
        return [f"throw {self.exception};"]


@dataclass
class If:
    condition: Expression
    then: Block
    otherwise: Block = ()

    def run(self, code: Code) -> None:
        otherwise, end = Label(), Label()
        self.condition.branch(code, False, otherwise)
        run_block(code, self.then)
        if self.otherwise:
            code.jump("goto", end)
        code.place(otherwise)
        run_block(code, self.otherwise)
        code.place(end)

    def lines(self) -> list[str]:
        otherwise = braces("else", self.otherwise) if self.otherwise else []
        return braces(f"if ({self.condition})", self.then) + otherwise


class Case(NamedTuple):
    key: int | None
    """None is the default."""
    body: Block
    falls_through: bool = False


@dataclass
class Switch:
    selector: Expression
    cases: Sequence[Case]

    def run(self, code: Code) -> None:
        labels, end = {case.key: Label() for case in self.cases}, Label()
        code.push(self.selector)
        code.switch({key: label for key, label in labels.items() if key is not None}, labels.get(None, end))
        for case in self.cases:
            code.place(labels[case.key])
            run_block(code, case.body)
            if not case.falls_through:
                code.jump("goto", end)
        code.place(end)

    def lines(self) -> list[str]:
        lines = [f"switch ({self.selector}) {{"]
        for case in self.cases:
            lines += braces("default:" if case.key is None else f"case {case.key}:", case.body)
            lines += [] if case.falls_through else ["break;"]
        return [*lines, "}"]


@dataclass
class Loop:
    """A `for` loop, which `break` and `continue` know by its counter."""

    counter: Local
    start: Expression
    condition: Expression
    step: int
    """With 0 it is a `while` loop: `continue` goes straight to the head."""
    body: Block
    tests_first: bool = True
    side_entry: Expression | None = None
    """If this holds, the first trip starts at the step. That makes the loop irreducible."""

    def run(self, code: Code) -> None:
        head, again, end = Label(), Label(), Label()
        with code.scope():
            Declare(self.counter, self.start).run(code)
            code.loops[self.counter.name] = again if self.step else head, end, len(code.regions)
            if self.side_entry:
                self.side_entry.branch(code, True, again)
            code.place(head)
            if self.tests_first:
                self.condition.branch(code, False, end)
            run_block(code, self.body)
            code.place(again)
            code.increment(self.counter.name, self.step)
            if self.tests_first:
                code.jump("goto", head)
            else:
                self.condition.branch(code, True, head)
            code.place(end)

    def lines(self) -> list[str]:
        counter = self.counter
        head = f"for ({counter.declaration()} = {self.start}; {self.condition}; {counter} += {self.step})"
        head += "" if self.tests_first else " /* tested last */"
        return braces(
            head + (f" /* enters at the step if {self.side_entry} */" if self.side_entry else ""), self.body
        )


def repeat(counter: Local, times: Expression | int, body: Block) -> Loop:
    return Loop(counter, lifted(0), compare(counter, "<", times), 1, body)


@dataclass
class Jump:
    word: str
    """`break` or `continue`."""
    counter: Local

    def run(self, code: Code) -> None:
        again, end, depth = code.loops[self.counter.name]
        with code.leaving(depth):
            code.jump("goto", end if self.word == "break" else again)

    def lines(self) -> list[str]:
        return [f"{self.word} {self.counter};"]


class Catch(NamedTuple):
    exception: Local
    body: Block


@dataclass
class Try:
    body: Block
    catches: Sequence[Catch]

    def run(self, code: Code) -> None:
        end = Label()
        with code.region() as region:
            run_block(code, self.body)
        for catch in self.catches:
            code.jump("goto", end)
            code.handler(region, catch.exception.type)
            with code.scope():
                _keep(code, catch.exception)
                run_block(code, catch.body)
        code.place(end)

    def lines(self) -> list[str]:
        catches = (braces(f"catch ({each.exception.declaration()})", each.body) for each in self.catches)
        return braces("try", self.body) + [line for catch in catches for line in catch]


def _finish(code: Code, region: Region) -> None:
    """Emit the region's exit twice: for its end, and for any exception."""
    end = Label()
    region.on_exit()
    code.jump("goto", end)
    code.handler(region, None)
    with code.scope():
        pending = _keep(code, Local(THROWABLE, "$pending"))
        region.on_exit()
        Throw(pending).run(code)
    code.place(end)


@dataclass
class Finally:
    body: Block
    cleanup: Block

    def run(self, code: Code) -> None:
        with code.region(lambda: run_block(code, self.cleanup)) as region:
            run_block(code, self.body)
        _finish(code, region)

    def lines(self) -> list[str]:
        return braces("try", self.body) + braces("finally", self.cleanup)


@dataclass
class Synchronized:
    lock: Expression
    body: Block

    def run(self, code: Code) -> None:
        def unlock() -> None:
            code.push(held)
            code.op("monitorexit")

        with code.scope():
            code.push(self.lock)
            code.op("dup")
            held = _keep(code, Local(self.lock.type, f"$lock{len(code.regions)}"))
            code.op("monitorenter")
            with code.region(unlock) as region:
                run_block(code, self.body)
            _finish(code, region)

    def lines(self) -> list[str]:
        return braces(f"synchronized ({self.lock})", self.body)

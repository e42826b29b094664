"""Variables, fields and array elements, and assigning to them."""

from abc import abstractmethod
from dataclasses import dataclass

from lab.checks.java.code import Code
from lab.checks.java.expressions import OPERATORS, Compound, Expression, lifted, right_type
from lab.checks.java.pool import FIELD
from lab.checks.java.types import BOOLEAN, BYTE, CHAR, SHORT, prefix, slots, spelled, widened

_ELEMENT_PREFIXES = {BOOLEAN: "b", BYTE: "b", CHAR: "c", SHORT: "s"}


class Place(Expression):
    def address(self) -> tuple[Expression, ...]:
        """What an access takes from the stack."""
        return ()

    @abstractmethod
    def access(self, code: Code, is_store: bool) -> None: ...

    def emit(self, code: Code) -> None:
        code.push(*self.address())
        self.access(code, is_store=False)

    def set(self, value: Expression | float | None, symbol: str = "") -> "Assign":
        return Assign(self, lifted(value, right_type(symbol, self.type)), symbol)


@dataclass(eq=False)
class Local(Place):
    type: str
    name: str

    def access(self, code: Code, is_store: bool) -> None:
        code.local("store" if is_store else "load", self.name, self.type)

    def declaration(self) -> str:
        return f"{spelled(self.type)} {self.name}"

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False)
class Static(Place):
    type: str
    name: str
    owner: str

    def access(self, code: Code, is_store: bool) -> None:
        index = code.pool.member(FIELD, self.owner, self.name, self.type)
        code.op("putstatic" if is_store else "getstatic", "H", index)

    def __str__(self) -> str:
        return f"{spelled(self.owner)}.{self.name}"


@dataclass(eq=False)
class Field(Place):
    type: str
    name: str
    holder: Expression

    def address(self) -> tuple[Expression, ...]:
        return (self.holder,)

    def access(self, code: Code, is_store: bool) -> None:
        index = code.pool.member(FIELD, self.holder.type, self.name, self.type)
        code.op("putfield" if is_store else "getfield", "H", index)

    def __str__(self) -> str:
        return f"{self.holder.operand()}.{self.name}"


class Element(Place):
    def __init__(self, array: Expression, index: Expression | int) -> None:
        self.array, self.index, self.type = array, lifted(index), array.type[1:]

    def address(self) -> tuple[Expression, ...]:
        return self.array, self.index

    def access(self, code: Code, is_store: bool) -> None:
        code.op(_ELEMENT_PREFIXES.get(self.type, prefix(self.type)) + ("astore" if is_store else "aload"))

    def __str__(self) -> str:
        return f"{self.array.operand()}[{self.index}]"


@dataclass(eq=False)
class Assign(Compound):
    """Unlike javac, it leaves narrowing to the store, as the JVM allows."""

    place: Place
    value: Expression
    symbol: str = ""
    """The `+` of `+=`."""

    def __post_init__(self) -> None:
        self.type = widened(self.place.type)

    def emit(self, code: Code) -> None:
        self._compute(code)
        below = len(self.place.address())
        code.op(("dup2" if slots(self.type) == 2 else "dup") + (f"_x{below}" if below else ""))
        self.place.access(code, is_store=True)

    def run(self, code: Code) -> None:
        self._compute(code)
        self.place.access(code, is_store=True)

    def _compute(self, code: Code) -> None:
        address = self.place.address()
        if not self.symbol:
            code.push(*address, self.value)
            return
        code.push(*address)
        if address:
            code.op("dup2" if len(address) == 2 else "dup")
        self.place.access(code, is_store=False)
        code.push(self.value, above=len(address) + slots(self.type))
        code.op(prefix(self.type) + OPERATORS[self.symbol])

    def __str__(self) -> str:
        return f"{self.place} {self.symbol}= {self.value}"

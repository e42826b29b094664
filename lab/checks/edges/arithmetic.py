"""Operations on numbers: alone, in pairs and in triples, since rewrites match shapes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random

from lab.checks import world
from lab.checks.edges.values import DISTANCES, EDGES, FACTORS, FEW, constants, limits
from lab.checks.java.expressions import (
    ARITHMETIC,
    OPERATORS,
    RELATIONS,
    SHIFTS,
    Binary,
    Cast,
    Compare,
    Constant,
    Expression,
    Negate,
    ThreeWay,
    compare,
    right_type,
)
from lab.checks.java.places import Local
from lab.checks.java.statements import Return
from lab.checks.java.types import BITS, DOUBLE, INT, LONG, NARROW, NUMBERS, prefix, spelled, widened, wrapped
from lab.checks.kernels import WIDTH, Inputs, Kernel, Parameter, batched, combinations, sharing

DIVISIONS = "/", "%"

_SAMPLES, _SAMPLES_OF_KIN = 3, 24
"""Pairs of constants for a pair of operators. Rewrites mostly combine an operator with its own kind."""
_TRIPLES_AN_OPERATOR = 50


def unary(value: Expression) -> list[Expression]:
    """Every operation on that one value."""
    type = widened(value.type)
    targets = [each for each in (*NUMBERS, *NARROW * (type == INT)) if each != type]
    return [Negate(value), *(Cast(each, value) for each in targets)]


def three_way(left: Expression, right: Expression) -> list[Expression]:
    endings = {INT: (), LONG: ("",)}.get(left.type, ("l", "g"))
    return [ThreeWay(f"{prefix(left.type)}cmp{ending}", left, right) for ending in endings]


def kernels(type: str) -> list[Kernel]:
    made = _Arithmetic(type)
    return [*made.alone(), *made.pairs(), *made.triples()]


class _Arithmetic:
    def __init__(self, type: str) -> None:
        self.type = type
        self.x, self.y = Local(type, "x"), Local(type, "y")
        self.random = Random(type)
        self.is_integer = type in BITS
        # The remainder of floats is a call of the runtime, which no rewrite looks into.
        self.symbols = [*OPERATORS] if self.is_integer else [each for each in ARITHMETIC if each != "%"]
        # A wrong rewrite of a larger shape is wrong for many inputs, so a few serve.
        self.one = combinations(Parameter(self.x, FEW[type] + self.random.sample(EDGES[type], 3)))
        divisors = [each for each in FEW[type][::-2] if each.value or not self.is_integer]
        self.two = Inputs([Parameter(self.x, FEW[type]), Parameter(self.y, divisors)], 3 * len(FEW[type]))

    def alone(self) -> Iterator[Kernel]:
        family, x, y = f"{spelled(self.type)} operations", self.x, self.y
        every_pair = combinations(Parameter(x, EDGES[self.type]), Parameter(y, EDGES[self.type]))
        every_value = combinations(Parameter(x, EDGES[self.type]))
        yield from sharing(family, every_value, [*self._on_itself(), *self._with_a_constant()])
        yield from sharing(
            family, every_pair, self._both(x, y, [it for it in self.symbols if it not in DIVISIONS])
        )
        for symbol in DIVISIONS:
            yield Kernel(family, every_pair, [Return(Binary(symbol, x, y))], self.type)
        yield from sharing(family, combinations(), self._folded())
        for divisors in batched([it for it in FACTORS.get(self.type, ()) if it.value], WIDTH // 2):
            quotients = [Binary(symbol, x, each) for each in divisors for symbol in DIVISIONS]
            yield from sharing(family, combinations(Parameter(x, self._dividends(divisors))), quotients)

    def pairs(self) -> Iterator[Kernel]:
        family = f"pairs of {spelled(self.type)} operations"
        yield from sharing(family, self.one, [*self._chained_constants(), *self._chained_conversions()])
        if self.is_integer:
            # A test of bits is one instruction, with a form for each size of mask.
            masks = EDGES[self.type]
            tests = [compare(self.x & each, "==", 0) for each in masks]
            yield from sharing(family, combinations(Parameter(self.x, masks)), tests)
        yield from sharing(family, self.two, [*self._shared_operands(), *self._compared()])

    def triples(self) -> Iterator[Kernel]:
        trees = [self._tree(3) for _ in range(_TRIPLES_AN_OPERATOR * len(self.symbols))]
        return sharing(f"triples of {spelled(self.type)} operations", self.two, trees)

    def apply(self, symbol: str, left: Expression, right: Expression) -> Expression:
        """With conversions where they are needed, and a divisor that is never zero."""
        right = right.to(right_type(symbol, self.type))
        if symbol in DIVISIONS and self.is_integer and right is not self.y:
            right = Constant(self.type, right.value or 1) if isinstance(right, Constant) else right | 1
        return Binary(symbol, left.to(self.type), right)

    def _both(self, left: Expression, right: Expression, symbols: Sequence[str]) -> list[Expression]:
        compared = [Compare(symbol, left, right) for symbol in RELATIONS]
        return [*(self.apply(symbol, left, right) for symbol in symbols), *compared, *three_way(left, right)]

    def _on_itself(self) -> list[Expression]:
        x = self.x
        found = [*unary(x), *self._both(x, x, self.symbols), world.math("abs", x)]
        if self.type == DOUBLE:
            found.append(world.math("sqrt", x))
        return [*found, world.from_bits(x) if self.is_integer else world.from_bits(world.raw_bits(x))]

    def _with_a_constant(self) -> Iterator[Expression]:
        for symbol in self.symbols:
            yield from (self.apply(symbol, self.x, each) for each in self._right_operands(symbol))
            yield from (self.apply(symbol, each, self.x) for each in FEW[self.type])
        for each in EDGES[self.type]:
            yield from (Compare(symbol, self.x, each) for symbol in self.random.sample([*RELATIONS], 2))
        for each, symbol in product(FEW[self.type], RELATIONS):
            yield from (Compare(symbol, self.x, each), Compare(symbol, each, self.x))

    def _right_operands(self, symbol: str) -> Sequence[Constant]:
        if symbol in SHIFTS:
            return constants(INT, range(-2, BITS[self.type] + 3))
        if self.is_integer and symbol in ("*", *DIVISIONS):
            return FACTORS[self.type] if symbol == "*" else []  # Divisors get dividends of their own.
        return EDGES[self.type]

    def _dividends(self, divisors: Sequence[Constant]) -> list[Constant]:
        """A reciprocal is furthest off just short of the last multiple that fits."""
        _, high = limits(self.type)
        last = {high - high % abs(int(each.value or 1)) for each in divisors}
        return FEW[self.type] + constants(
            self.type, sorted({it for end in last for it in (end - 1, end, 1 - end)})
        )

    def _folded(self) -> Iterator[Expression]:
        for each in EDGES[self.type]:
            yield from unary(each)
        for left, right in product(FEW[self.type], repeat=2):
            yield from three_way(left, right)
            yield Compare(self.random.choice([*RELATIONS]), left, right)
            for symbol in self.symbols:
                yield self.apply(symbol, left, right)

    def _constant(self, symbol: str) -> Constant:
        return self.random.choice(DISTANCES[self.type] if symbol in SHIFTS else EDGES[self.type])

    def _two_constants(self, inner: str, outer: str) -> tuple[Constant, Constant]:
        """Often the second undoes the first, or masks what it left."""
        first, second = self._constant(inner), self._constant(outer)
        if self.is_integer and self.random.random() < 0.4:
            bits, value = BITS[self.type], int(first.value or 0)
            masks = [(1 << value % bits) - 1, (1 << -value % bits) - 1, -1 << value % bits]
            related = [value, -value] + (
                masks if inner in SHIFTS and outer not in SHIFTS else [value, ~value]
            )
            second = Constant(second.type, wrapped(second.type, self.random.choice(related)))
        return first, second

    def _chained_constants(self) -> Iterator[Expression]:
        x, apply = self.x, self.apply
        for inner, outer in product(self.symbols, repeat=2):
            are_kin = inner == outer or {inner, outer} <= set(SHIFTS) or {inner, outer} == {"+", "-"}
            for _ in range(_SAMPLES_OF_KIN if are_kin else _SAMPLES):
                first, second = self._two_constants(inner, outer)
                yield apply(outer, apply(inner, x, first), second)
            first, second = self._constant(""), self._constant("")
            yield apply(outer, apply(inner, first, x), self._constant(outer))
            yield apply(outer, second, apply(inner, x, self._constant(inner)))
            yield apply(outer, second, apply(inner, first, x))

    def _chained_conversions(self) -> Iterator[Expression]:
        for first in unary(self.x):
            for second in unary(first):
                yield second
                yield from (third for third in unary(second) if widened(third.type) == self.type)
        for symbol in self.symbols:
            for _ in range(_SAMPLES):
                yield from unary(self.apply(symbol, self.x, self._constant(symbol)))
                yield from (self.apply(symbol, each, self._constant(symbol)) for each in unary(self.x))

    def _shared_operands(self) -> Iterator[Expression]:
        x, y, apply = self.x, self.y, self.apply
        for inner, outer in product(self.symbols, repeat=2):
            both, constant = apply(inner, x, y), self._constant(inner)
            with_constant = apply(inner, x, constant)
            yield from (
                apply(outer, both, x),
                apply(outer, both, y),
                apply(outer, x, both),
                apply(outer, y, both),
            )
            yield from (apply(outer, with_constant, x), apply(outer, y, with_constant))
            yield apply(outer, with_constant, apply(inner, y, constant))
        for symbol in self.symbols:
            yield from unary(apply(symbol, x, y))
            yield from (
                apply(symbol, Negate(x), y),
                apply(symbol, x, Negate(y)),
                apply(symbol, Negate(x), Negate(y)),
            )

    def _compared(self) -> Iterator[Expression]:
        x, y, zero = self.x, self.y, Constant(self.type, 0)
        for symbol, relation in product(self.symbols, RELATIONS):
            constant = self._constant(symbol)
            with_constant = self.apply(symbol, x, constant)
            yield Compare(relation, self.apply(symbol, x, y), zero)
            yield Compare(relation, with_constant, self.random.choice([zero, self._constant("")]))
            yield Compare(relation, with_constant, self.random.choice([x, self.apply(symbol, y, constant)]))

    def _tree(self, operations: int, symbol: str = "") -> Expression:
        """`symbol` is the operator on whose right it stands."""
        if not operations:
            leaves: list[Callable[[], Expression]] = [lambda: self.x, lambda: self.x, lambda: self.y]
            return self.random.choice(leaves + [lambda: self._constant(symbol)] * (4 if symbol else 1))()
        if self.random.random() < 0.15:
            return self.random.choice(unary(self._tree(operations - 1))).to(self.type)
        symbol, on_the_right = self.random.choice(self.symbols), self.random.choice([0, *range(operations)])
        return self.apply(symbol, self._tree(operations - 1 - on_the_right), self._tree(on_the_right, symbol))

"""Operations on integers whose range the compiler can infer.

A wrong range shows only when something relies on it. So each result is compared with the least and the
greatest value that it really takes: a compiler that thinks either impossible folds the comparison.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from lab.checks.edges.arithmetic import DIVISIONS, unary
from lab.checks.edges.values import DISTANCES, EDGES, constants, limits
from lab.checks.java.expressions import (
    OPERATORS,
    RELATIONS,
    SHIFTS,
    Binary,
    Cast,
    Choice,
    Constant,
    Expression,
    Logical,
    Negate,
    binary,
    compare,
)
from lab.checks.java.places import Local
from lab.checks.java.statements import Declare
from lab.checks.java.types import BITS, BYTE, CHAR, INT, LONG, SHORT, spelled, widened, wrapped
from lab.checks.kernels import Kernel, Parameter, combinations, sharing

_PARTNERS = 2
"""With how many other ranges each one is combined."""
_ENDS = 5


class Ranged(NamedTuple):
    """The values only choose what to compare with. The right answers come from the oracle."""

    expression: Expression
    values: frozenset[int]


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - _quotient(a, b) * b,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    ">>>": operator.rshift,
}
_SPANS = {BYTE: (-(2**7), 2**8), SHORT: (-(2**15), 2**16), CHAR: (0, 2**16), INT: (-(2**31), 2**32)}


def _combine(symbol: str, left: Ranged, right: Ranged | int) -> Ranged:
    type = widened(left.expression.type)
    if isinstance(right, int):
        right = Ranged(binary(symbol, left.expression, right).right, frozenset([right]))
    lefts = {a % 2 ** BITS[type] for a in left.values} if symbol == ">>>" else left.values
    rights = {b % BITS[type] for b in right.values} if symbol in SHIFTS else right.values
    values = frozenset(wrapped(type, _FUNCTIONS[symbol](a, b)) for a in lefts for b in rights)
    operand = right.expression.to(INT) if symbol in SHIFTS else right.expression
    return Ranged(Binary(symbol, left.expression, operand), values)


def _convert(type: str, source: Ranged) -> Ranged:
    low, span = _SPANS.get(type, (-(2**63), 2**64))
    return Ranged(Cast(type, source.expression), frozenset((a - low) % span + low for a in source.values))


def _probe(result: Ranged) -> Expression:
    value, low, high = result.expression, min(result.values), max(result.values)
    if low == high:
        return value
    return Logical("&&", compare(value, ">", low), compare(value, "<", high))


def kernels(type: str) -> Iterator[Kernel]:
    return _Ranges(type).kernels()


class _Ranges:
    def __init__(self, type: str) -> None:
        self.type, self.random = type, Random(type)
        low, high = limits(type)
        # Under any mask or shift, the first few reach both ends of what is left. The others do so for casts.
        self.samples = [0, -1, 1, low, high, *((127, -128) if type == INT else limits(INT))]
        self.values = constants(type, self.samples)

    def kernels(self) -> Iterator[Kernel]:
        family, x, y = f"ranges of {spelled(self.type)}s", Local(self.type, "x"), Local(self.type, "y")
        one = combinations(Parameter(x, self.values))
        two = combinations(Parameter(x, self.values), Parameter(y, self.values[:_ENDS]))
        others = list(self._ranges(y, self.samples[:_ENDS]))
        for source in self._ranges(x, self.samples):
            given, a = self._named("a", source)
            yield from sharing(family, one, self._with_constants(a), [given])
            partners = [
                self._named(*each) for each in zip("bcd", self.random.sample(others, _PARTNERS), strict=False)
            ]
            paired = [each for _, b in partners for each in self._with_range(a, b)]
            yield from sharing(family, two, paired, [given, *(declaration for declaration, _ in partners)])

    def _named(self, name: str, source: Ranged) -> tuple[Declare, Ranged]:
        variable = Local(self.type, name)
        return Declare(variable, source.expression), Ranged(variable, source.values)

    def _ranges(self, variable: Local, samples: Sequence[int]) -> Iterator[Ranged]:
        """On each side of zero, across it, touching it, and against each limit."""
        type, bits, (low, high) = self.type, BITS[self.type], limits(self.type)
        whole = Ranged(variable, frozenset(samples))
        yield whole
        for size, start in [
            (1, 0),
            (255, 0),
            (255, 1),
            (7, -3),
            (7, -7),
            (7, -8),
            (63, 2),
            (3, low),
            (3, high - 3),
        ]:
            yield _combine("+", _combine("&", whole, size), start)
        yield from (
            _combine(symbol, whole, distance) for symbol in (">>", ">>>") for distance in (1, bits // 2)
        )
        yield from (_combine("%", whole, 128), _combine("|", whole, low))
        if type == INT:
            yield from (_convert(narrow, whole) for narrow in (BYTE, CHAR))
        else:
            yield _convert(LONG, _convert(INT, whole))
            yield _combine("&", whole, 2**32 - 1)
        for first, last in [(-1, 128), (5, 256), (low, -2)]:
            merged = Choice(compare(variable, "<", 0), Constant(type, first), Constant(type, last))
            yield Ranged(merged, frozenset([first, last]))

    def _with_constants(self, a: Ranged) -> Iterator[Expression]:
        low, high = min(a.values), max(a.values)
        ends = sorted({wrapped(self.type, end + step) for end in (low, high) for step in (-1, 0, 1)})
        yield from unary(a.expression)
        for target in [LONG, BYTE, SHORT, CHAR] if self.type == INT else [INT]:
            yield _probe(_convert(target, a))
        yield _probe(Ranged(Negate(a.expression), frozenset(wrapped(self.type, -each) for each in a.values)))
        for end, relation in product(ends, ("<", ">", "==")):
            yield compare(a.expression, relation, end)
        for symbol in OPERATORS:
            edges = [int(each.value or 0) for each in (DISTANCES if symbol in SHIFTS else EDGES)[self.type]]
            # The largest power of two in the range, and the masks on both sides of it.
            power = 1 << max(high, -low - 1, 1).bit_length() - 1
            near = [] if symbol in SHIFTS else [power, power - 1, 2 * power - 1]
            operands = [*self.random.sample(edges, 2), *near * (symbol in ("&", *DIVISIONS))]
            for number, operand in enumerate(each for each in operands if each or symbol not in DIVISIONS):
                result = _combine(symbol, a, operand)
                yield from [result.expression, _probe(result)][: 2 if number < 2 else 1]

    def _with_range(self, a: Ranged, b: Ranged) -> Iterator[Expression]:
        yield from (compare(a.expression, relation, b.expression) for relation in list(RELATIONS)[::2])
        for symbol in OPERATORS:
            if symbol not in DIVISIONS or 0 not in b.values:
                yield _probe(_combine(symbol, a, b))

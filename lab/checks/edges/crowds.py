"""Every operation, with more values alive than there are registers, so that it meets each of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from random import Random

from lab.checks import world
from lab.checks.edges.arithmetic import DIVISIONS, three_way, unary
from lab.checks.edges.values import EDGES, constants
from lab.checks.java.expressions import (
    OPERATORS,
    RELATIONS,
    Choice,
    Compare,
    Constant,
    Expression,
    Negate,
    binary,
    compare,
    right_type,
)
from lab.checks.java.objects import InstanceOf, Length
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import Declare
from lab.checks.java.types import (
    BITS,
    BOOLEAN,
    BYTE,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NUMBERS,
    OBJECT,
    SHORT,
    array_of,
    widened,
)
from lab.checks.kernels import WIDTH, Kernel, Parameter, combinations
from lab.checks.world import LEAF, MARKER, NODE, STORED

_FAMILY = "crowded operations"
_X = Local(INT, "x")
_INPUTS = combinations(Parameter(_X, constants(INT, [1, -77, 0x1234_5678])))
_MIXES = [
    {INT: 9, LONG: 6, FLOAT: 1, DOUBLE: 1},
    {INT: 5, LONG: 4, FLOAT: 9, DOUBLE: 9},
]
"""How many values of each type."""


_Form = Callable[[Local, Local], Expression]
_SWEPT = 13
"""As many values as there are general registers."""


def kernels() -> Iterator[Kernel]:
    for type in NUMBERS:
        yield from (_sweep(type, form) for form in _forms(type))
    for stored in STORED:
        for number, mix in enumerate(_MIXES):
            yield _Crowd(stored, mix, Random(f"{stored}{number}")).kernel()


def _forms(type: str) -> list[_Form]:
    """One for each form of instruction. Longs and doubles have those that differ in more than width."""

    def on_both(symbol: str) -> _Form:
        return lambda a, b: binary(symbol, a, b)

    def with_a_number(symbol: str, number: int) -> _Form:
        return lambda a, _: binary(symbol, a, number)

    def converted(target: str) -> _Form:
        return lambda a, _: a.to(target)

    forms: list[_Form] = [converted(each) for each in NUMBERS if each != type]
    forms += [*map(on_both, "+/"), lambda a, _: (world.from_bits if type in BITS else world.raw_bits)(a)]
    if type != INT:
        forms.append(lambda a, b: three_way(a, b)[0])
    if type in (INT, FLOAT):
        forms += [*map(on_both, "-*"), lambda a, _: Negate(a)]
        forms += [lambda a, b: Compare("<", a, b), lambda a, b: Compare("==", a, b)]
    if type == INT:
        forms += [*map(on_both, ("%", "^", ">>")), *map(converted, (BYTE, SHORT))]
        forms += map(with_a_number, ("+", "*", "&", "<<"), (1000, 77, 0x5555, 3))
        forms += [lambda a, _: compare(a, ">", 0), lambda a, _: compare(a & 16, "==", 0)]
    return forms


def _sweep(type: str, form: _Form) -> Kernel:
    """It reads each value while all stay alive, and then puts a result in the place of each."""
    values = [Local(type, f"v{number}") for number in range(_SWEPT)]
    # A compiler may sort operands by age. The two that then keep to one side get the first registers.
    births = [values[0], values[-1], *values[1:-1]]
    first = [form(*pair) for pair in pairwise([*values, values[0]])]
    second = [form(value, values[-1]) for value in values]
    results = [Local(widened(each.type), f"r{number}") for number, each in enumerate(second)]
    body = [*_declared(values, Random(0)), *(Declare(each, Constant(each.type, 0)) for each in results)]
    replacing = [result.set(each) for result, each in zip(results, second, strict=True)]
    expressions = [*_totals("+", births), *first, *replacing, *_totals("-", results)]
    return Kernel(_FAMILY, _INPUTS, body, expressions=expressions)


def _declared(values: Sequence[Local], random: Random) -> list[Declare]:
    """No two are alike, and none is zero."""
    products = (_X.to(LONG) * (random.getrandbits(62) | 1) for _ in values)
    return [
        Declare(each, (product if each.type in BITS else product >> 40).to(each.type))
        for each, product in zip(values, products, strict=True)
    ]


def _totals(symbol: str, values: Sequence[Expression]) -> list[Expression]:
    """A first use of all brings them to life, and a last one keeps them so."""
    by_type = ([each for each in values if each.type == type] for type in NUMBERS)
    return [reduce(lambda total, each: binary(symbol, total, each), alike) for alike in by_type if alike]


class _Crowd:
    """Operations at random, with accesses to memory among them."""

    def __init__(self, stored: str, mix: dict[str, int], random: Random) -> None:
        self.stored, self.random = stored, random
        self.numbers = [
            Local(type, f"{type.lower()}{number}") for type, count in mix.items() for number in range(count)
        ]
        random.shuffle(self.numbers)
        self.array, self.nodes = Local(array_of(stored), "array"), [Local(NODE, "p"), Local(NODE, "q")]

    def kernel(self) -> Kernel:
        places = [world.static_array(self.stored), *(Element(world.NODES, number) for number in (0, 1))]
        body = [*_declared(self.numbers, self.random), *map(Declare, [self.array, *self.nodes], places)]
        first, last = (_totals(symbol, self.numbers) for symbol in "+-")
        operations = [self._operation() for _ in range(WIDTH - len(first + last))]
        return Kernel(_FAMILY, _INPUTS, body, expressions=first + operations + last, watched=places)

    def _any(self, type: str) -> Expression:
        """Now and then a value that dies here, and so gives its register to the result."""
        value = self.random.choice([each for each in self.numbers if each.type == type])
        return value + 3 if self.random.random() < 0.2 else value

    def _operation(self) -> Expression:
        type = self.random.choice(self.numbers).type
        forms = [self._arithmetic, self._arithmetic, self._unary, self._test, *[self._access] * 3]
        return self.random.choice(forms)(type)

    def _arithmetic(self, type: str) -> Expression:
        symbol = self.random.choice([*"++-*/", *(OPERATORS if type in BITS else ())])
        right = self._any(right_type(symbol, type))
        if type in BITS:
            right = self.random.choice([right, right, self.random.choice(EDGES[right.type])])
        return binary(symbol, self._any(type), right | 1 if symbol in DIVISIONS and type in BITS else right)

    def _unary(self, type: str) -> Expression:
        value = self._any(type)
        bits = world.from_bits(value) if type in BITS else world.raw_bits(value)
        return self.random.choice([*unary(value), bits, *[world.math("sqrt", value)] * (type == DOUBLE)])

    def _test(self, type: str) -> Expression:
        a, b, relation = self._any(type), self._any(type), self.random.choice([*RELATIONS])
        forms = [Compare(relation, a, b), Choice(Compare(relation, a, b), a, b), *three_way(a, b)]
        if type in BITS:
            mask = 1 << self.random.randrange(self.random.choice([8, 31]))
            forms += [compare(a & mask, "==", 0), compare(a & b & 5, "==", 0), compare(a, relation, 0)]
        return self.random.choice(forms)

    def _access(self, _: str) -> Expression:
        stored, node = self.stored, self.random.choice(self.nodes)
        element = Element(self.array, self._any(INT) & world.ARRAY_LENGTH - 1)
        place = self.random.choice([element, element, world.field(node, stored)])
        if stored == OBJECT:
            seen = self.random.choice([place, place.set(node)])
            return InstanceOf(seen, self.random.choice([LEAF, NODE, MARKER]))
        value = self._any(widened(stored))
        store = place.set(value & 1 if stored == BOOLEAN else value)
        return self.random.choice([place, place, store, store, store, Length(self.array)])

"""Every operation, with more values alive than there are registers, so that it meets each of them."""

from collections.abc import Iterator
from functools import reduce
from random import Random

from lab.checks import world
from lab.checks.edges.arithmetic import DIVISIONS, three_way, unary
from lab.checks.edges.values import EDGES, constants
from lab.checks.java.expressions import (
    OPERATORS,
    RELATIONS,
    Binary,
    Choice,
    Compare,
    Constant,
    Expression,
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
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NUMBERS,
    OBJECT,
    array_of,
    widened,
)
from lab.checks.kernels import WIDTH, Kernel, Parameter, combinations
from lab.checks.world import LEAF, MARKER, NODE, STORED

_X = Local(INT, "x")
_INPUTS = combinations(Parameter(_X, constants(INT, [1, -77, 0x1234_5678])))
_MIXES = [
    {INT: 14, LONG: 1, FLOAT: 1, DOUBLE: 1},
    {INT: 7, LONG: 8, FLOAT: 1, DOUBLE: 1},
    {INT: 5, LONG: 4, FLOAT: 9, DOUBLE: 9},
]
"""How many values of each type."""


def kernels() -> Iterator[Kernel]:
    for stored in STORED:
        for number, mix in enumerate(_MIXES):
            yield _Crowd(stored, mix, Random(f"{stored}{number}")).kernel()


class _Crowd:
    def __init__(self, stored: str, mix: dict[str, int], random: Random) -> None:
        self.stored, self.random = stored, random
        self.numbers = [
            Local(type, f"{type.lower()}{number}") for type, count in mix.items() for number in range(count)
        ]
        random.shuffle(self.numbers)
        self.array, self.nodes = Local(array_of(stored), "array"), [Local(NODE, "p"), Local(NODE, "q")]

    def kernel(self) -> Kernel:
        odd = (Constant(LONG, self.random.getrandbits(62) | 1) for _ in self.numbers)
        body = [
            Declare(each, (_X.to(LONG) * factor >> (0 if each.type in BITS else 40)).to(each.type))
            for each, factor in zip(self.numbers, odd, strict=True)
        ]
        places = [world.static_array(self.stored), *(Element(world.NODES, number) for number in (0, 1))]
        body += map(Declare, [self.array, *self.nodes], places)
        # The first sums bring every value to life, and the last keep it so.
        first, last = ([self._total(symbol, type) for type in NUMBERS] for symbol in "+-")
        operations = [self._operation() for _ in range(WIDTH - len(first + last))]
        return Kernel(
            "crowded operations", _INPUTS, body, expressions=first + operations + last, watched=places
        )

    def _total(self, symbol: str, type: str) -> Expression:
        alike: list[Expression] = [each for each in self.numbers if each.type == type]
        return reduce(lambda total, each: Binary(symbol, total, each), alike)

    def _any(self, type: str) -> Expression:
        """Now and then a value that dies here, and so gives its register to the result."""
        value = self.random.choice([each for each in self.numbers if each.type == type])
        return value + 3 if self.random.random() < 0.2 else value

    def _operation(self) -> Expression:
        type = self.random.choice(self.numbers).type
        forms = [self._arithmetic, self._arithmetic, self._unary, self._test, self._access]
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

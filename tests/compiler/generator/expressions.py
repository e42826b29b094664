"""Random Java expressions. Most cannot throw; some throw only in late rounds, and a few at any time."""

import random
from dataclasses import dataclass, field, replace

ROUNDS = 200
"""How often `main` calls each method. The round's number is `n`."""

FIRST_LATE_ROUND = 140

TYPES = ("int", "long", "float", "double")
INTEGRAL = TYPES[:2]
EDGES = {
    "int": "0 1 -1 2 3 7 8 -8 10 31 32 33 255 -128 65535 0x1000001 1000003 0x7fffffff 0x80000000",
    "long": "0L 1L -1L 2L 7L 16L 63L 64L 0x80000000L 0xffffffffL 0x100000000L -0x80000001L 0x20000020000001L "
    "0x9e3779b97f4a7c15L 0x7fffffffffffffffL 0x8000000000000000L",
    "float": "0f -0f 1f -1f 2f 0.1f -2.5f 3e9f 1e19f 16777216f Float.MIN_VALUE Float.MAX_VALUE Float.NaN "
    "Float.NEGATIVE_INFINITY",
    "double": "0d -0d 1d -1d 2d 0.1 -2.5 0.5 2147483647.5 -3e9 1e19 Double.MIN_VALUE Double.MAX_VALUE "
    "Double.NaN Double.POSITIVE_INFINITY",
}
STORED_AS = {
    "int": ("int", "int", "int", "byte", "char", "short"),
    "long": ("long",),
    "float": ("float",),
    "double": ("double",),
}
"""The types of the fields and arrays from which an expression of each type can be read."""

_COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")


@dataclass
class Scope:
    result: str
    variables: list[tuple[str, str]]
    """Type and name."""
    counters: list[str] = field(default_factory=lambda: ["n"])
    """Ints that are never assigned."""
    loops: list[str] = field(default_factory=list)
    depth: int = 0

    def named(self, kind):
        return [name for other, name in self.variables if other == kind]

    def inner(self, **changes):
        return replace(self, variables=list(self.variables), depth=self.depth + 1, **changes)


class Expressions:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def weighted(self, options):
        return self.random.choices(list(options), list(options.values()))[0]

    def late_round(self):
        return self.random.randrange(FIRST_LATE_ROUND, ROUNDS - 5)

    def late_one(self):
        """0, then 1 from some late round on, without a branch for the profile to see."""
        return f"n / {self.late_round()}"

    def literal(self, kind):
        if self.chance(0.25):
            return f"(({kind}) {self.random.randint(-100, 100)})"
        return f"({self.pick(*EDGES[kind].split())})"

    def expression(self, kind, scope, depth=2):
        if kind == "Node":
            return self.node(scope)
        if depth <= 0:
            return self._leaf(kind, scope)
        forms = {self._arithmetic: 8, self._division: 3, self._conversion: 3, self._read: 4, self._other: 3}
        if kind in INTEGRAL:
            forms |= {self._shift: 4, self._bits: 3}
        return f"({self.weighted(forms)(kind, scope, depth - 1)})"

    def _leaf(self, kind, scope):
        names = scope.named(kind) + (scope.counters if kind == "int" else [])
        return self.pick(*names) if names and self.chance(0.75) else self.literal(kind)

    def _operands(self, kind, scope, depth):
        left = self.expression(kind, scope, depth)
        return left, left if self.chance(0.05) else self.expression(kind, scope, depth - self.pick(0, 1))

    def _arithmetic(self, kind, scope, depth):
        return f" {self.pick(*'+-*')} ".join(self._operands(kind, scope, depth))

    def _bits(self, kind, scope, depth):
        return f" {self.pick(*'&|^')} ".join(self._operands(kind, scope, depth))

    def _shift(self, kind, scope, depth):
        distance = self.pick(1, 2, 3, 8, 16, 24, 31, 32, 33, 63, 64, -1, *[self._leaf("int", scope)] * 5)
        shifted = f"{self.expression(kind, scope, depth)} {self.pick('<<', '>>', '>>>')} {distance}"
        return shifted + self.pick("", "", f" >> {distance}", f" >>> {distance}", " << 5", " >> 30")

    def _division(self, kind, scope, depth):
        left, right = self._operands(kind, scope, depth)
        if kind in INTEGRAL:
            constant = self.pick(*EDGES[kind].split()[1:])
            right = self.weighted(
                {f"({right} | 1)": 10, constant: 12, f"(n - {self.late_round()})": 3, right: 1}
            )
        return f"{left} {self.pick(*'/%')} {right}"

    def _conversion(self, kind, scope, depth):
        through = self.pick("", "", "", "(byte) ", "(char) ", "(short) ", "(int) ")
        return f"({kind}) {through}{self.expression(self.pick(*TYPES), scope, depth)}"

    def _read(self, kind, scope, depth):
        return f"({kind}) {self.place(self.pick(*STORED_AS[kind]), scope)}"

    def _other(self, kind, scope, depth):
        left, right = self._operands(kind, scope, depth)
        options = [f"-{left}", f"{self.condition(scope, 0)} ? {left} : {right}", f"Math.abs({left})"]
        options += [f"Math.{self.pick('min', 'max')}({left}, {right})"]
        if kind == "int":
            operation = f"operations[{self.pick(0, 'n & 1', 'n % 3', self.late_one())}]"
            options += [f"~{left}", f"{self.node(scope)}.mix({left})", f"{operation}.apply({left}, {right})"]
            options += [
                f"{self.node(scope)}.bump({left})",
                f"{self.node(scope)} instanceof Leaf ? {left} : 1",
            ]
        if kind == "double":
            options.append(f"Math.sqrt({left})")
        return self.pick(*options)

    def place(self, stored, scope):
        """A field or an array element."""
        form = self.pick("field", "field", "static", "element")
        if form == "field":
            return f"{self.node(scope)}.{stored}Field"
        if form == "static":
            return f"{stored}Static"
        if (arrays := scope.named(f"{stored}[]")) and self.chance(0.8):
            return f"{self.pick(*arrays)}[{self.pick(0, 1, 1, 0, 'n & 1')}]"
        index = self._leaf("int", scope)
        late = f"({index} & 7) {self.pick(*'+-')} {self.late_one()}"
        return f"{stored}s[{self.weighted({f'{index} & 7': 8, self.pick(0, 1, 7): 5, late: 1})}]"

    def node(self, scope):
        """No `next` is null, but `nodes[3]` is."""
        local = self.pick(*scope.named("Node"))
        options = {local: 40, f"{local}.next": 10, "escaped": 3, "nodes[n % 3]": 3}
        late = self.late_one()
        return self.weighted(
            options | {f"nodes[{late}]": 2, f"nodes[2 + {late}]": 1, f"((Leaf) nodes[1 - {late}])": 1}
        )

    def condition(self, scope, depth=1):
        form = self.weighted({"compare": 8, "late": 3, "periodic": 3, "same": 1, "both": 2 * depth})
        if form == "compare":
            left, right = self._operands(self.pick("int", *TYPES), scope, depth)
            return f"{self.pick('', '', '!')}({left} {self.pick(*_COMPARISONS)} {right})"
        if form == "late":
            return f"(n {self.pick('==', '>')} {self.late_round()})"
        if form == "periodic":
            return f"({self.pick(*scope.counters)} % {self.pick(2, 3, 5)} == 1)"
        if form == "same":
            return (
                f"({self.node(scope)} {self.pick('==', '!=')} (Node) {self.pick(self.node(scope), 'null')})"
            )
        return f"({self.condition(scope, 0)} {self.pick('&&', '||', '^')} {self.condition(scope, 0)})"

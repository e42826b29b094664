"""Replaces a tree of tests of one int against constants, which is how a switch is parsed, by a jump table.

    if (k < 2) { if (k < 1) … else … } else { if (k < 3) … else … }      →      goto table[k];

It runs last, so the other passes know only two-way branches, and have removed the cases that cannot happen.
Where one case is hot, or the keys are far apart, the top of the tree stays and its parts are tried.
"""

from collections.abc import Hashable
from typing import NamedTuple

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import Case, If, Jump, Proj, Region, Unreachable
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node

_MIN_TESTS = 2.5
"""A table costs about as much as this many tests."""
_MAX_SPARSENESS = 5
"""Entries for each way out of the tree."""
_MAX_DEPTH = 32
"""Parts are tried only so far down. Each try reads the whole part, which in a long chain is quadratic."""


class _Way(NamedTuple):
    """A side of a test, the keys that can come there, and the share of runs that do."""

    side: Proj
    low: int
    high: int
    probability: float


def use_jump_tables(graph: IdealGraph) -> bool:
    """Return whether anything changed."""
    roots = filter(_is_root, graph.all(If))
    pending = [(root, _key_of(root).type.low, _key_of(root).type.high, 0) for root in roots]
    changed = False
    while pending:
        root, low, high, depth = pending.pop()
        tree = _Tree(root, low, high)
        if tree.is_worth_a_table():
            tree.replace(graph)
            changed = True
        elif root.inputs[1].relation == "lt" and depth < _MAX_DEPTH:
            for way in _ways_from(root, low, high, 1):
                if test := _next_test(way.side):
                    pending.append((test, way.low, way.high, depth + 1))
    return changed


def _tests_a_key(node: Node) -> bool:
    condition = node.inputs[1] if type(node) is If else None
    return (
        type(condition) is Compare
        and condition.relation != "ult"
        and condition.inputs[1].kind == "I"
        and condition.inputs[1].type.constant is not None
    )


def _key_of(test: Node) -> Node:
    key: Node = test.inputs[1].inputs[0]
    return key


def _next_test(side: Proj) -> If | None:
    """Of the same key, with nothing before it, and nothing pinned there."""
    test, following = side.inputs[0], next(iter(side.uses))
    if len(side.uses) > 1 or type(following) is not If or not all(map(_tests_a_key, (test, following))):
        return None
    is_decided = side.is_taken and test.inputs[1].relation == "eq"
    return following if _key_of(following) is _key_of(test) and not is_decided else None


def _is_root(test: If) -> bool:
    above = test.inputs[0]
    return (
        _tests_a_key(test)
        and any(map(_next_test, test.sides()))
        and not (type(above) is Proj and _next_test(above))
    )


def _ways_from(test: If, low: int, high: int, probability: float) -> list[_Way]:
    relation, bound = test.inputs[1].relation, test.inputs[1].inputs[1].type.constant
    otherwise, taken = sorted(test.sides(), key=lambda side: side.is_taken)
    least, most, rest = (bound, bound, low) if relation == "eq" else (low, bound - 1, bound)
    return [
        _Way(taken, max(low, least), min(high, most), probability * test.probability),
        _Way(otherwise, max(low, rest), high, probability * (1 - test.probability)),
    ]


class _Tree:
    def __init__(self, root: If, low: int, high: int) -> None:
        self.root = root
        self.leaves: list[_Way] = []
        """Where two have a key, the first gets it: `k == c` comes before the range that surrounds `c`."""
        self.expected_tests = 0.0
        tests = [(root, low, high, 1.0)]
        for test, least, most, probability in tests:
            self.expected_tests += probability
            for way in _ways_from(test, least, most, probability):
                if following := _next_test(way.side):
                    tests.append((following, way.low, way.high, way.probability))
                else:
                    self.leaves.append(way)
        # Beyond the last place where a leaf's keys begin or end, all go one way.
        edges = [
            edge
            for way in self.leaves
            for edge in (way.low, way.high + 1)
            if way.low <= way.high and low < edge <= high
        ]
        start, end = min(edges, default=low), max(edges, default=low)
        # A table that reaches an end of the key's range needs no test there.
        start = low if start - low <= _MAX_SPARSENESS else start
        self.keys = range(start, high + 1 if high - end < _MAX_SPARSENESS else end)

    def is_worth_a_table(self) -> bool:
        return self.expected_tests > _MIN_TESTS and 0 < len(self.keys) <= _MAX_SPARSENESS * len(self.leaves)

    def replace(self, graph: IdealGraph) -> None:
        groups: dict[Hashable, list[_Way]] = {}
        for way in self.leaves:
            groups.setdefault(_destination(way.side), []).append(way)
        number_of = {way.side: number for number, ways in enumerate(groups.values()) for way in ways}
        first, last = self.keys[0], self.keys[-1]
        cases = {
            key: number_of[way.side]
            for way in reversed(self.leaves)
            for key in range(max(way.low, first - 1), min(way.high, last + 1) + 1)
        }
        control, table = self.root.inputs[0], [cases[key] for key in self.keys]
        graph.position = self.root.position
        jump = Jump(control, _key_of(self.root), first, table, cases.get(first - 1), cases.get(last + 1))
        graph.insert(jump)
        for number, ways in enumerate(groups.values()):
            case = Case(jump, number, sum(way.probability for way in ways))
            graph.replace(ways[0].side, graph.insert(case))
        graph.set_input(self.root, 0, graph.insert(Unreachable()))
        graph.may_hold_garbage = True


def _destination(side: Proj) -> Hashable:
    """Sides that bring the same values to the same merge need only one case."""
    merge = next(iter(side.uses))
    if len(side.uses) > 1 or type(merge) is not Region:
        return side
    edge = merge.inputs.index(side)
    return merge, *(phi.inputs[edge + 1] for phi in merge.phis())

"""A folded or rewritten expression keeps Java's value, and that value is within its type."""

import operator
import random

import pytest

from lab.compiler.ir import choices, integers
from lab.compiler.ir.bits import RotateLeft, RotateRight
from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.types import ANY, BITS, IntType
from lab.compiler.ir.values import Constant, Parameter
from lab.compiler.model.numerics import quotient, remainder

EDGES = [
    0,
    1,
    -1,
    2,
    3,
    7,
    10,
    31,
    32,
    33,
    63,
    64,
    255,
    641,
    -8,
    2**31 - 1,
    -(2**31),
    2**32,
    2**63 - 1,
    -(2**63),
]
OPERATIONS = {
    integers.Add: lambda a, b, bits: a + b,
    integers.Sub: lambda a, b, bits: a - b,
    integers.Mul: lambda a, b, bits: a * b,
    integers.And: lambda a, b, bits: a & b,
    integers.Or: lambda a, b, bits: a | b,
    integers.Xor: lambda a, b, bits: a ^ b,
    integers.LShift: lambda a, b, bits: a << b % bits,
    integers.RShift: lambda a, b, bits: a >> b % bits,
    integers.URShift: lambda a, b, bits: a % 2**bits >> b % bits,
    integers.Div: lambda a, b, bits: quotient(a, b),
    integers.Mod: lambda a, b, bits: remainder(a, b),
    choices.Min: lambda a, b, bits: min(a, b),
    choices.Max: lambda a, b, bits: max(a, b),
    RotateLeft: lambda a, b, bits: a << b % bits | a % 2**bits >> -b % bits,
    RotateRight: lambda a, b, bits: a << -b % bits | a % 2**bits >> b % bits,
}
RELATIONS = {"eq": operator.eq, "lt": operator.lt, "ult": lambda a, b: a % 2**64 < b % 2**64}


def wrap(kind, value):
    half = 1 << BITS[kind] - 1
    return (value + half) % (2 * half) - half


def evaluate(node, values):
    if node not in values:
        operands = [evaluate(source, values) for source in node.inputs if source]
        if type(node) is Constant:
            values[node] = node.type.constant
        elif type(node) is Compare:
            values[node] = RELATIONS[node.relation](*operands)
        elif type(node) in OPERATIONS:
            values[node] = wrap(node.kind, OPERATIONS[type(node)](*operands, BITS[node.kind]))
        else:
            values[node] = wrap(node.kind, *operands)
        assert node.type.low <= values[node] <= node.type.high, node
    return values[node]


@pytest.mark.parametrize("kind", "IJ")
def test_random_expressions(kind):
    for seed in range(600):
        chance, graph, values = random.Random(seed), IdealGraph(10_000), {}

        def number(kind, chance=chance):
            return wrap(kind, chance.choice(EDGES) + chance.choice([0, 0, 0, -1, 1, chance.getrandbits(64)]))

        terms = []
        for index in range(3):
            low, value, high = sorted(number(kind) for _ in range(3))
            terms.append(
                graph.insert(Parameter(graph.start, index, IntType(kind, low, high) if index else ANY[kind]))
            )
            values[terms[-1]] = value
        for _ in range(12):
            operation, left = chance.choice(list(OPERATIONS)), chance.choice(terms[-4:])
            right_kind = "I" if issubclass(operation, integers.Shift) else kind
            right = chance.choice([term for term in terms if term.kind == right_kind] or [None])
            if right is None or chance.random() < 0.6:
                right = graph.constant(right_kind, number(right_kind))
            a, b = evaluate(left, values), evaluate(right, values)
            is_division = issubclass(operation, integers.Division)
            if b or not is_division:
                terms.append(graph.add(operation(*[None] * is_division, left, right)))
                assert evaluate(terms[-1], values) == wrap(kind, OPERATIONS[operation](a, b, BITS[kind])), (
                    seed
                )
            for relation, holds in RELATIONS.items() if right_kind == kind else ():
                assert evaluate(graph.add(Compare(relation, left, right)), values) == holds(a, b), seed

import random
from fractions import Fraction

import pytest

from lab.analysis import flow
from lab.analysis.flow import solve


def in_fractions(blocks, edges):
    """Gauss-Jordan elimination of (I - Pᵀ) x = e₀."""
    rows = [[Fraction(i == j) for j in range(blocks)] + [Fraction(i == 0)] for i in range(blocks)]
    for source, target, probability in edges:
        rows[target][source] -= probability
    for i, pivot in enumerate(rows):
        pivot[:] = [value / pivot[i] for value in pivot]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[i] * other for value, other in zip(row, pivot, strict=True)]
    return [float(row[-1]) for row in rows]


@pytest.mark.parametrize("seed", range(60))
def test_random_graphs_agree_with_exact_fractions(seed):
    chance = random.Random(seed)
    blocks = chance.randint(2, 14)
    edges = []
    for block in range(blocks - 1):
        anywhere = Fraction(chance.choice([0, 1, 1000, 5000, 9999]), 10000)
        edges += [
            (block, chance.randrange(blocks), anywhere),
            (block, chance.randrange(block + 1, blocks), 1 - anywhere),
        ]
    found = solve(blocks, [(source, target, float(p)) for source, target, p in edges])
    assert found == pytest.approx(in_fractions(blocks, edges), rel=1e-12, abs=0)


def nest(depth, again, leave):
    """Heads are 1 to `depth`, and their tails follow, innermost first."""
    edges = [(block, block + 1, 1.0) for block in range(depth + 1)]
    for level in range(depth):
        tail = depth + 1 + level
        edges += [(tail, depth - level, again), (tail, tail + 1, leave)]
    return 2 * depth + 2, edges


def test_deep_hot_loops_lose_no_digits():
    assert solve(*nest(6, 0.9999, 0.0001))[:7] == pytest.approx([1e4**level for level in range(7)], rel=1e-13)


def test_the_work_is_linear_even_with_a_handler_that_every_block_throws_to(monkeypatch):
    steps = []
    push = flow.heapq.heappush
    monkeypatch.setattr(flow.heapq, "heappush", lambda *arguments: steps.append(push(*arguments)))
    blocks = 5000
    edges = [(blocks - 1, 1, 0.5)]
    for block in range(blocks - 2):
        edges += [(block, block + 1, 0.89), (block, max(block - 3, 0), 0.1), (block, blocks - 1, 0.01)]
    solve(blocks, edges)
    assert len(steps) < 10 * blocks


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(0, 1, 1.0), (1, 0, 0.9), (1, 1, 0.1)], "no exit"),
        ([(0, 2, 1.0)], "no edge"),
        ([(0, -1, 1.0)], "no edge"),
        ([(0, 1, float("nan"))], "no edge"),
        ([(0, 1, 0.7), (0, 1, 0.7)], "add up to 1.4"),
    ],
)
def test_a_graph_without_a_solution_is_refused(edges, message):
    with pytest.raises(ValueError, match=message):
        solve(2, edges)

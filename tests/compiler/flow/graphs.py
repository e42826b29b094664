"""Seeded random graphs, and their frequencies in exact fractions."""

import random
from fractions import Fraction

SPLITS = [Fraction(text) for text in ("0", "0.0001", "0.02", "0.3", "0.5", "0.9", "0.9999", "1")]


def random_graph(seed):
    """Edges in fractions: a chain with nested back edges, jumps to anywhere, and few ways out."""
    rng = random.Random(seed)
    count = rng.randint(1, 24)
    wildness = rng.choice([0, 0.1, 0.5])
    graph = []
    for block in range(count):
        targets = [block + 1] if block + 1 < count else []
        if rng.random() < 0.4:
            targets.append(rng.randint(0, block))
        while rng.random() < wildness:
            targets.append(rng.randrange(count))
        rng.shuffle(targets)
        rest = 1 - rng.choice(SPLITS) if rng.random() < 0.05 else Fraction(1)
        outgoing = []
        for target in targets[:-1]:
            outgoing.append((target, share := rest * rng.choice(SPLITS)))
            rest -= share
        graph.append(outgoing + [(target, rest) for target in targets[-1:]])
    return graph


def floats(graph):
    return [[(target, float(share)) for target, share in outgoing] for outgoing in graph]


def reachable(successors, start, without=()):
    seen = [] if start in without else [start]
    for block in seen:
        seen.extend({target for target in successors[block] if target not in seen and target not in without})
    return set(seen)


def taken(graph):
    return [[target for target, share in outgoing if share] for outgoing in graph]


def closed_cycles(graph):
    """The strongly connected sets of blocks that flow never leaves."""
    reach = [frozenset(reachable(taken(graph), block)) for block in range(len(graph))]
    return {
        blocks
        for blocks in reach
        if all(reach[block] == blocks and sum(share for _, share in graph[block]) == 1 for block in blocks)
    }


def exact_frequencies(graph):
    """Gauss-Jordan elimination of f = entry + f P."""
    live = sorted(reachable(taken(graph), 0))
    rows = {row: {column: Fraction(row == column) for column in live} for row in live}
    for block in live:
        rows[block]["entry"] = Fraction(block == 0)
        for target, share in graph[block]:
            if share:
                rows[target][block] -= share
    for pivot in live:
        for block in live:
            if block != pivot and (factor := rows[block][pivot] / rows[pivot][pivot]):
                rows[block] = {key: value - factor * rows[pivot][key] for key, value in rows[block].items()}
    return [rows[block]["entry"] / rows[block][block] if block in rows else 0 for block in range(len(graph))]

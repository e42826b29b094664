"""The exact block frequencies of a control-flow graph.

A block's frequency is what enters from outside plus the sum, over its incoming edges, of probability times
the source's frequency. Blocks are eliminated one by one, as in Grassmann, Taksar and Heyman's method: the
chance of leaving a block is the sum of its other edges and never `1 - self_loop`, so nothing cancels, however
deep the loops. Taking the block with the fewest pairs of neighbours first keeps the work about linear.
"""

import heapq
from collections.abc import Iterable
from math import fsum

Edge = tuple[int, int, float]

_EXIT = -1
_ROUNDING = 1e-15  # What 0.9 and 0.1 leave over as floats is not a way out of the method.
_SURPLUS = 1e-6


def solve(blocks: int, edges: Iterable[Edge]) -> list[float]:
    """Frequencies for one entry into block 0. Raises ValueError for a graph that has none."""
    successors = _reachable_part(blocks, edges)
    predecessors: dict[int, dict[int, None]] = {block: {} for block in (*successors, _EXIT)}
    for block, targets in successors.items():
        for target in targets:
            predecessors[target][block] = None

    def cost(block: int) -> int:
        return len(predecessors[block]) * len(successors[block])

    entering = dict.fromkeys(predecessors, 0.0) | {0: 1.0}
    eliminated = []
    queue = sorted((cost(block), block) for block in successors)
    while queue:
        known_cost, block = heapq.heappop(queue)
        if block not in successors or known_cost != cost(block):
            continue
        targets = successors.pop(block)
        leaving = fsum(targets.values())
        if leaving == 0:
            raise ValueError(f"the cycle through block {block} has no exit")
        incoming = {source: successors[source].pop(block) for source in predecessors.pop(block)}
        for target, probability in targets.items():
            share = probability / leaving
            entering[target] += entering[block] * share
            del predecessors[target][block]
            for source, before in incoming.items():
                if source != target:
                    successors[source][target] = successors[source].get(target, 0.0) + before * share
                    predecessors[target][source] = None
        eliminated.append((block, incoming, leaving))
        for neighbour in (*incoming, *targets):
            if neighbour != _EXIT:
                heapq.heappush(queue, (cost(neighbour), neighbour))

    frequencies = [0.0] * blocks
    for block, incoming, leaving in reversed(eliminated):
        arriving = (frequencies[source] * probability for source, probability in incoming.items())
        frequencies[block] = fsum((entering[block], *arriving)) / leaving
    return frequencies


def _reachable_part(blocks: int, edges: Iterable[Edge]) -> dict[int, dict[int, float]]:
    """Each reachable block's targets, with parallel edges merged, an edge to _EXIT, and no self-loop."""
    if blocks < 1:
        raise ValueError("the graph has no block")
    outgoing: list[list[tuple[int, float]]] = [[] for _ in range(blocks)]
    for source, target, probability in edges:
        if not (0 <= source < blocks and 0 <= target < blocks and probability >= 0):
            raise ValueError(f"[{source}, {target}, {probability}] is no edge of a graph of {blocks} blocks")
        outgoing[source].append((target, probability))

    successors: dict[int, dict[int, float]] = {}
    pending = [0]
    while pending:
        block = pending.pop()
        if block in successors:
            continue
        rest = fsum((1.0, *(-probability for _, probability in outgoing[block])))
        if rest < -_SURPLUS:
            raise ValueError(f"the edges of block {block} add up to {1 - rest}")
        targets = successors[block] = {_EXIT: rest} if rest > _ROUNDING else {}
        for target, probability in outgoing[block]:
            if probability > 0 and target != block:
                targets[target] = targets.get(target, 0.0) + probability
                pending.append(target)
    return successors

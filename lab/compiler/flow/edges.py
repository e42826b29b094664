"""Edges with probabilities, and the flow that leaves the method."""

from math import fsum

from lab.compiler.flow.order import depth_first, positions, predecessors

Edges = list[list[tuple[int, float]]]
"""For each block, its targets and their probabilities. What is missing from 1 leaves the method."""

ARTIFICIAL_EXIT = 1e-6

# As floats, 0.3 and 0.7 fall 6e-17 short of 1. Taken for an exit, that would give an endless loop
# 1e16 trips, and would drain a hot nest.
_ROUNDING = 1e-15


def leaving(outgoing: list[tuple[int, float]]) -> float:
    """The probability that a block with these edges leaves the method."""
    rest = fsum([1.0, *[-probability for _, probability in outgoing]])
    return rest if rest > _ROUNDING else 0.0


def targets_of(edges: Edges) -> list[list[int]]:
    return [[target for target, _ in outgoing] for outgoing in edges]


def with_exits(edges: Edges) -> Edges:
    """Let every cycle that flow cannot leave lose `ARTIFICIAL_EXIT` at its first block.

    The argument is not changed, and is itself the result when no cycle needs an exit.
    """
    count = len(edges)
    if all(target > block for block, outgoing in enumerate(edges) for target, _ in outgoing):
        return edges
    taken = [[target for target, probability in outgoing if probability > 0] for outgoing in edges]
    sources = predecessors(taken)
    can_leave: set[int] = set()
    _add_reachable(can_leave, sources, [block for block in range(count) if leaving(edges[block])])
    if len(can_leave) == count:
        return edges

    result = edges.copy()
    number = positions(depth_first(targets_of(edges), range(count)).preorder, count)
    # As in Kosaraju's algorithm, this order meets a closed cycle before any block that leads to it.
    for block in reversed(depth_first(sources, range(count)).postorder):
        if block not in can_leave:
            first = min(_add_reachable(set(), taken, [block]), key=number.__getitem__)
            result[first] = [(target, share * (1 - ARTIFICIAL_EXIT)) for target, share in edges[first]]
            _add_reachable(can_leave, sources, [block])
    return result


def _add_reachable(seen: set[int], neighbours: list[list[int]], starts: list[int]) -> list[int]:
    """Add to `seen` all that `starts` lead to, and return what was added."""
    added = starts.copy()
    seen.update(starts)
    for block in added:
        for neighbour in neighbours[block]:
            if neighbour not in seen:
                seen.add(neighbour)
                added.append(neighbour)
    return added

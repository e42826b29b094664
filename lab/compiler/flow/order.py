"""Depth-first orders of a graph."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Successors = Sequence[Sequence[int]]


class Walk(NamedTuple):
    """A depth-first search. `parent` is -1 for a root and for a block that was not reached."""

    preorder: list[int]
    postorder: list[int]
    parent: list[int]


def depth_first(successors: Successors, roots: Iterable[int] = (0,)) -> Walk:
    """Search from each root in turn, visiting successors in the given order."""
    preorder: list[int] = []
    postorder: list[int] = []
    parent = [-1] * len(successors)
    seen = [False] * len(successors)
    for root in roots:
        if seen[root]:
            continue
        seen[root] = True
        preorder.append(root)
        stack = [(root, iter(successors[root]))]
        while stack:
            block, targets = stack[-1]
            for target in targets:
                if not seen[target]:
                    seen[target] = True
                    parent[target] = block
                    preorder.append(target)
                    stack.append((target, iter(successors[target])))
                    break
            else:
                postorder.append(block)
                stack.pop()
    return Walk(preorder, postorder, parent)


def predecessors(successors: Successors) -> list[list[int]]:
    """For each block, the source of every edge into it, in increasing order."""
    sources: list[list[int]] = [[] for _ in successors]
    for block, targets in enumerate(successors):
        for target in targets:
            sources[target].append(block)
    return sources


def positions(order: Sequence[int], count: int) -> list[int]:
    """For each of `count` blocks, its index in `order`, or -1."""
    position = [-1] * count
    for index, block in enumerate(order):
        position[block] = index
    return position

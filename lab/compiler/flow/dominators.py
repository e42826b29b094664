"""The dominator tree, from Lengauer and Tarjan's semidominators, by Georgiadis's semi-NCA."""

from lab.compiler.flow.order import Successors, depth_first, positions, predecessors


class Dominators:
    """Who dominates whom. A block dominates itself; an unreachable one is related to no other."""

    __slots__ = ("_end", "_start", "depth", "parent")

    def __init__(self, successors: Successors) -> None:
        count = len(successors)
        preorder, _, search_parent = depth_first(successors)
        self.parent = parent = _immediate_dominators(successors, preorder, search_parent)
        self.depth = depth = [0] * count

        size = [1] * count
        for block in preorder[:0:-1]:
            size[parent[block]] += size[block]

        # Number the tree so that a block's subtree is the range from its start to its end.
        self._start = start = list(range(count, 2 * count))
        self._end = end = list(range(count + 1, 2 * count + 1))
        start[0], end[0] = 0, 1
        for block in preorder[1:]:
            above = parent[block]
            depth[block] = depth[above] + 1
            start[block] = end[above]
            end[block] = start[block] + 1
            end[above] += size[block]

    def dominates(self, a: int, b: int) -> bool:
        """Whether every path from the entry to `b` goes through `a`."""
        return self._start[a] <= self._start[b] < self._end[a]

    def common(self, a: int, b: int) -> int:
        """The deepest block that dominates both, or -1 if there is none."""
        if self.depth[a] > self.depth[b]:
            a, b = b, a
        while a >= 0 and not self._start[a] <= self._start[b] < self._end[a]:
            a = self.parent[a]
        return a


def _immediate_dominators(successors: Successors, preorder: list[int], search_parent: list[int]) -> list[int]:
    count = len(successors)
    sources = predecessors(successors)
    number = positions(preorder, count)
    semi = number.copy()  # The preorder number of each block's semidominator.
    ancestor = [-1] * count
    least = number.copy()

    def least_above(block: int) -> int:
        """The least semidominator on the linked path that ends at `block`."""
        path = []
        top = block
        while ancestor[ancestor[top]] >= 0:
            path.append(top)
            top = ancestor[top]
        for below in reversed(path):
            least[below] = min(least[below], least[ancestor[below]])
            ancestor[below] = ancestor[ancestor[below]]
        return least[block]

    for block in preorder[:0:-1]:
        for source in sources[block]:
            candidate = number[source] if ancestor[source] < 0 else least_above(source)
            if 0 <= candidate < semi[block]:
                semi[block] = candidate
        least[block], ancestor[block] = semi[block], search_parent[block]

    dominator = search_parent.copy()
    for block in preorder[1:]:
        while number[dominator[block]] > semi[block]:
            dominator[block] = dominator[dominator[block]]
    return dominator

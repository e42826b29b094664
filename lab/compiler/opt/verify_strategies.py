"""`VerifyStrategy`: which nodes have their edges checked after a step of IGVN."""

from collections import deque
from collections.abc import Iterable, Iterator

from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node

WINDOW = 30
DEPTH = 4
MANY_USES = 64


class Walk:
    def __init__(self, graph: IdealGraph) -> None:
        self.graph = graph

    def after(self, node: Node) -> Iterable[Node] | None:
        """The nodes to check now that `node` was transformed, or None."""
        raise NotImplementedError

    def uses_to_check(self, node: Node) -> dict[Node, int]:
        """Of a node that `after` gave. All of its inputs are checked."""
        return node.uses


class Incremental(Walk):
    """Only the nodes whose edges changed since the last step.

    A popular constant changes at most steps, so walking all its uses each time would be quadratic. An edge
    that was made is checked from its user, which leaves only those that were cut to check from the constant.
    """

    def after(self, node: Node) -> Iterable[Node] | None:
        if not self.graph.touched:
            return None
        touched, cuts = self.graph.take_changes()
        self._cut_off: dict[Node, list[Node]] = {}
        for user, source in cuts:
            if len(source.uses) > MANY_USES:
                self._cut_off.setdefault(source, []).append(user)
        return touched

    def uses_to_check(self, node: Node) -> dict[Node, int]:
        uses = node.uses
        if len(uses) <= MANY_USES:
            return uses
        return {user: uses[user] for user in self._cut_off.get(node, ()) if user in uses}


class Windowed(Walk):
    """C2's way: a periodic full pass, and the surroundings of the nodes transformed last."""

    def __init__(self, graph: IdealGraph) -> None:
        super().__init__(graph)
        self.recent: deque[Node] = deque(maxlen=WINDOW)
        self.steps = 0

    def after(self, node: Node) -> Iterable[Node]:
        self.recent.append(node)
        self.steps += 1
        size = len(self.graph.nodes)
        period = 1 if size < 1000 else 10 if size < 10_000 else 100
        return self.nodes(is_full_pass=self.steps % period == 0)

    def nodes(self, is_full_pass: bool) -> Iterator[Node]:
        raise NotImplementedError

    def near(self, starts: Iterable[Node]) -> Iterator[Node]:
        """Breadth first along inputs, each node once."""
        level = seen = {node: None for node in starts if node in self.graph.nodes}
        for _ in range(DEPTH):
            yield from level
            level = {s: None for node in level for s in node.inputs if s is not None and s not in seen}
            seen = seen | level


class Naive(Windowed):
    """Each recent node has a walk of its own, even after a full pass."""

    def nodes(self, is_full_pass: bool) -> Iterator[Node]:
        if is_full_pass:
            yield from self.graph.nodes
        for node in self.recent:
            yield from self.near([node])


class Memo(Windowed):
    """A node remembers how deep it was walked in this step, and is walked again only to go deeper."""

    def nodes(self, is_full_pass: bool) -> Iterator[Node]:
        walked = dict.fromkeys(self.graph.nodes, DEPTH) if is_full_pass else {}
        yield from walked
        pending = [(node, DEPTH) for node in self.recent if node in self.graph.nodes]
        while pending:
            node, depth = pending.pop()
            if walked.get(node, 0) < depth:
                if node not in walked:
                    yield node
                walked[node] = depth
                pending += [
                    (source, depth - 1) for source in dict.fromkeys(node.inputs) if source is not None
                ]


class Worklist(Windowed):
    """The recent nodes share one walk, which a full pass makes needless."""

    def nodes(self, is_full_pass: bool) -> Iterator[Node]:
        yield from self.graph.nodes if is_full_pass else self.near(self.recent)


STRATEGIES: dict[str, type[Walk]] = {
    "naive": Naive,
    "memo": Memo,
    "worklist": Worklist,
    "incremental": Incremental,
}

"""Checks that IGVN keeps the graph consistent, and leaves nothing undone.

`VerifyIterativeGVN`'s digits, from the right:

1. At every step, inputs and uses agree, with multiplicity, and lead only to nodes of the graph.
2. At the end, each stored type equals the recomputed one.
3. At the end, no `ideal` rewrite is left.
4. At the end, no `identity` is left.
"""

from time import process_time

from lab.compiler.flags import Flags
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node
from lab.compiler.opt.verify_strategies import STRATEGIES


class VerificationError(Exception):
    pass


class Verifier:
    def __init__(self, flags: Flags) -> None:
        digits = flags.VerifyIterativeGVN.zfill(4)
        self._identities, self._ideals, self._types, self._edges = (digit == "1" for digit in digits)
        self.is_on = "1" in digits
        self._strategy = STRATEGIES[flags.VerifyStrategy]
        self.phase = ""
        self.checks = 0
        """Visits to a node, whichever digits are checked there."""
        self.seconds = 0.0

    def begin(self, graph: IdealGraph) -> None:
        self._graph = graph
        self._walk = self._strategy(graph)

    def step(self, node: Node) -> None:
        if self._edges and (due := self._walk.after(node)) is not None:
            started = process_time()
            for each in due:
                self.checks += 1
                self._check_edges(each, self._walk.uses_to_check(each))
            self.seconds += process_time() - started

    def finish(self) -> None:
        started, graph = process_time(), self._graph
        for node in list(graph.nodes):
            self.checks += 1
            if self._edges:
                self._check_edges(node, node.uses)
            self._check_settled(node)
        self.seconds += process_time() - started

    def _check_edges(self, node: Node, uses: dict[Node, int]) -> None:
        live, inputs = self._graph.nodes, node.inputs
        for source in inputs:
            if source is not None and (source.uses.get(node) != inputs.count(source) or source not in live):
                raise self._edge_error(node, source)
        for user, count in uses.items():
            if user.inputs.count(node) != count or user not in live:
                raise self._edge_error(user, node)

    def _check_settled(self, node: Node) -> None:
        if self._types and (recomputed := node.value()) != node.type:
            raise self._error(f"{node} has the stale type {node.type}, which should be {recomputed}")
        if self._identities and (same := node.identity()):
            raise self._error(f"{node} has an Identity left: it equals {same}")
        if self._ideals and (better := node.ideal(self._graph)):
            raise self._error(f"{node} has an Ideal rewrite left, to {better}")

    def _edge_error(self, user: Node, source: Node) -> VerificationError:
        if gone := [node for node in (user, source) if node not in self._graph.nodes]:
            return self._error(f"{user} uses {source}, but {gone[0]} is not in the graph")
        edges, recorded = user.inputs.count(source), source.uses.get(user, 0)
        fault = "missing use" if not recorded else "surplus use" if not edges else "wrong multiplicity"
        return self._error(f"{fault}: {user} has {edges} input edges from {source}, which records {recorded}")

    def _error(self, message: str) -> VerificationError:
        return VerificationError(f"in {self.phase}: {message}")

"""The graph owns the edges, and keeps uses, value numbers and the worklist right as they change."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from lab.compiler.errors import Bailout
from lab.compiler.ir.control import Region, Start
from lab.compiler.ir.node import Block, Control, Graph, N, Node, Position
from lab.compiler.ir.types import Type, constant_type
from lab.compiler.ir.values import Constant


class IdealGraph(Graph):
    def __init__(self, node_limit: int) -> None:
        # Dicts serve as ordered sets: the order of a real set of nodes would differ between runs.
        self.nodes: dict[Node, None] = {}
        self.worklist: dict[Node, None] = {}
        """Nodes that may have a better type or a rewrite."""
        self.touched: dict[Node, None] = {}
        """Nodes whose edges changed since `take_changes`."""
        self.cuts: list[tuple[Node, Node]] = []
        """The user and the source of each edge that was removed since then."""
        self.blocks: list[Block] = []
        """Of every `ControlFlow` that was made."""
        self.position: Position | None = None
        self.may_hold_garbage = True
        self._numbered: dict[object, Node] = {}
        self._inserted: defaultdict[type[Node], list[Any]] = defaultdict(list)
        self._node_limit = node_limit
        self._next_id = 0
        self.start = self.insert(Start())

    def insert(self, node: N) -> N:
        if len(self.nodes) >= self._node_limit:
            raise Bailout(f"more than {self._node_limit} nodes (MaxNodeLimit)")
        node.id = self._next_id
        self._next_id += 1
        node.position = self.position
        self.nodes[node] = self.worklist[node] = self.touched[node] = None
        self._inserted[type(node)].append(node)
        for source in node.inputs:
            if source is not None:
                uses = source.uses
                uses[node] = uses.get(node, 0) + 1
        return node

    def all(self, *classes: type[N]) -> list[N]:
        """The nodes of exactly these classes, oldest first within each."""
        return [node for each in classes for node in self._inserted.get(each, ()) if node in self.nodes]

    def add(self, node: Node) -> Node:
        node.type = node.value()
        better = self.simplify(node)
        return self.insert(node) if better is None else better

    def constant(self, kind: str, value: float) -> Node:
        return self.constant_of(constant_type(kind, value))

    def constant_of(self, singleton: Type) -> Node:
        return self._numbered.get((Constant, singleton.kind, singleton)) or self.add(Constant(singleton))

    def simplify(self, node: Node) -> Node | None:
        """A node to use instead of this one, whose type is up to date. If there is none, number it."""
        known = node.type
        if known is not None and type(node) is not Constant and known.constant is not None:
            return self.constant_of(known)
        better = node.identity() or node.ideal(self)
        if better is None and node.is_numbered and node.key is None:
            key = (type(node), node.kind, node.attributes(), *node.inputs)
            better = self._numbered.get(key)
            if better is None:
                node.key = key
                self._numbered[key] = node
        return better

    def set_input(self, node: Node, index: int, source: Node | None) -> None:
        self._unlink(node, node.inputs[index])
        node.inputs[index] = source
        self._link(node, source)

    def append_input(self, node: Node, source: Node | None) -> None:
        node.inputs.append(source)
        self._link(node, source)

    def keep_inputs(self, node: Node, kept: list[int]) -> None:
        """Remove the inputs whose indices are not listed."""
        sources = [node.inputs[index] for index in kept]
        while node.inputs:
            self._unlink(node, node.inputs.pop())
        for source in sources:
            self.append_input(node, source)

    def replace(self, old: Node, new: Node) -> None:
        for user in list(old.uses):
            for index, source in enumerate(user.inputs):
                if source is old:
                    self.set_input(user, index, new)
        self.remove(old)

    def bypass(self, node: Control) -> None:
        self.replace(node, node.inputs[0])

    def remove(self, node: Node) -> None:
        self._forget_number(node)
        for source in node.inputs:
            self._unlink(node, source)
        node.inputs = []
        del self.nodes[node]
        self.worklist.pop(node, None)
        self.touched.pop(node, None)

    def sweep(self) -> None:
        """Remove unreachable control, and every value that no reachable control needs.

        Dead code goes in one step, so no rewrite ever sees a loop that has lost its entry.
        """
        reached: list[Node] = [self.start]
        live: set[Node] = {self.start}
        for node in reached:
            for use in node.uses:
                if use.is_control and use not in live:
                    live.add(use)
                    reached.append(use)
        for region in self.all(Region):
            if region in live and not live.issuperset(region.inputs):
                kept = [index for index, source in enumerate(region.inputs) if source in live]
                for phi in region.phis():
                    self.keep_inputs(phi, [0, *(index + 1 for index in kept)])
                self.keep_inputs(region, kept)
        for node in reached:
            for source in node.inputs:
                if source not in live and source is not None:
                    live.add(source)
                    reached.append(source)
        if len(live) < len(self.nodes):
            for node in [node for node in self.nodes if node not in live]:
                self.remove(node)
        self.may_hold_garbage = False

    def remove_unused(self) -> None:
        """A `sweep` for when no control was cut off. Without a loop, what nothing needs has no use."""
        if any(region.is_loop for region in self.all(Region)):
            self.sweep()
            return
        pending = list(self.worklist)
        for node in pending:
            if not (node.uses or node.is_control) and node in self.nodes:
                pending += filter(None, node.inputs)
                self.remove(node)

    def dismantle(self, others: Iterable[Node]) -> None:
        """Cut every cycle, in `others` too. Finding them would cost Python a third of the compile time."""
        for node in chain(self.nodes, others):
            node.uses.clear()
            if node.may_close_cycle:
                node.inputs, node.key = [], None
        for block in self.blocks:
            block.nodes, block.predecessors, block.successors = [], [], []
        vars(self).clear()

    def take_changes(self) -> tuple[dict[Node, None], list[tuple[Node, Node]]]:
        """Hand over `touched` and `cuts`, and start them afresh."""
        changes = self.touched, self.cuts
        self.touched, self.cuts = {}, []
        return changes

    def _link(self, user: Node, source: Node | None) -> None:
        if source is not None:
            source.uses[user] = source.uses.get(user, 0) + 1
            self.touched[source] = None
        self._forget_number(user)
        self.touched[user] = self.worklist[user] = None
        for use in user.uses:
            self.worklist[use] = None

    def _unlink(self, user: Node, source: Node | None) -> None:
        if source not in self.nodes:
            return
        if source.uses[user] > 1:
            source.uses[user] -= 1
        else:
            del source.uses[user]
        self.touched[source] = None
        self.cuts.append((user, source))
        if not source.uses or isinstance(source, Region):
            self.worklist[source] = None

    def _forget_number(self, node: Node) -> None:
        if node.key is not None:
            del self._numbered[node.key]
            node.key = None

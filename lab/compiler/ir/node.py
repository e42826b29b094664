"""What all nodes have in common, and what they see of the graph and the block that hold them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import Flag
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from lab.compiler.classfile.structures import Method
from lab.compiler.ir.types import ANY

SUFFIX = {"I": "I", "J": "L", "F": "F", "D": "D", "A": "P", "V": ""}
"""How a kind is spelled in a node's name, as in C2: AddI, ConL, LoadP."""


class Position(NamedTuple):
    """A bytecode, and the calls through which it was inlined."""

    method: Method
    bci: int
    caller: Position | None

    def chain(self) -> Iterator[Position]:
        """The innermost first."""
        position: Position | None = self
        while position:
            yield position
            position = position.caller


class Node:
    """Only the graph changes `inputs` and `uses`."""

    is_control: ClassVar[bool] = False
    is_pinned: ClassVar[bool] = False
    """Whether input 0 is a control node above which this floating node may not move."""
    is_numbered: ClassVar[bool] = True
    """Whether two such nodes with equal inputs and `attributes` are one value."""
    may_close_cycle: ClassVar[bool] = False
    is_inert: ClassVar[bool] = False
    """Whether IGVN can do nothing to it, since it has no rewrite and no number."""

    id = -1
    key: Hashable = None
    position: Position | None = None
    barrier: Flag | None = None
    """The collector's bits, on a node that reads or writes a reference."""

    def __init__(self, kind: str, *inputs: Node | None) -> None:
        self.kind = kind
        # An input may be None, and most are known to be of one class: `Any` spares a cast at each use.
        self.inputs: list[Any] = list(inputs)
        self.uses: dict[Node, int] = {}
        """Each user, and how many of its inputs are this node."""
        self.type: Any = ANY.get(kind)

    def __init_subclass__(cls) -> None:
        rewrites = cls.value, cls.identity, cls.ideal
        cls.is_inert = not cls.is_numbered and rewrites == (Node.value, Node.identity, Node.ideal)

    @property
    def name(self) -> str:
        return type(self).__name__

    def attributes(self) -> Hashable:
        return None

    def details(self) -> str:
        """What a dump shows between the edges and the type."""
        return ""

    def value(self) -> Any:
        """The type, from the types of the inputs."""
        return self.type

    def identity(self) -> Node | None:
        """An existing node that this one equals."""
        return None

    def ideal(self, graph: Graph) -> Node | None:
        """A better node, made with `graph.add`. A control node edits the graph instead, and returns itself.

        A rewrite may look at the inputs of its inputs, but not at their types and no further: only that much
        brings the node back to the worklist.
        """
        return None

    def __repr__(self) -> str:
        return f"{self.id} {self.name}"


N = TypeVar("N", bound=Node)


class Graph(Protocol):
    """All that a rewrite may do. `IdealGraph` does it, and has to know some kinds of node for that."""

    position: Position | None
    """Given to each new node."""
    may_hold_garbage: bool
    """Set this after cutting control off, so that the graph is swept."""

    def insert(self, node: N) -> N:
        """Add a node as it is."""

    def add(self, node: Node) -> Node:
        """Add a floating node, or return a simpler or an existing one that equals it."""

    def constant(self, kind: str, value: float) -> Node:
        """The one node for this number."""

    def set_input(self, node: Node, index: int, source: Node | None) -> None:
        """Change one edge."""

    def replace(self, old: Node, new: Node) -> None:
        """Move every use of `old` to `new`, and remove `old`."""

    def bypass(self, node: Control) -> None:
        """Take a node out of the chain of control."""

    def remove(self, node: Node) -> None:
        """Remove a node, and the edges from its inputs."""


class Control(Node):
    """A node on the chain of control. It is never a value: a `Result` stands for what it makes."""

    is_control = True
    is_numbered = False
    ends_block: ClassVar[bool] = False

    block: Block
    order: int
    """The block and the place in it, as of the last `ControlFlow`."""

    def __init__(self, *inputs: Node | None) -> None:
        # Not through `Node.__init__`: most nodes are made here, and Python's calls are slow.
        self.kind, self.inputs, self.uses, self.type = "V", list(inputs), {}, None

    def successors(self) -> list[Control]:
        return [use for use in self.uses if isinstance(use, Control)]


class Block:
    """A branch leads to blocks with one predecessor, so no edge is critical."""

    def __init__(self, head: Control) -> None:
        self.index = -1
        self.nodes = [head]
        self.predecessors: list[Block] = []
        """In the order of a region's inputs."""
        self.successors: list[Block] = []
        """The way not taken comes first."""
        self.edge = 0
        """If it has one successor, its place among that block's predecessors."""
        self.dominator: Block | None = None
        self.depth = 0

    def __repr__(self) -> str:
        return f"B{self.index}"

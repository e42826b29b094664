"""Nodes that shape the control flow."""

from __future__ import annotations

from lab.compiler.ir.conditions import Compare, without_negation
from lab.compiler.ir.node import Control, Graph, Node
from lab.compiler.ir.state import Deoptimizing, FrameState
from lab.compiler.ir.values import Phi


class Start(Control):
    pass


class Unreachable(Control):
    """Holds dead code together until the next sweep."""


class Region(Control):
    """A merge. Every cycle has a region with `is_loop`, which gained inputs after its phis were made."""

    may_close_cycle = True
    stride = 0
    """Of a counted loop."""
    unrolled = 1
    """The trips of the source's loop that each of its own makes."""

    def __init__(self, *predecessors: Control, is_loop: bool = False) -> None:
        super().__init__(*predecessors)
        self.is_loop = is_loop

    @property
    def name(self) -> str:
        return "CountedLoop" if self.stride else "Loop" if self.is_loop else "Region"

    def details(self) -> str:
        return f"stride:{self.stride}" if self.stride else ""

    def phis(self) -> list[Phi]:
        return [use for use in self.uses if type(use) is Phi]

    def empty_diamond(self) -> If | None:
        """The branch whose two sides meet here with nothing on them."""
        if len(self.inputs) != 2 or any(type(side) is not Proj for side in self.inputs):
            return None
        first, second = (side.inputs[0] for side in self.inputs)
        return first if first is second and type(first) is If else None

    def ideal(self, graph: Graph) -> Node | None:
        if len(self.inputs) == 1:
            for phi in self.phis():
                graph.replace(phi, phi.inputs[1])
            graph.bypass(self)
            return self
        if (branch := self.empty_diamond()) and not self.phis():
            branch.always(graph, taken=True)
            return self
        return None


class Proj(Control):
    """One way out of a branch. After a call, the taken way is the exception's."""

    def __init__(self, branch: Control, is_taken: bool) -> None:
        super().__init__(branch)
        self.is_taken = is_taken

    @property
    def name(self) -> str:
        if type(self.inputs[0]) is If:
            return "IfTrue" if self.is_taken else "IfFalse"
        return "CatchException" if self.is_taken else "CatchReturn"


class If(Control):
    ends_block = True

    def __init__(self, control: Control, condition: Node, probability: float) -> None:
        super().__init__(control, condition)
        self.probability = probability
        """That the condition holds."""

    def details(self) -> str:
        return f"P={self.probability:.6g}"

    def sides(self) -> list[Proj]:
        return [use for use in self.uses if type(use) is Proj]

    def truth_value(self, graph: Graph, negated: bool) -> Node:
        condition: Node = self.inputs[1]
        return graph.add(Compare("eq", condition, graph.constant("I", 0))) if negated else condition

    def always(self, graph: Graph, taken: bool) -> None:
        for side in self.sides():
            graph.replace(side, self.inputs[0] if side.is_taken == taken else graph.insert(Unreachable()))
        graph.remove(self)
        graph.may_hold_garbage = True

    def ideal(self, graph: Graph) -> Node | None:
        condition, negated = without_negation(self.inputs[1])
        if condition is not self.inputs[1]:
            graph.set_input(self, 1, condition)
            if negated:
                self.probability = 1 - self.probability
                for side in self.sides():
                    side.is_taken = not side.is_taken
        elif condition.type.constant is not None:
            self.always(graph, bool(condition.type.constant))
        else:
            return None
        return self


class Jump(Control):
    """Goes to the `Case` whose number `table` has for the key, counting from `low`.

    `below` and `above` are the cases for keys outside the table, and None if there is no such key.
    """

    ends_block = True

    def __init__(
        self, control: Control, key: Node, low: int, table: list[int], below: int | None, above: int | None
    ) -> None:
        super().__init__(control, key)
        self.low, self.table, self.below, self.above = low, table, below, above

    def cases(self) -> list[Case]:
        """In the order of its block's successors."""
        return [case for side in self.block.successors if type(case := side.nodes[0]) is Case]

    def details(self) -> str:
        return f"{self.low}..{self.low + len(self.table) - 1}"


class Case(Proj):
    name = "JumpProj"

    def __init__(self, jump: Jump, number: int, probability: float) -> None:
        super().__init__(jump, is_taken=False)
        self.number, self.probability = number, probability

    def details(self) -> str:
        return f"#{self.number} P={self.probability:.6g}"


class Trap(Deoptimizing):
    """Leaves compiled code for the interpreter."""

    ends_block = True


class Guard(Deoptimizing):
    """Goes on if its condition is `expected`, and traps if not. It ends no block, so blocks are few."""

    def __init__(
        self, control: Control, state: FrameState, reason: str, condition: Node, expected: bool
    ) -> None:
        super().__init__(control, state, reason, condition)
        self.expected = expected

    def details(self) -> str:
        return f"{'unless' if self.expected else 'if'} {super().details()}"

    def always(self, graph: Graph, taken: bool) -> None:
        if taken == self.expected:
            graph.bypass(self)
            return
        control, state = self.inputs[:2]
        graph.position = self.position
        graph.insert(Trap(control, state, self.reason, *self.object_states()))
        graph.replace(self, graph.insert(Unreachable()))
        graph.may_hold_garbage = True

    def ideal(self, graph: Graph) -> Node | None:
        condition, negated = without_negation(self.inputs[2])
        if condition is not self.inputs[2]:
            graph.set_input(self, 2, condition)
            self.expected ^= negated
        elif condition.type.constant is not None:
            self.always(graph, bool(condition.type.constant))
        else:
            return None
        return self


class LoopEntry(Deoptimizing):
    """Keeps the frames as they are before a loop, for the predicates that the loop passes put there."""

    name = "ParsePredicate"
    REASONS = ("predicate", "range_predicate", "loop_limit_check")

    def __init__(self, control: Control, state: FrameState, open_reasons: list[str]) -> None:
        super().__init__(control, state, "")
        self.open_reasons = open_reasons
        """Those for which this loop has never trapped."""

    def details(self) -> str:
        return " ".join(self.open_reasons)


class Return(Control):
    """Inputs: control, and the result if there is one."""

    ends_block = True


class Throw(Control):
    """Hands an exception to the caller."""

    name = "Rethrow"
    ends_block = True


class Halt(Control):
    """Follows a call that cannot return."""

    ends_block = True

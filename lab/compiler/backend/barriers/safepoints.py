"""Where no collection can have begun since an earlier node ran."""

from collections.abc import Iterable, Sequence

from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.node import Node


class SinceSafepoint:
    """Which `sources` have run since the last safepoint on every path to a node, back edges included.

    `code` is each block's nodes, in order. A source that is a safepoint counts as running after it.
    """

    def __init__(
        self,
        flow: ControlFlow,
        code: Sequence[Sequence[Node]],
        sources: Iterable[Node],
        safepoints: tuple[type[Node], ...],
    ) -> None:
        self._bits = {source: 1 << number for number, source in enumerate(dict.fromkeys(sources))}
        self._before: dict[Node, int] = {}
        at_end = [-1] * len(code)
        changed = True
        while changed:
            changed = False
            for block in flow.blocks:
                ran = -1 if block.predecessors else 0
                for predecessor in block.predecessors:
                    ran &= at_end[predecessor.index]
                for node in code[block.index]:
                    self._before[node] = ran
                    ran = (0 if isinstance(node, safepoints) else ran) | self._bits.get(node, 0)
                changed |= ran != at_end[block.index]
                at_end[block.index] = ran

    def has_run(self, source: Node, before: Node) -> bool:
        return bool(self._before[before] & self._bits.get(source, 0))

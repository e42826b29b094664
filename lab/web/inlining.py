"""The inlining trees of both sides as one, so that a decision stands beside the other side's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lab.subjects.protocol.messages import Call

# From the root: each call's bytecode, its callee, and how often the parser had met that pair before.
_Path = tuple[tuple[int, str, int], ...]


class Row(NamedTuple):
    call: Call
    sides: list[Call | None]  # None where a side never came to this call.

    @property
    def differs(self) -> bool:
        return len({side and (side.inlined, side.reason) for side in self.sides}) > 1


@dataclass(frozen=True)
class Tree:
    labels: list[str]
    rows: list[Row]

    @classmethod
    def of(cls, sides: Mapping[str, Sequence[Call]]) -> "Tree":
        trees = [dict(_paths(calls)) for calls in sides.values()]
        every = {path: call for tree in trees for path, call in tree.items()}
        return cls([*sides], [Row(every[path], [tree.get(path) for tree in trees]) for path in sorted(every)])

    @property
    def differences(self) -> int:
        return sum(row.differs for row in self.rows)


def _paths(calls: Sequence[Call]) -> Iterator[tuple[_Path, Call]]:
    path: _Path = ()
    met = Counter[object]()
    for call in calls:
        caller = path[: call.depth]
        met[caller, call.bci, call.method] += 1
        path = (*caller, (call.bci, call.method, met[caller, call.bci, call.method]))
        yield path, call

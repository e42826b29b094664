"""Two compilations of one case, side by side: their disassembly, and where their IR first differs.

Addresses and node numbers shift after any change, so neither counts as a difference.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

CONTEXT = 4

# Matching is quadratic in repeated lines, so a longer listing is anchored on its rare ones.
_LONG = 2000
# Between two anchors, up to this many lines are matched again, the common ones too.
_GAP = 500
_NODE = re.compile(r"\s*(\d+) +(\S+) +===([\d_ ]*)\[\[[\d ]*\]\](.*)")
_INSTRUCTION = re.compile(r"([0-9a-f]{4,}) +(.*)")
# Of x86, AArch64 and RISC-V. Their last operand, if it is a number, is an address.
_BRANCHES = (
    r"(?:bnd )?(?:j(?!alr)\w*|call)|loop\w*|xbegin",
    r"bl?|bc?\.\w+|[ct]bn?z|adr|ldr|ldrsw",
    r"(?:c\.)?(?:j|jal|b(?:eq|ne|lt|ge|gt|le)[uz]?)",
)
_JUMP = re.compile(rf"(?:{'|'.join(_BRANCHES)}) (?:[\w#]+, )*(#?(?:0x[0-9a-f]+|\d))(?= ;|$)")
_NOTED_ADDRESS = re.compile(r"[^;]*; at (0x[0-9a-f]+)$")
_RELATIVE = re.compile(r"rip [+-] (?:0x[0-9a-f]+|\d)\b")


class Row(NamedTuple):
    base: str | None
    candidate: str | None
    same: bool


@dataclass(frozen=True)
class Diff:
    rows: list[Row]

    @property
    def removed(self) -> int:
        return sum(not row.same and row.base is not None for row in self.rows)

    @property
    def added(self) -> int:
        return sum(not row.same and row.candidate is not None for row in self.rows)

    def folded(self) -> list[Row | int]:
        """A number stands for that many equal rows, far from any difference."""
        changed = (index for index, row in enumerate(self.rows) if not row.same)
        near = {index + step for index in changed for step in range(-CONTEXT, CONTEXT + 1)}
        shown: list[Row | int] = []
        for index, row in enumerate(self.rows):
            if index in near:
                shown.append(row)
            elif shown and isinstance(shown[-1], int):
                shown[-1] += 1
            else:
                shown.append(1)
        return shown


def disassembly_diff(base: str, candidate: str) -> Diff:
    left, right = base.splitlines(), candidate.splitlines()
    old, new = _instructions(left), _instructions(right)
    pairs = _align([each.text for each in old], [each.text for each in new])
    moved: dict[int | None, int | None] = {i: j for i, j, same in pairs if same}
    arrivals = set(moved.values())

    def jumps_alike(i: int | None, j: int | None) -> bool:
        """A target that is itself a changed line cannot be told apart, and that line is marked anyway."""
        if i is None or j is None or old[i].target is None:
            return True
        target, other = old[i].target, new[j].target
        return target not in moved or other not in arrivals or moved[target] == other

    return _diff(left, right, [(i, j, same and jumps_alike(i, j)) for i, j, same in pairs])


def lines_diff(base: Sequence[str], candidate: Sequence[str]) -> Diff:
    return _diff(base, candidate, _align(base, candidate))


def first_difference(base: Mapping[str, str], candidate: Mapping[str, str]) -> tuple[str, Diff] | None:
    """The first phase that both sides have, after which their graphs differ. Each maps phases to dumps."""
    for phase in candidate:
        if phase in base and (diff := ir_diff(base[phase], candidate[phase])):
            return phase, diff
    return None


def ir_diff(base: str, candidate: str) -> Diff | None:
    """None if one graph is the other with its nodes renumbered.

    Each node is labelled with its own text, then also with the labels of its inputs, and so on, until the
    two sides have different labels or no label splits any more. The diff is by the labels that first differ.
    """
    if base == candidate:
        return None
    graphs = _Graph(base), _Graph(candidate)
    labels = _numbered([graph.texts for graph in graphs])
    kinds = 0
    while graphs[0].content(labels[0]) == graphs[1].content(labels[1]):
        if kinds == (kinds := len(set(labels[0]))):
            return None
        labels = _numbered([graph.refined(each) for graph, each in zip(graphs, labels, strict=True)])
    return _diff(graphs[0].lines, graphs[1].lines, _align(*labels))


class _Instruction(NamedTuple):
    text: str  # With no address in it.
    target: int | None  # The line that it jumps to.


def _instructions(lines: Sequence[str]) -> list[_Instruction]:
    """A listing may hold several functions, each of whose addresses start again."""
    line_at: dict[tuple[int, int], int] = {}
    found: list[tuple[str, tuple[int, int] | None]] = []
    function, previous = 0, -1
    for number, line in enumerate(lines):
        if not (parts := _INSTRUCTION.fullmatch(line)):
            found.append((line, None))
            continue
        address = int(parts[1], 16)
        function, previous = function + (address <= previous), address
        line_at[function, address] = number
        code, mark, note = parts[2].partition(";")  # Spaces count in a note, which may quote a string.
        text = _RELATIVE.sub("rip", " ".join(code.split())) + (f" ;{note}" if mark else "")
        if jump := _JUMP.match(text) or _NOTED_ADDRESS.match(text):
            target = function, int(jump[1].lstrip("#"), 0)
            found.append((text[: jump.start(1)] + text[jump.end(1) :], target))
        else:
            found.append((text, None))
    return [_Instruction(text, target and line_at.get(target)) for text, target in found]


class _Graph:
    """Nodes float until the first line that is no node, such as a block's head. From there, order counts."""

    def __init__(self, dump: str) -> None:
        self.lines = dump.splitlines()
        nodes = [_NODE.fullmatch(line) for line in self.lines]
        index = {node[1]: number for number, node in enumerate(nodes) if node}
        self.texts = [
            node[2] + node[4] if node else line for node, line in zip(nodes, self.lines, strict=True)
        ]
        self._inputs = [[*map(index.get, node[3].split())] if node else [] for node in nodes]
        self._floating = next((number for number, node in enumerate(nodes) if not node), len(nodes))

    def content(self, labels: Sequence[int]) -> tuple[Counter[int], Sequence[int]]:
        return Counter(labels[: self._floating]), labels[self._floating :]

    def refined(self, labels: Sequence[int]) -> list[Hashable]:
        return [
            (label, *(None if source is None else labels[source] for source in inputs))
            for label, inputs in zip(labels, self._inputs, strict=True)
        ]


def _numbered(sides: Sequence[Sequence[Hashable]]) -> list[list[int]]:
    numbers: dict[Hashable, int] = {}
    return [[numbers.setdefault(each, len(numbers)) for each in side] for side in sides]


_Pair = tuple[int | None, int | None, bool]


def _align(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[_Pair]:
    return [
        (i, j, i is not None and j is not None and left[i] == right[j])
        for old, new in _stretches(left, right)
        for i, j in zip_longest(old, new)
    ]


def _stretches(left: Sequence[Hashable], right: Sequence[Hashable]) -> Iterator[tuple[range, range]]:
    is_long = len(right) > _LONG
    for tag, start, end, other_start, other_end in SequenceMatcher(None, left, right, is_long).get_opcodes():
        old, new = range(start, end), range(other_start, other_end)
        if is_long and tag == "replace" and max(len(old), len(new)) <= _GAP:
            for inner, other in _stretches(left[start:end], right[other_start:other_end]):
                yield old[inner.start : inner.stop], new[other.start : other.stop]
        else:
            yield old, new


def _diff(left: Sequence[str], right: Sequence[str], pairs: Sequence[_Pair]) -> Diff:
    return Diff(
        [Row(None if i is None else left[i], None if j is None else right[j], same) for i, j, same in pairs]
    )

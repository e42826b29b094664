"""Searches a graph of commits for the one behind a loss. docs/bisecting.md has the rules.

A commit's level is how much of the loss it has: 0 for the good one, 1 for the bad, None if it cannot tell.
The search keeps no state. Given the levels so far, it names the next commit to measure, or its answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

SHARE = 0.5  # A culprit adds at least this much of the loss.

_FEW = 3  # With no more commits than this after a culprit, all are measured.
_MOST_UNDOING = 8
_LARGEST_PART = 0.25
_MOST_PARTS = 10

Levels = Mapping[str, float | None]


class Graph(Protocol):
    def path(self, first: str, last: str) -> list[str]:
        """Each a parent of the next, with both ends. Empty unless `first` is an ancestor of `last`."""

    def contents(self, commits: Sequence[str]) -> list[str]:
        """For each, a name for the compiler's source there."""

    def branches(self, merge: str, parent: str) -> list[tuple[str, str]]:
        """For each of its other parents: where that forked from `parent`, and the parent itself."""

    def undoing(self, before: str, after: str, later: Sequence[str]) -> list[str]:
        """Those of `later` that take back a line or a file of the change from `before` to `after`."""


class Measure(NamedTuple):
    commit: str
    left: int  # Commits that are still in question.


class Part(NamedTuple):
    """A stretch of commits that change the compiler, and its share of the loss."""

    commits: list[str]
    share: float


@dataclass(frozen=True)
class Answer:
    culprit: Part | None  # Several commits, if some cannot tell. None for a drift.
    parts: Sequence[Part] = ()


def search(graph: Graph, good: str, bad: str, levels: Levels) -> Measure | Answer:
    """`levels` has both ends, and `bad` is a descendant of `good` with a higher level."""
    line = _Line(graph, good, bad, levels)
    low, high = line.levels[0] or 0, line.levels[len(line.commits) - 1] or 0
    while True:
        # After the last good commit, so that a loss which was taken back is not the one that is found.
        last_good = max(at for at, level in line.told if level < (low + high) / 2)
        first_bad = min(at for at, _ in line.told if at > last_good)
        if step := line.middle(last_good, first_bad) or line.relapse(last_good, first_bad):
            return step
        if not line.discount_if_undone(last_good, first_bad):
            break
    if (crossing := line.part(last_good, first_bad)).share < SHARE * (high - low):
        return _Line(graph, good, bad, levels).drift()
    if len(crossing.commits) > 1:
        return Answer(crossing)
    return _in_branches(graph, good, crossing, line.parents[crossing.commits[0]], levels)


def _in_branches(graph: Graph, good: str, merge: Part, parent: str, levels: Levels) -> Measure | Answer:
    """A merge's branch may have brought the loss. Each is judged by its outermost commits that tell."""
    unseen = []
    for fork, tip in graph.branches(merge.commits[0], parent):
        way, ends = graph.path(fork, tip), []
        for inwards in (graph.path(good, fork)[::-1] or way, way[::-1]):
            known = _known(graph, inwards, levels)
            at = next((at for at in range(len(inwards)) if known.get(at, 0) is not None), None)
            if at is not None and at not in known:
                return Measure(inwards[at], len(way))
            ends.append((fork, 0.0) if at is None else (inwards[at], known[at] or 0))
        (first, before), (last, after) = ends
        if last != fork and after - before >= SHARE * merge.share:
            return search(graph, first, last, levels)
        seen = graph.path(first, last)[1:]
        unseen += [commit for commit in way[1:] if commit not in seen]
    return Answer(merge._replace(commits=[*unseen, *merge.commits]))


class _Line:
    """The commits of one path that change the compiler, after the good one at index 0."""

    def __init__(self, graph: Graph, good: str, bad: str, levels: Levels) -> None:
        path = graph.path(good, bad)
        changed = [old != new for old, new in pairwise(graph.contents(path))]
        self.graph = graph
        self.parents = {
            it: parent for (parent, it), changes in zip(pairwise(path), changed, strict=True) if changes
        }
        self.commits = [good, *self.parents]
        self.levels = _known(graph, self.commits, levels)

    @property
    def told(self) -> list[tuple[int, float]]:
        return [(at, level) for at, level in self.levels.items() if level is not None]

    def part(self, after: int, last: int) -> Part:
        return Part(self.commits[after + 1 : last + 1], (self.levels[last] or 0) - (self.levels[after] or 0))

    def middle(self, after: int, last: int) -> Measure | None:
        untried = self._untried(after, last)
        return Measure(untried[len(untried) // 2], last - after) if untried else None

    def relapse(self, last_good: int, first_bad: int) -> Measure | None:
        """A later commit that may have taken the loss back, or its parent. Then another has brought one."""
        undoing = self._undoing(last_good, first_bad)
        if len(later := self._untried(first_bad, len(self.commits))) > _FEW:
            later = [self.commits[it] for at in undoing for it in (at - 1, at) if it not in self.levels]
        return Measure(later[-1], 1 + len(later)) if later else None

    def discount_if_undone(self, last_good: int, first_bad: int) -> bool:
        """A revert that comes after another loss makes no commit good. Count as if its victim never was."""
        share, levels = self.part(last_good, first_bad).share, dict(self.told)
        for at in self._undoing(last_good, first_bad):
            if {at - 1, at} <= levels.keys() and levels[at - 1] - levels[at] >= SHARE * share:
                self.levels |= {it: level - share for it, level in levels.items() if first_bad <= it < at}
                return True
        return False

    def drift(self) -> Measure | Answer:
        spans = sorted(pairwise(at for at, _ in self.told), key=lambda span: -self.part(*span).share)
        for span in spans if len(spans) < _MOST_PARTS else ():
            if self.part(*span).share > _LARGEST_PART and (step := self.middle(*span)):
                return step
        return Answer(None, [self.part(*span) for span in sorted(spans)])

    def _undoing(self, last_good: int, first_bad: int) -> list[int]:
        before, after, later = self.commits[last_good], self.commits[first_bad], self.commits[first_bad + 1 :]
        return [*map(self.commits.index, self.graph.undoing(before, after, later)[-_MOST_UNDOING:])]

    def _untried(self, after: int, before: int) -> list[str]:
        return [self.commits[at] for at in range(after + 1, before) if at not in self.levels]


def _known(graph: Graph, commits: Sequence[str], levels: Levels) -> dict[int, float | None]:
    """By index. A commit with the source of one that was measured has its level."""
    by_content = dict(zip(graph.contents([*levels]), levels.values(), strict=True))
    return {at: by_content[it] for at, it in enumerate(graph.contents(commits)) if it in by_content}

import random
from dataclasses import dataclass
from math import log2

from lab.analysis.bisection import Measure, search


@dataclass
class Line:
    """Commits are numbers, and each but `reverts` undoes nothing."""

    reverts: tuple = ()

    def path(self, first, last):
        return [*map(str, range(int(first), int(last) + 1))]

    def contents(self, commits):
        return [*commits]

    def branches(self, merge, parent):
        return []

    def undoing(self, before, after, later):
        return [commit for commit in later if int(commit) in self.reverts]


def answer(levels, graph):
    known = {"0": levels[0], str(len(levels) - 1): levels[-1]}
    while isinstance(found := search(graph, "0", str(len(levels) - 1), known), Measure):
        assert found.commit not in known
        known[found.commit] = levels[int(found.commit)]
    return found, len(known) - 2


def test_the_loss_that_is_still_there_is_found_in_few_steps():
    chance = random.Random(1)
    for _ in range(300):
        size = chance.randint(6, 200)
        first, revert, culprit = sorted(chance.sample(range(1, size), 3))
        levels = [float(first <= at < revert or at >= culprit) for at in range(size)]
        found, steps = answer(levels, Line((revert,)))
        assert found.culprit.commits == [str(culprit)]
        assert steps <= 2 * log2(size) + 6


def test_commits_that_cannot_tell_are_named_only_if_they_hide_the_culprit():
    found, _ = answer([0, None, 0, None, None, 1, None, 1], Line())
    assert found.culprit.commits == ["3", "4", "5"]


def test_the_parts_of_a_drift_cover_the_range_and_add_up():
    found, steps = answer([at / 100 for at in range(101)], Line())
    assert (found.culprit, steps < 15) == (None, True)
    assert [commit for part in found.parts for commit in part.commits] == Line().path(1, 100)
    assert round(sum(part.share for part in found.parts), 9) == 1
    assert max(part.share for part in found.parts) <= 0.25 + 1e-9

"""Which of a history's values form one series, and where each series changes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lab.analysis.changepoints import detect
from lab.analysis.metrics import Metric


class Reading(NamedTuple):
    value: float
    run: int
    measured: Hashable  # What the value is of: a corpus version for a total, a fingerprint for a case.
    cpu: str | None


@dataclass(frozen=True)
class Shift:
    """Reading `since` was the last at the level `before`, and reading `at` the first at `after`."""

    since: int
    at: int
    before: float
    after: float
    gradual: bool


def shifts(metric: Metric, readings: Sequence[Reading]) -> list[Shift]:
    """The steps and drifts past the metric's tolerance, oldest first."""
    found = []
    for indexes in _series(metric, readings):
        values = [readings[index].value for index in indexes]
        detection = detect(values, metric.run_tolerance, exact=metric.kind == "exact")
        found += [
            Shift(indexes[each.start - 1], indexes[each.end], each.before, each.after, each.start != each.end)
            for each in (*detection.steps, *detection.drifts)
            if abs(each.effect) > metric.run_tolerance
        ]
    return sorted(found, key=lambda shift: shift.at)


def _series(metric: Metric, readings: Sequence[Reading]) -> list[list[int]]:
    groups: dict[Hashable, dict[int, int]] = {}
    for index, reading in enumerate(readings):
        if metric.kind == "exact":
            groups.setdefault(reading.measured, {})[index] = index
        elif reading.cpu or metric.kind != "timed":
            # A night with no new commit shares a run. Counted twice, its noise would pass for a level.
            groups.setdefault((reading.measured, reading.cpu), {}).setdefault(reading.run, index)
    return [list(group.values()) for group in groups.values()]

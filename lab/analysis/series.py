"""Which of a history's values form one series, and where each series changes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from lab.analysis.changepoints import detect
from lab.analysis.metrics import Metric, Move, significant
from lab.analysis.summary import Summary
from lab.analysis.verdicts import is_below_floor

# A page that is left open asks for the same series every few seconds.
recent_detection = lru_cache(maxsize=128)(detect)


class Reading(NamedTuple):
    value: float
    run: int
    measured: Hashable  # What the value is of: a corpus version for a total, a fingerprint for a case.
    cpu: str | None


class Link(NamedTuple):
    """What ties a point of a history to an earlier one: its comparison."""

    base_run: int
    totals: Mapping[str, tuple[float, float] | None]  # By metric, each side's over their common cases.

    @staticmethod
    def of(base_run: int, summary: Summary) -> "Link":
        totals: dict[str, tuple[float, float] | None] = {}
        for each in summary.metrics:
            old, new = (side.value for side in each.of_runs or (each.base, each.candidate))
            is_of_a_sample = each.timing and not each.of_runs
            totals[each.metric.name] = None if old is None or new is None or is_of_a_sample else (old, new)
        return Link(base_run, totals)


@dataclass(frozen=True)
class Shift:
    """Reading `since` was the last at the level `before`, and reading `at` the first at `after`."""

    since: int
    at: int
    before: float
    after: float
    gradual: bool


def chained(metric: str, readings: Sequence[Reading], links: Sequence[Link]) -> list[Reading]:
    """A history's totals, oldest first, made to move only as the cases common to neighbouring points did.

    Totals of 10, 10, 20, 22, where the third adds a test, become 20, 20, 20, 22. Each series ends at its
    real total, and a new one starts wherever the metric could not be compared.
    """
    series: list[int] = []  # Of each reading, the index at which its series starts.
    levels: list[float] = []
    places: dict[int, int] = {}  # By run.
    for index, (reading, link) in enumerate(zip(readings, links, strict=True)):
        base = places.get(link.base_run)
        earlier = index - 1 if base is None else base
        stands_alone = base is None and link.base_run == reading.run
        is_cut = not index or stands_alone or metric not in link.totals
        if is_cut or readings[earlier].measured != reading.measured:
            start, level = index, reading.value
        elif base is not None and (common := link.totals[metric]):
            start, level = series[base], _moved(levels[base], *common)
        else:  # With no word of the common cases, the totals themselves must do.
            start, level = series[earlier], _moved(levels[earlier], readings[earlier].value, reading.value)
        series.append(start)
        levels.append(level)
        places[reading.run] = index
    ends = {start: (level, it.value) for it, start, level in zip(readings, series, levels, strict=True)}
    return [
        Reading(significant(_moved(level, *ends[start])), it.run, (it.measured, start), it.cpu)
        for it, start, level in zip(readings, series, levels, strict=True)
    ]


def shifts(metric: Metric, readings: Sequence[Reading]) -> list[Shift]:
    """The steps and drifts past the metric's tolerance, oldest first."""
    found = []
    for indexes in _series(metric, readings):
        values = tuple(readings[index].value for index in indexes)
        detection = recent_detection(values, metric.run_tolerance, exact=metric.kind == "exact")
        found += [
            Shift(indexes[each.start - 1], indexes[each.end], each.before, each.after, each.start != each.end)
            for each in (*detection.steps, *detection.drifts)
            if abs(each.effect) > metric.run_tolerance and not is_below_floor(metric, each.before, each.after)
        ]
    return sorted(found, key=lambda shift: shift.at)


def case_shifts(metric: Metric, readings: Sequence[Reading]) -> list[Shift]:
    """Those of one case, which has a tolerance and a least change of its own."""
    found = shifts(replace(metric, run_tolerance=metric.case_tolerance), readings)
    return [shift for shift in found if abs(shift.after - shift.before) >= metric.case_minimum]


def remainder(metric: Metric, shift: Shift, now: float) -> Shift | None:
    """What is left of a shift, given its series' newest value. None if that has come back.

    One noisy value says little, so it only chooses the nearer of the two levels.
    """
    if metric.kind != "exact":
        return shift if Move(shift.before, shift.after).is_in(now) else None
    is_on_its_side = (now > shift.before) == (shift.after > shift.before)
    is_past_tolerance = abs(metric.worsening(shift.before, now)) > metric.run_tolerance
    return replace(shift, after=now) if is_on_its_side and is_past_tolerance else None


def is_one_series(metric: Metric, one: Reading, other: Reading) -> bool:
    return one.measured == other.measured and (metric.kind == "exact" or one.cpu == other.cpu)


def _moved(level: float, old: float, new: float) -> float:
    """In proportion. To or from zero, which no proportion could undo, by the same amount."""
    return level * (new / old) if old and new and level else level + (new - old)


def _series(metric: Metric, readings: Sequence[Reading]) -> list[list[int]]:
    groups: dict[Hashable, dict[int, int]] = {}
    for index, reading in enumerate(readings):
        if metric.kind == "exact":
            groups.setdefault(reading.measured, {})[index] = index
        elif reading.cpu or metric.kind != "timed":
            # A night with no new commit shares a run. Counted twice, its noise would pass for a level.
            groups.setdefault((reading.measured, reading.cpu), {}).setdefault(reading.run, index)
    return [list(group.values()) for group in groups.values()]

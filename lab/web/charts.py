"""A metric over a history's patches, as data. static/charts.js draws it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from flask import url_for

from lab.analysis.cases import CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.series import Reading, Shift, case_shifts, is_one_series, remainder, shifts
from lab.service.catalog import tolerances
from lab.service.results import history
from lab.service.results.history import Point
from lab.web.database import db
from lab.wording.numbers import show, show_change, show_difference

_LEAST_SPAN = 4  # Of a sparkline, in tolerances.


@dataclass(frozen=True)
class Step:
    job: int
    label: str
    rose: bool
    worse: bool
    gradual: bool = False


class Caption(NamedTuple):
    url: str
    lines: list[str]


@dataclass(frozen=True)
class Chart:
    metric: Metric
    captions: Mapping[int, Caption]  # By job. A page's charts share them, since each is slow to make.
    points: Sequence[Point]
    readings: Sequence[Reading]
    is_of_totals: bool

    @cached_property
    def values(self) -> list[float]:
        return [reading.value for reading in self.readings]

    @cached_property
    def steps(self) -> dict[int, Step]:
        """By the index of the first point at the new level. A drift is marked where it ends."""
        return {at: self._step(shift) for at, shift in self._shifts.items()}

    @property
    def is_unbroken(self) -> bool:
        """Whether the newest value can be compared with those at the last step."""
        return is_one_series(self.metric, self.readings[max(self._shifts)], self.readings[-1])

    @cached_property
    def standing(self) -> Step | None:
        """What the newest value still shows of the last step."""
        if not (self._shifts and self.is_unbroken):
            return None
        left = remainder(self.metric, self._shifts[max(self._shifts)], self.values[-1])
        return self._step(left) if left else None

    @property
    def from_zero(self) -> bool:
        """An axis fitted to the values would blow noise up to the chart's full height."""
        return self.metric.kind == "timed"

    @property
    def sparkline(self) -> str:
        """The points of an SVG polyline, in a box of 100 by 100."""
        values = self.values if len(self.values) > 1 else [*self.values] * 2
        low, high = 0 if self.from_zero else min(values), max(values)
        # A move within the tolerance must not look like a step.
        margin = max(0, _LEAST_SPAN * self.metric.run_tolerance * abs(high) - (high - low)) / 2
        low, high = low - margin, high + margin
        heights = [(high - value) / (high - low) if high > low else 0.5 for value in values]
        return " ".join(f"{100 * i / (len(values) - 1):.1f},{100 * y:.1f}" for i, y in enumerate(heights))

    @property
    def json(self) -> str:
        points = [self._point(i) for i in range(len(self.points))]
        return msgspec.json.encode(
            {"unit": self.metric.unit, "fromZero": self.from_zero, "points": points}
        ).decode()

    @cached_property
    def _shifts(self) -> dict[int, Shift]:
        if not self.is_of_totals:
            return {shift.at: shift for shift in case_shifts(self.metric, self.readings)}
        found = {shift.at: shift for shift in shifts(self.metric, self.readings)}
        for at, (point, value) in enumerate(zip(self.points, self.values, strict=True)):
            if (change := point.moves.paired.get(self.metric.name)) and change > -1 and value:
                found[at] = Shift(max(at - 1, 0), at, value / (1 + change), value, gradual=False)
        return dict(sorted(found.items()))

    def _step(self, shift: Shift) -> Step:
        before, after = shift.before, shift.after
        if self.metric.unit == "ratio":
            size = show_difference(self.metric, before, after)
        elif self.metric.kind == "timed" and before:
            size = f"{after / before - 1:+.1%}"
        else:
            size = show_change(before, after)
        label = f"drift of {size} from #{self.points[shift.since].job_id}" if shift.gradual else size
        worse = self.metric.worsening(before, after) > 0
        return Step(self.points[shift.at].job_id, label, after > before, worse, shift.gradual)

    def _point(self, index: int) -> dict[str, Any]:
        point, reading = self.points[index], self.readings[index]
        metric, caption = self.metric, self.captions[point.job_id]
        lines = [show(metric, reading.value)]
        if self.is_of_totals and not isclose(total := point.totals[metric.name], reading.value, rel_tol=1e-4):
            lines.append(f"Scaled to today's cases, from {show(metric, total)}")
        lines += caption.lines
        if metric.kind == "timed":
            lines.append(point.cpu or "Several kinds of CPU")
        return {
            "job": point.job_id,
            "url": caption.url,
            "value": float(reading.value),
            "series": f"{reading.measured} {metric.kind != 'exact' and reading.cpu}",
            "lines": lines,
            "step": self.steps.get(index),
        }


def charts(corpus: str, series: Sequence[tuple[Point, CaseResult | None]]) -> list[Chart]:
    """One for each metric that has a value somewhere in the series: a case's, or with None the totals'."""
    found = []
    captions = _captions(corpus, (point for point, _ in series))
    metrics = {name: metric for point, _ in series for name, metric in point.metrics.items()}
    for name, metric in tolerances.applied(db(), corpus, metrics).items():
        having = [(point, case) for point, case in series if name in (case.metrics if case else point.totals)]
        if points := [point for point, _ in having]:
            of_case = [point.reading(name, case) for point, case in having if case]
            found.append(
                Chart(metric, captions, points, of_case or history.readings(points, name), not of_case)
            )
    return found


def of_totals(corpus: str, points: Sequence[Point]) -> list[Chart]:
    return charts(corpus, [(point, None) for point in points])


def _captions(corpus: str, points: Iterable[Point]) -> dict[int, Caption]:
    jobs, query = url_for("jobs.index"), urlencode({"corpus": corpus})  # `url_for` is too slow for each.
    return {
        it.job_id: Caption(
            f"{jobs}/{it.job_id}?{query}",
            [it.title[:70], f"{it.at:%Y-%m-%d %H:%M %Z}, {corpus} v{it.corpus_version}"],
        )
        for it in points
    }

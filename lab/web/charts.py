"""A metric over a history's patches, as data. static/charts.js draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import url_for

from lab.analysis.changepoints import Change, detect
from lab.analysis.metrics import Metric, show_change
from lab.service.history import Point
from lab.web.display import difference


@dataclass(frozen=True)
class Step:
    job: int
    label: str
    rose: bool
    worse: bool


@dataclass(frozen=True)
class Chart:
    metric: Metric
    corpus: str
    points: Sequence[Point]
    values: Sequence[float]

    @cached_property
    def steps(self) -> dict[int, Step]:
        """By the index of the first point at the new level. A new corpus version is no step."""
        found = detect(self.values, self.metric.run_tolerance, exact=self.metric.kind == "exact").steps
        versions = [point.corpus_version for point in self.points]
        return {each.end: self._step(each) for each in found if versions[each.end] == versions[each.end - 1]}

    @property
    def last_step(self) -> Step | None:
        return next(reversed(self.steps.values()), None)

    @property
    def from_zero(self) -> bool:
        """An axis fitted to the values would blow noise up to the chart's full height."""
        return self.metric.kind == "timed"

    @property
    def sparkline(self) -> str:
        """The points of an SVG polyline, in a box of 100 by 100."""
        values = self.values if len(self.values) > 1 else [*self.values] * 2
        low, high = 0 if self.from_zero else min(values), max(values)
        heights = [(high - value) / (high - low) if high > low else 0.5 for value in values]
        return " ".join(f"{100 * i / (len(values) - 1):.1f},{100 * y:.1f}" for i, y in enumerate(heights))

    @property
    def data(self) -> dict[str, Any]:
        return {
            "unit": self.metric.unit,
            "fromZero": self.from_zero,
            "points": [self._point(i) for i in range(len(self.points))],
        }

    def _step(self, change: Change) -> Step:
        before, after = change.before, change.after
        label = (
            difference(self.metric, before, after)
            if self.metric.unit == "ratio"
            else show_change(before, after)
        )
        return Step(
            self.points[change.end].job_id, label, after > before, self.metric.worsening(before, after) > 0
        )

    def _point(self, index: int) -> dict[str, Any]:
        point = self.points[index]
        return {
            "job": point.job_id,
            "url": url_for("results.job", job_id=point.job_id, corpus=self.corpus),
            "value": self.values[index],
            "version": point.corpus_version,
            "lines": [
                self.metric.show(self.values[index]),
                point.title[:70],
                f"{point.at:%Y-%m-%d %H:%M %Z}, {self.corpus} v{point.corpus_version}",
            ],
            "step": self.steps.get(index),
        }


def charts(corpus: str, series: Sequence[tuple[Point, Mapping[str, float]]]) -> list[Chart]:
    """One for each metric that has a value somewhere in the series."""
    found = []
    metrics = {name: metric for point, _ in series for name, metric in point.metrics.items()}
    for name, metric in metrics.items():
        if measured := [(point, values[name]) for point, values in series if name in values]:
            found.append(Chart(metric, corpus, *zip(*measured, strict=True)))
    return found


def of_totals(corpus: str, points: Sequence[Point]) -> list[Chart]:
    return charts(corpus, [(point, point.totals) for point in points])

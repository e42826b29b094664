"""What JMH writes with `-rf json`."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter

from lab.analysis.metrics import Metric
from lab.errors import LabError
from lab.subjects.imported.collector import Collector, noisy

FORMAT = "JMH result"

_MODES = {"thrpt": "throughput", "avgt": "average_time", "sample": "sample_time", "ss": "single_shot_time"}
_NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "hr": 3600e9, "day": 86400e9}
_ENOUGH_FORKS = 3


class _Score(BaseModel):
    score: float
    unit: str = Field(alias="scoreUnit")
    # Both are by fork, then by iteration. A histogram's pairs are a value and its count.
    raw: list[list[float]] = Field([], alias="rawData")
    histograms: list[list[list[tuple[float, NonNegativeInt]]]] = Field([], alias="rawDataHistogram")

    @property
    def samples(self) -> list[float]:
        """One fork's iterations share their compiled code, so forks are the better samples."""
        forks = self.raw or [[_mean(each) for each in fork if each] for fork in self.histograms]
        if len(forks) >= _ENOUGH_FORKS:
            return [_mean([(value, 1) for value in fork]) for fork in forks if fork]
        return [value for fork in forks for value in fork]


class _Benchmark(BaseModel):
    benchmark: str
    mode: Literal["thrpt", "avgt", "sample", "ss"]
    threads: int = 1
    params: dict[str, str | int | float | bool] = {}
    primary: _Score = Field(alias="primaryMetric")
    secondary: dict[str, _Score] = Field({}, alias="secondaryMetrics")

    @property
    def case(self) -> str:
        threads = [f"threads={self.threads}"] if self.threads != 1 else []
        settings = [self.mode, *threads, *(f"{name}={value}" for name, value in sorted(self.params.items()))]
        return f"{self.benchmark}({','.join(settings)})"


def recognizes(content: Any) -> bool:
    return isinstance(content, list) and (
        not content or any(isinstance(each, dict) and "benchmark" in each for each in content)
    )


def read(content: Any, into: Collector) -> None:
    seen = set()
    for each in TypeAdapter(list[_Benchmark]).validate_python(content):
        if each.case in seen:
            raise LabError(f"has {each.case} twice. Import each run's file by itself.")
        seen.add(each.case)
        _add(into, each.case, _MODES[each.mode], each.primary)
        for label, score in each.secondary.items():
            # Older versions write `·gc.count` and `run·p0.99` for `gc.count` and `p0.99`.
            name = label.removeprefix(each.benchmark.rpartition(".")[2] + "·").removeprefix("·")
            _add(into, each.case, name.replace("·", ":"), score)


def _add(into: Collector, case: str, name: str, score: _Score) -> None:
    metric, scale = _metric(name, score.unit)
    into.add(case, metric, [sample * scale for sample in score.samples], score.score * scale)


def _metric(name: str, unit: str) -> tuple[Metric | str, float]:
    """With the factor that converts to its unit, so that a change of time unit is no change."""
    title = name.replace("_", " ")
    match unit.split("/"):
        case ["ops", time] if time in _NANOSECONDS:
            metric, scale = Metric(name, title, "ops/s", "higher", aggregate="mean"), 1e9 / _NANOSECONDS[time]
        case [time, "op"] if time in _NANOSECONDS:
            metric, scale = Metric(name, title, "ns/op", aggregate="mean"), _NANOSECONDS[time]
        case [_, "op"]:  # Code that allocates nothing still shows a thousandth of a byte.
            metric, scale = Metric(name, title, unit, aggregate="mean", case_minimum=unit == "B/op"), 1
        case _:  # Faster code allocates more a second and collects more often, so these have no direction.
            return name, 1
    return noisy(metric), scale


def _mean(counted: Sequence[tuple[float, int]]) -> float:
    total = sum(count for _, count in counted)
    return sum(value * (count / total) for value, count in counted) if total else float("nan")

"""What JMH writes with `-rf json`."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, combinations_with_replacement, islice
from math import isclose
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter

from lab.analysis.metrics import Metric
from lab.errors import LabError
from lab.subjects.imported.collector import Collector, noisy

FORMAT = "JMH result"

_MODES = {"thrpt": "throughput", "avgt": "average_time", "sample": "sample_time", "ss": "single_shot_time"}
_NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "hr": 3600e9, "day": 86400e9}
_ENOUGH_FORKS = 3
_RATE, _TIME = "throughput", "time"
# Bounds on the search for a group's members.
_MOST_THREADS, _MOST_TRIES = 256, 2000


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

    def labelled(self) -> Iterator[tuple[str, _Score]]:
        """Older versions write `·gc.count` and `run·p0.99` for `gc.count` and `p0.99`."""
        for label, score in self.secondary.items():
            name = label.removeprefix(self.benchmark.rpartition(".")[2] + "·").removeprefix("·")
            yield name.replace("·", ":"), score

    def may_be_counter(self, score: _Score) -> bool:
        """JMH writes an @AuxCounters field just as it writes a @Group's member, in these two modes."""
        return self.mode in ("thrpt", "avgt") and score.unit == self.primary.unit

    def members(self) -> set[str]:
        """A group's throughput is the sum of its members', and its time is the mean over their threads."""
        scores = {
            name: each.score for name, each in self.labelled() if self.may_be_counter(each) and each.score
        }
        if not 2 <= len(scores) <= _MOST_THREADS or not 2 <= self.threads <= _MOST_THREADS:
            return set()
        teams: Iterator[tuple[str, ...]]
        if self.mode == "thrpt":
            sizes = range(2, self.threads + 1)
            teams, total = chain.from_iterable(combinations(scores, n) for n in sizes), self.primary.score
        else:
            teams, total = (
                combinations_with_replacement(scores, self.threads),
                self.primary.score * self.threads,
            )
        fitting = {
            frozenset(team)
            for team in islice(teams, _MOST_TRIES)
            if isclose(sum(map(scores.__getitem__, team)), total, rel_tol=1e-5) and len(set(team)) > 1
        }
        return set(*fitting) if len(fitting) == 1 else set()


def recognizes(content: Any) -> bool:
    return isinstance(content, list) and (
        not content or any(isinstance(each, dict) and "benchmark" in each for each in content)
    )


def read(content: Any, into: Collector) -> None:
    benchmarks = TypeAdapter(list[_Benchmark]).validate_python(content)
    members: set[str] = set()
    families: dict[str, set[str | None]] = defaultdict(set)
    for each in benchmarks:
        members |= each.members()
        for label, score in each.labelled():
            families[label].add(_family(score.unit))
            if each.mode in ("sample", "ss") and score.unit == each.primary.unit:
                members.add(label)

    seen = set()
    for each in benchmarks:
        if each.case in seen:
            raise LabError(f"has {each.case} twice. Import each run's file by itself.")
        seen.add(each.case)
        _add(into, each.case, _MODES[each.mode], each.primary)
        for label, score in each.labelled():
            name = _name(label, _family(score.unit), len(families[label]) > 1, into.known)
            _add(into, each.case, name, score, judged=label in members or not each.may_be_counter(score))


def _family(unit: str) -> str | None:
    match unit.split("/"):
        case ["ops", time] if time in _NANOSECONDS:
            return _RATE
        case [time, "op"] if time in _NANOSECONDS:
            return _TIME
    return None


def _name(label: str, family: str | None, is_shared: bool, known: Collection[str]) -> str:
    """JMH labels a member alike in every mode, but a metric has one unit: `get:throughput` and `get:time`."""
    if family is None:
        return label
    if (qualified := f"{label}:{family}") in known:
        return qualified
    if label in known:  # The plain name stays with the family that has it.
        if any(f"{label}:{other}" in known for other in (_RATE, _TIME)):
            return label
        measured = {_RATE if mode == "thrpt" else _TIME for mode, name in _MODES.items() if name in known}
        if len(measured) == 1:
            return label if family in measured else qualified
    return qualified if is_shared else label


def _add(into: Collector, case: str, name: str, score: _Score, *, judged: bool = True) -> None:
    metric, scale = _metric(name, score.unit)
    into.add(
        case, metric if judged else name, [sample * scale for sample in score.samples], score.score * scale
    )


def _metric(name: str, unit: str) -> tuple[Metric | str, float]:
    """With the factor that converts to its unit, so that a change of time unit is no change."""
    title = name.replace("_", " ")
    match unit.split("/"):
        case ["ops", time] if time in _NANOSECONDS:
            metric, scale = Metric(name, title, "ops/s", "higher", aggregate="mean"), 1e9 / _NANOSECONDS[time]
        case [time, "op"] if time in _NANOSECONDS:
            metric, scale = Metric(name, title, "ns/op", aggregate="mean"), _NANOSECONDS[time]
        case [_, "op"]:  # Code that allocates or loads nothing still shows a thousandth: the harness's share.
            floor = 1 if unit == "B/op" else 0.01
            metric, scale = Metric(name, title, unit, aggregate="mean", case_minimum=floor), 1
        case _:  # Faster code allocates more a second and collects more often, so these have no direction.
            return name, 1
    return noisy(metric), scale


def _mean(counted: Sequence[tuple[float, int]]) -> float:
    total = sum(count for _, count in counted)
    return sum(value * (count / total) for value, count in counted) if total else float("nan")

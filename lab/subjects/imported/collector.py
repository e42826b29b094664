"""Gathers a file's numbers into cases, whatever its format."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from operator import attrgetter
from typing import Any

from lab.analysis.cases import FAILED, OK, CaseResult
from lab.analysis.metrics import Metric, significant
from lab.errors import LabError

BENCHMARK = "benchmark"
MAX_METRICS = 1000

# Separate runs differ by more than the samples within one show.
_TOLERANCE = 0.05
_LARGEST = 1e100
_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Imported:
    results: list[CaseResult]
    metrics: list[Metric]  # Those that are judged.
    warnings: list[str]


def noisy(metric: Metric) -> Metric:
    return replace(metric, kind="noisy", run_tolerance=_TOLERANCE, case_tolerance=_TOLERANCE)


def storable(text: str) -> str:
    """JSON can spell a lone surrogate, which UTF-8 cannot hold, and a NUL, which PostgreSQL cannot."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def number(datum: Any) -> float:
    try:
        return float(datum)
    except (TypeError, ValueError, OverflowError):
        return float("nan")


def listed(data: Any) -> list[Any]:
    return data if isinstance(data, list) else [data]


class Collector:
    """Its errors go on from the file's name."""

    def __init__(self, known: Collection[str]) -> None:
        self.known = frozenset(known)  # The names of the metrics that the history has.
        self._values: dict[str, dict[str, float]] = defaultdict(dict)  # It has each case that ran.
        self._samples: dict[str, dict[str, list[float]]] = defaultdict(dict)
        self._failures: dict[str, str] = {}
        self._hashes: dict[str, str] = {}
        self._metrics: dict[str, Metric | None] = {}
        self._warnings: list[str] = []

    def ran(self, case: str) -> None:
        self._values.setdefault(case, {})

    def hashed(self, case: str, code_hash: str) -> None:
        self._hashes[case] = storable(code_hash)

    def warn(self, warning: str) -> None:
        self._warnings.append(storable(warning))

    def add(
        self, case: str, metric: Metric | str, samples: Sequence[float], value: float | None = None
    ) -> None:
        """A metric that is only a name is stored and not judged. `value` is by default the samples' mean."""
        name = self._declare(metric)
        kept = [sample for sample in samples if abs(sample) <= _LARGEST]
        if value is None and kept:
            value = fsum(kept) / len(kept)
        if value is None or not abs(value) <= _LARGEST:
            self.warn(f"{case}: {name} is not a number, so it is left out.")
            return
        if len(kept) < len(samples):
            self.warn(f"{case}: samples of {name} that are not numbers are left out.")
        self._values[case][name] = significant(value)
        if len(kept) > 1:
            self._samples[case][name] = [*map(significant, kept)]

    def add_all(self, metric: Metric | str, samples: Mapping[str, Any]) -> None:
        """`add` for each case's sample or list of them, as the file has it. Most are one plain number."""
        name, values = self._declare(metric), self._values
        for case, its in samples.items():
            if type(its) is float and abs(its) <= _LARGEST:
                values[case][name] = significant(its)
            elif type(its) is int and abs(its) <= _LARGEST_EXACT:
                values[case][name] = its
            else:
                self.add(case, metric, [*map(number, listed(its))])

    def fail(self, case: str, reason: str) -> None:
        self.ran(case)
        self._failures[case] = storable(reason)

    def finish(self) -> Imported:
        if not self._values:
            raise LabError(
                f"holds no result: {self._warnings[0] if self._warnings else 'it has no measurement.'}"
            )
        results = sorted(map(self._result, self._values), key=attrgetter("case"))
        if len({each.case for each in results}) < len(results):
            raise LabError("has two tests whose names differ only in what is not text.")
        return Imported(results, [metric for metric in self._metrics.values() if metric], self._warnings)

    def _declare(self, metric: Metric | str) -> str:
        name, judged = (metric, None) if isinstance(metric, str) else (metric.name, metric)
        if name != storable(name) or (judged and judged.unit != storable(judged.unit)):
            raise LabError(f"has a metric whose name or unit is not text: {name}.")
        if (known := self._metrics.setdefault(name, judged)) is not judged and known != judged:
            raise LabError(f"gives {name} in different units.")
        if len(self._metrics) > MAX_METRICS:
            raise LabError(f"has more than the limit of {MAX_METRICS:,} metrics.")
        return name

    def _result(self, case: str) -> CaseResult:
        reason, values, samples = self._failures.get(case), self._values[case], self._samples.get(case, {})
        status = OK if reason is None else FAILED
        return CaseResult(
            storable(case), BENCHMARK, "", status, reason, self._hashes.get(case), values, samples
        )

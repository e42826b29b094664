"""Gathers a file's numbers into cases, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from lab.analysis.cases import FAILED, OK, CaseResult
from lab.analysis.metrics import Metric, significant
from lab.errors import LabError

BENCHMARK = "benchmark"
MAX_METRICS = 1000

# Separate runs differ by more than the samples within one show.
_TOLERANCE = 0.05
_LARGEST = 1e100


@dataclass(frozen=True)
class Imported:
    results: list[CaseResult]
    metrics: list[Metric]  # Those that are judged.
    warnings: list[str]


def noisy(metric: Metric) -> Metric:
    return replace(metric, kind="noisy", run_tolerance=_TOLERANCE, case_tolerance=_TOLERANCE)


class Collector:
    """Its errors go on from the file's name."""

    def __init__(self) -> None:
        self._cases: dict[str, CaseResult] = {}
        self._metrics: dict[str, Metric | None] = {}
        self._warnings: list[str] = []

    def case(self, name: str) -> CaseResult:
        if name not in self._cases:
            self._cases[name] = CaseResult(name, BENCHMARK)
        return self._cases[name]

    def add(
        self, case: str, metric: Metric | str, samples: Sequence[float], value: float | None = None
    ) -> None:
        """A metric that is only a name is stored and not judged. `value` is by default the samples' mean."""
        name, judged = (metric, None) if isinstance(metric, str) else (metric.name, metric)
        if (known := self._metrics.setdefault(name, judged)) is not judged and known != judged:
            raise LabError(f"gives {name} in different units.")
        if len(self._metrics) > MAX_METRICS:
            raise LabError(f"has more than the limit of {MAX_METRICS:,} metrics.")
        kept = [sample for sample in samples if abs(sample) <= _LARGEST]
        if value is None and kept:
            value = fsum(kept) / len(kept)
        if value is None or not abs(value) <= _LARGEST:
            self._warnings.append(f"{case}: {name} is not a number, so it is left out.")
            return
        if len(kept) < len(samples):
            self._warnings.append(f"{case}: samples of {name} that are not numbers are left out.")
        result = self.case(case)
        result.metrics = {**result.metrics, name: significant(value)}
        if len(kept) > 1:
            result.samples = {**result.samples, name: [*map(significant, kept)]}

    def fail(self, case: str, reason: str) -> None:
        result = self.case(case)
        result.status, result.reason = FAILED, reason

    def finish(self) -> Imported:
        results = [each for each in self._cases.values() if each.metrics or each.status != OK]
        if not any(each.status == OK for each in results):
            cause = "every test failed." if results else "it has no measurement."
            raise LabError(f"holds no result: {self._warnings[0] if self._warnings else cause}")
        results.sort(key=lambda each: each.case)
        return Imported(results, [metric for metric in self._metrics.values() if metric], self._warnings)

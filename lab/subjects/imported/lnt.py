"""LNT's reports. Version 2 has an object for each test, and version 1 one for each test and metric."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from lab.analysis.metrics import Metric
from lab.errors import LabError
from lab.subjects.imported.collector import Collector, noisy

FORMAT = "LNT report"

# Version 1's names end in these. Longer endings come first.
_ENDINGS = {
    ".compile.status": "compile_status",
    ".exec.status": "execution_status",
    ".hash.status": "hash_status",
    ".user.status": "user_status",
    ".sys.status": "sys_status",
    ".wall.status": "wall_status",
    ".size.status": "size_status",
    ".mem.status": "mem_status",
    ".compile": "compile_time",
    ".exec": "execution_time",
    ".user": "user_time",
    ".sys": "sys_time",
    ".wall": "wall_time",
    ".mem": "mem_bytes",
}
_FAIL = 1  # 0 is a pass, and 2 a failure that was expected.
_NOT_METRICS = ("id", "profile")


class _Run1(BaseModel):
    info: dict[str, Any] = Field({}, alias="Info")


class _Test1(BaseModel):
    name: str = Field(alias="Name")
    data: list[Any] = Field(alias="Data")


class _Report1(BaseModel):
    run: _Run1 = Field(_Run1.model_validate({}), alias="Run")
    tests: list[_Test1] = Field(alias="Tests")

    def data(self) -> Iterator[tuple[str, str, Any]]:
        for test in self.tests:
            name = test.name.removeprefix(f"{self.run.info.get('tag')}.")
            if ending := next(filter(name.endswith, _ENDINGS), None):
                yield name.removesuffix(ending), _ENDINGS[ending], test.data
            else:
                case, _, metric = name.rpartition(".")
                yield case or metric, metric, test.data


class _Test2(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str


class _Report2(BaseModel):
    tests: list[_Test2]

    def data(self) -> Iterator[tuple[str, str, Any]]:
        for test in self.tests:
            yield from ((test.name, metric, data) for metric, data in (test.model_extra or {}).items())


def recognizes(content: Any) -> bool:
    return isinstance(content, dict) and ("tests" in content or "Tests" in content)


def read(content: Any, into: Collector) -> None:
    if str(version := content.get("format_version", 2)) not in ("1", "2"):
        raise LabError(f"is an LNT report of version {version}, and only 1 and 2 can be read.")
    report = (_Report1 if "Tests" in content else _Report2).model_validate(content)
    samples: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for case, metric, data in report.data():  # A test that ran several times may be listed several times.
        if isinstance(data, list):
            samples[case, metric] += [datum for datum in data if datum is not None]
        elif data is not None:
            samples[case, metric].append(data)
    for (case, metric), data in samples.items():
        if not data or metric in _NOT_METRICS:
            continue
        if metric == "hash":
            into.case(case).code_hash = str(data[0])
        elif not metric.endswith("_status"):
            into.add(case, _metric(metric), list(map(_number, data)))
        elif _FAIL in map(_number, data):
            into.fail(case, f"its {metric} is FAIL")


def _number(datum: Any) -> float:
    try:
        return float(datum)
    except (TypeError, ValueError, OverflowError):
        return float("nan")


@lru_cache
def _metric(name: str) -> Metric | str:
    """A report does not carry its suite's schema, so the name must tell."""
    title = name.replace("_", " ")
    if name == "score":
        return noisy(Metric(name, title, "points", "higher", aggregate="mean"))
    if name.endswith("_time"):
        return noisy(Metric(name, title, "seconds"))
    if name == "mem_bytes":
        return noisy(Metric(name, "memory", "bytes"))
    if name.startswith("size") or name.endswith("_size"):
        return Metric(name, title, "bytes", case_minimum=64)
    return name

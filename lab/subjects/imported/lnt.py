"""LNT's reports. Version 2 has an object for each test, and version 1 one for each test and metric."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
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
# Only the `compile` suite renames `.size`. In any other it is `size`.
_COMPILE_ENDINGS = _ENDINGS | {".size": "size_bytes"}
_OTHER_NAME = {"size": "size_bytes", "size_bytes": "size"}
_SMALLEST_CHANGE = 0.01  # LNT's own, for a time or a score.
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

    @property
    def tag(self) -> str:
        """The suite, with which each test's name starts."""
        return str(self.run.info.get("tag") or "")

    def data(self) -> Iterator[tuple[str, str, Any]]:
        endings = _COMPILE_ENDINGS if self.tag == "compile" else _ENDINGS
        for test in self.tests:
            name = test.name.removeprefix(f"{self.tag}.")
            if ending := next(filter(name.endswith, endings), None):
                yield name.removesuffix(ending), endings[ending], test.data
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
    if isinstance(report, _Report1):
        names = (test.name for test in report.tests)
        if stray := next((name for name in names if not name.startswith(f"{report.tag}.")), None):
            into.warn(
                f"{stray} does not start with the run's tag, {report.tag!r}, so such names are kept whole."
            )
    samples: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for case, name, data in report.data():  # A test that ran several times may be listed several times.
        if isinstance(data, list):
            samples[case, name] += [datum for datum in data if datum is not None]
        elif data is not None:
            samples[case, name].append(data)
    present = {name for _, name in samples}
    renamed = {
        name: other
        for name, other in _OTHER_NAME.items()
        if other in into.known - present and name not in into.known
    }
    for (case, name), data in samples.items():
        if not data or name in _NOT_METRICS:
            continue
        if name == "hash":
            if data[0]:  # An empty one says nothing of the code.
                into.hashed(case, str(data[0]))
        elif not name.endswith("_status"):
            into.add(case, metric(renamed.get(name, name), like=name), list(map(number, data)))
        elif _FAIL in map(number, data):
            into.fail(case, f"its {name} is FAIL")


def number(datum: Any) -> float:
    try:
        return float(datum)
    except (TypeError, ValueError, OverflowError):
        return float("nan")


@lru_cache
def metric(name: str, like: str) -> Metric | str:
    """A report does not carry its schema, so this is what LNT's own schemas say of the name `like`."""
    title = name.replace("_", " ")
    timed = replace(
        noisy(Metric(name, title, "seconds")),
        case_minimum=_SMALLEST_CHANGE,
        ignores_same_code=like in ("execution_time", "score"),
    )
    if like == "score":
        return replace(timed, unit="points", better="higher", aggregate="mean")
    if like.endswith("_time"):
        return timed
    if like == "mem_bytes":
        return noisy(Metric(name, name.replace("mem_bytes", "memory").replace("_", " "), "bytes"))
    if like.startswith("size") or like.endswith("_size"):
        return Metric(name, title, "bytes", case_minimum=64)
    return name

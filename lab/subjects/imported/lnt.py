"""LNT's reports. Version 2 has an object for each test, and version 1 one for each test and metric."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from lab.analysis.metrics import Metric
from lab.errors import LabError
from lab.subjects.imported.collector import Collector, listed, noisy, number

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

    def data(self) -> Iterator[tuple[str, dict[str, Any]]]:
        endings = _COMPILE_ENDINGS if self.tag == "compile" else _ENDINGS
        for test in self.tests:
            name = test.name.removeprefix(f"{self.tag}.")
            if ending := next(filter(name.endswith, endings), None):
                yield name.removesuffix(ending), {endings[ending]: test.data}
            else:
                case, _, metric = name.rpartition(".")
                yield case or metric, {metric: test.data}


class _Report2(BaseModel):
    class Test(TypedDict):
        name: str  # Its other keys are its metrics.

    tests: list[Test]


def recognizes(content: Any) -> bool:
    return isinstance(content, dict) and ("tests" in content or "Tests" in content)


def read(content: Any, into: Collector) -> None:
    if str(version := content.get("format_version", 2)) not in ("1", "2"):
        raise LabError(f"is an LNT report of version {version}, and only 1 and 2 can be read.")
    if "Tests" in content:
        report = _Report1.model_validate(content)
        names = (test.name for test in report.tests)
        if stray := next((name for name in names if not name.startswith(f"{report.tag}.")), None):
            into.warn(
                f"{stray} does not start with the run's tag, {report.tag!r}, so such names are kept whole."
            )
        samples = _by_name(report.data())
    else:
        _Report2.model_validate(content)
        samples = _by_name((test.pop("name"), test) for test in content["tests"])
    renamed = {
        name: other
        for name, other in _OTHER_NAME.items()
        if other in into.known - samples.keys() and name not in into.known
    }
    for name, by_case in samples.items():
        if name == "hash":
            for case, data in by_case.items():
                if first := listed(data)[0]:  # An empty one says nothing of the code.
                    into.hashed(case, str(first))
        elif name.endswith("_status"):
            for case, data in by_case.items():
                if _FAIL in map(number, listed(data)):
                    into.fail(case, f"its {name} is FAIL")
        elif name not in _NOT_METRICS:
            into.add_all(metric(renamed.get(name, name), like=name), by_case)


def _by_name(tests: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, dict[str, Any]]:
    """By metric and case, a sample or a list of them. A test that ran often may be listed as often."""
    samples: dict[str, dict[str, Any]] = defaultdict(dict)
    for case, test in tests:
        for name, data in test.items():
            if type(data) is list:
                data = [datum for datum in data if datum is not None] or None
            if data is not None:
                by_case = samples[name]
                by_case[case] = listed(by_case[case]) + listed(data) if case in by_case else data
    return samples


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

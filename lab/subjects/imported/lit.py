"""What LLVM's lit writes with `--output`, with the metrics that LLVM's test-suite adds."""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel

from lab.subjects.imported import lnt
from lab.subjects.imported.collector import Collector, number

FORMAT = "lit result"

# Any other code is a failure: FAIL, XPASS, TIMEOUT, UNRESOLVED, NOEXE, or one that a suite made up.
_PASSED = ("PASS", "FLAKYPASS", "FIXED", "XFAIL")
_NOT_RUN = ("UNSUPPORTED", "SKIPPED", "EXCLUDED", "NOCHANGE")

# Each is judged as LNT judges the metric on the right. The rest are other sections and LLVM's statistics.
_JUDGED = {
    "exec_time": "execution_time",
    "compile_time": "compile_time",
    "link_time": "compile_time",
    "score": "score",
    "size": "code_size",
    "size..text": "code_size",
    "size.__text": "code_size",
    "mem_bytes": "mem_bytes",
    "link_mem_bytes": "mem_bytes",
}


class _Test(BaseModel):
    name: str
    code: str
    elapsed: float | None = None  # With lit's own work, so it is not judged.
    metrics: dict[str, Any] | None = None


class _Results(BaseModel):
    tests: list[_Test]


def recognizes(content: Any) -> bool:
    if not isinstance(content, dict) or not isinstance(tests := content.get("tests"), list):
        return False
    has_codes = any(isinstance(test, dict) and isinstance(test.get("code"), str) for test in tests)
    return "__version__" in content or (has_codes and "format_version" not in content)


def read(content: Any, into: Collector) -> None:
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)  # Two suites may have one name.
    for test in _Results.model_validate(content).tests:
        if test.code in _NOT_RUN:
            continue
        if test.code in _PASSED:
            into.ran(test.name)
        else:
            into.fail(test.name, f"its result is {test.code}")
        for name, value in {"elapsed": test.elapsed, **(test.metrics or {})}.items():
            if name == "hash" and value:
                into.hashed(test.name, str(value))
            elif isinstance(value, int | float) or (name in _JUDGED and value is not None):
                samples[test.name, name].append(number(value))
    for (case, name), values in samples.items():
        into.add(case, lnt.metric(name, like=_JUDGED[name]) if name in _JUDGED else name, values)

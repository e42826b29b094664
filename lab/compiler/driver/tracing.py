"""Where the compiler does its work: the lines that it executes, which are the same on every run."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from lab.compiler.driver.pipeline import Compilation


def lines_executed(compilations: Iterable[Compilation]) -> dict[str, Counter[str]]:
    """By phase and function."""
    lines = Counter[tuple[str, CodeType]]()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        lines[compilation.phase, frame.f_code] += 1
        return trace

    for compilation in compilations:
        sys.settrace(trace)
        try:
            compilation.run()
        finally:
            sys.settrace(None)
    work: dict[str, Counter[str]] = defaultdict(Counter)
    for (phase, code), count in lines.items():
        function = code.co_qualname.partition(".<locals>")[0]
        work[phase or "start"][f"{function} in {Path(code.co_filename).name}"] += count
    return work

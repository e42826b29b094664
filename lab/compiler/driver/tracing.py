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
    # Hashing a code object is slow, so lines are counted by its id, and sorted into phases when one ends.
    lines, codes = defaultdict[int, int](int), dict[int, CodeType]()
    by_phase: dict[str, Counter[int]] = defaultdict(Counter)

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        codes[key := id(frame.f_code)] = frame.f_code
        lines[key] += 1
        return on_line

    def on_line(frame: FrameType, event: str, argument: object) -> Any:
        lines[id(frame.f_code)] += 1
        return on_line

    def end_phase(compilation: Compilation) -> None:
        sys.settrace(None)
        by_phase[compilation.phase].update(lines)
        lines.clear()
        sys.settrace(on_call)

    for compilation in compilations:
        sys.settrace(on_call)
        try:
            compilation.run(end_phase)
        finally:
            sys.settrace(None)
    work: dict[str, Counter[str]] = defaultdict(Counter)
    for phase, its in by_phase.items():
        for key, count in its.items():
            function = codes[key].co_qualname.partition(".<locals>")[0]
            work[phase][f"{function} in {Path(codes[key].co_filename).name}"] += count
    return work

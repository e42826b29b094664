"""`make bench` measures every row of docs/performance.md, and `make bench ARGS="storing shards"` some."""

import os
import platform
import sys
import tempfile
from pathlib import Path

import pytest

from benchmarks import commands, compiler, counts, library, shards, storing, timing_verdicts, year
from benchmarks.cost import signs
from benchmarks.loops import elements
from benchmarks.mutants import agreement, calls, correct, score, shrinking
from lab.subjects.sandbox import cpu

BENCHMARKS = {
    "help": commands.help_text,
    "demo": commands.first_alert,
    "storing": storing.store_and_show,
    "shards": shards.shards_a_second,
    "year": year.every_page,
    "guava": commands.compare_guava,
    "counts": counts.false_and_missed,
    "comment": counts.whole_job,
    "run-times": timing_verdicts.programs,
    "vectors": timing_verdicts.vectors,
    "pairs": timing_verdicts.verifier,
    "cost": signs.against_time,
    "loops": elements.instructions_an_element,
    "mutants": score.planted_faults,
    "shrinking": shrinking.planted_faults,
    "everyday": library.everyday,
    "libraries": library.pruning,
    "calls": calls.real_methods,
    "correct": correct.correct_patches,
    "agreement": agreement.with_java,
    **compiler.BENCHMARKS,
}


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. There are: {', '.join(BENCHMARKS)}.")
    print(f"{cpu.identity()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names or BENCHMARKS:
        print(f"\n== {name} (load {os.getloadavg()[0]:.1f} before it)", flush=True)
        with tempfile.TemporaryDirectory(prefix="lab-bench-") as scratch:
            try:
                BENCHMARKS[name](Path(scratch))
            except (pytest.skip.Exception, FileNotFoundError) as lack:
                print(f"Not measured: {lack}")


main(sys.argv[1:])

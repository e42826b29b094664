"""Generated programs on real `java`, and on the JIT in every mode. SEEDS="200,9000" is 200 from 9000."""

import os
from pathlib import Path

from benchmarks.harness import row
from lab.checks import modes
from lab.checks.generated.programs import program
from lab.checks.kernels import Program, batched
from lab.checks.modes import Mode
from lab.compiler.driver.python_gc import defer_collections
from tests.checks.runs import on_java, on_the_jit

_COUNT, _FIRST = 5000, 1000
_SEEDS_A_LAUNCH = 25


def with_java(_: Path) -> None:
    defer_collections()
    count, comma, first = os.environ.get("SEEDS", str(_COUNT)).partition(",")
    start = int(first) if comma else _FIRST
    seeds, done, agreed = range(start, start + int(count)), 0, 0
    for some in batched(seeds, _SEEDS_A_LAUNCH):
        programs = [*map(program, some)]
        for seed, each, right in zip(some, programs, on_java(programs), strict=True):
            flaws = {mode.name: _flaw(each, mode, right) for mode in (modes.INTERPRETED, *modes.TIERED)}
            agreed += not any(flaws.values())
            for mode in filter(flaws.get, flaws):
                print(f"  Seed {seed}, {mode}: {flaws[mode]}", flush=True)
        done += len(some)
        print(f"  {agreed} of {done} agree, up to seed {some[-1]}", flush=True)
    row("Generated programs that agree with java in every mode", 100 * agreed / done, "%", least=100)


def _flaw(each: Program, mode: Mode, right: list[str]) -> str | None:
    try:
        return None if on_the_jit(each, *mode.flags).lines == right else "it prints something else"
    except Exception as error:
        return repr(error)

"""What the benchmarks of the lab share: empty labs, clocks, and the form of a row."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

LAB = str(Path(sys.executable).with_name("lab"))


@dataclass
class Seconds:
    wall: float = 0
    cpu: float = 0  # Of this process alone.


@contextmanager
def timed() -> Iterator[Seconds]:
    seconds, wall, cpu = Seconds(), time.perf_counter(), time.process_time()
    yield seconds
    seconds.wall, seconds.cpu = time.perf_counter() - wall, time.process_time() - cpu


@contextmanager
def empty_lab(home: Path, **settings: object) -> Iterator[None]:
    """Point the environment at a new lab, and never at the one that the shell names."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("LAB_")}
    variables |= {f"LAB_{name.upper()}": str(value) for name, value in {"home": home, **settings}.items()}
    with mock.patch.dict(os.environ, variables, clear=True):
        yield


def trials(*whole: int) -> list[int]:
    """Those numbers, unless the environment asks for fewer, as with TRIALS=3,2."""
    asked = [*map(int, os.environ.get("TRIALS", "").replace(",", " ").split())]
    return [*asked, *whole[len(asked) :]][: len(whole)]


def row(what: str, figure: float, unit: str, *, most: float = 0, least: float = 0, beside: str = "") -> None:
    """Print a figure beside its target, which is either a most or a least."""
    met, target = (figure <= most, f"at most {most:g}") if most else (figure >= least, f"at least {least:g}")
    print(f"{what}: {figure:.3g} {unit} (target {target}: {'met' if met else 'MISSED'})", flush=True)
    if beside:
        print(f"  {beside}", flush=True)

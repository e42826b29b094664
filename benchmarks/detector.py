"""Score the change-point detector on labelled series.

    python benchmarks/detector.py [FILE] [--seed N] [--count N] [--nightly]

FILE has a JSON line `{"values": [...], "changes": [...]}` for each series. Without it, the series
are made here: quiet, stepped and drifting ones under each kind of noise. `--nightly` instead
asks about quiet series after each of their nights, as a schedule does.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lab.analysis.changepoints import Array, detect

MARGIN = 2
NIGHTS = 100


def correlated(shocks: Array, correlation: float) -> Array:
    echo = np.sqrt(1 - correlation**2) * correlation ** np.arange(len(shocks))
    return np.convolve(shocks, echo)[: len(shocks)]


NOISES: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_t(3, n) / np.sqrt(3),
    "skewed": lambda rng, n: rng.exponential(size=n),
    "two modes": lambda rng, n: rng.normal(0, 0.5, n) + 2 * (rng.random(n) < rng.uniform(0.1, 0.9)),
    "correlated 0.5": lambda rng, n: correlated(rng.normal(size=n), 0.5),
    "correlated 0.8, heavy tails": lambda rng, n: correlated(rng.standard_t(3, n) / np.sqrt(3), 0.8),
}


class Labelled(NamedTuple):
    values: list[float]
    changes: list[int]
    drifts: bool = False


def make_series(rng: np.random.Generator, noise: str, count: int) -> list[Labelled]:
    """A third are quiet, a third have steps of 2 to 15%, and a third drift by 5 to 15%."""
    made = []
    for number in range(count):
        length = int(rng.integers(60, 250))
        logs = NOISES[noise](rng, length) * rng.uniform(0.005, 0.03)
        changes = []
        if number % 3 == 1:
            changes = sorted(rng.choice(range(8, length - 8, 8), rng.integers(1, 4), replace=False).tolist())
            for change in changes:
                logs[change:] += rng.choice([-1, 1]) * rng.uniform(0.02, 0.15)
        elif number % 3 == 2:
            start = int(rng.integers(length - 40))
            logs[start:] += np.linspace(0, rng.choice([-1, 1]) * rng.uniform(0.05, 0.15), length - start)
        made.append(Labelled(np.exp(logs).tolist(), changes, drifts=number % 3 == 2))
    return made


def hits(truth: list[int], found: list[int]) -> int:
    """How many true steps have a found one of their own within the margin."""
    matched, last = 0, -1
    for change in sorted(truth):
        near = [at for at in found if at > last and abs(at - change) <= MARGIN]
        if near:
            matched, last = matched + 1, near[0]
    return matched


def report(name: str, labelled: list[Labelled]) -> None:
    started = time.process_time()
    results = [(series, detect(series.values)) for series in labelled]
    seconds = time.process_time() - started

    level = [(series, found) for series, found in results if not series.drifts]
    right = sum(hits(series.changes, [step.start for step in found.steps]) for series, found in level)
    reported = sum(len(found.steps) for _, found in level)
    expected = sum(len(series.changes) for series, _ in level)
    quiet = [found for series, found in level if not series.changes]
    drifting = [found for series, found in results if series.drifts]
    ratios = [
        (2 * right, reported + expected),
        (right, reported),
        (right, expected),
        (sum(len(found.steps) for found in quiet), len(quiet)),
        (sum(len(found.drifts) for found in quiet), len(quiet)),
        (sum(bool(found.drifts) for found in drifting), len(drifting)),
        (sum(bool(found.drifts or found.steps) for found in drifting), len(drifting)),
    ]
    cells = [f"{part / whole:.3f}" if whole else "" for part, whole in ratios]
    print("|", " | ".join([name, *cells, f"{1000 * seconds / len(labelled):.1f}"]), "|")


def replay(rng: np.random.Generator, noise: str, count: int) -> None:
    alarmed = 0
    for _ in range(count):
        values = np.exp(0.02 * NOISES[noise](rng, NIGHTS)).tolist()
        nightly = (detect(values[: night + 1]) for night in range(NIGHTS))
        alarmed += any(found.steps or found.drifts for found in nightly)
    print(f"{noise}: {alarmed} of {count} quiet series raised an alarm within {NIGHTS} nights")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the change-point detector on labelled series.")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=600, help="series for each kind of noise")
    parser.add_argument("--nightly", action="store_true", help="replay quiet series night by night")
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    if args.nightly:
        for noise in NOISES:
            replay(rng, noise, args.count)
        return

    print("| Series | F1 | Precision | Recall | False steps | False drifts | Drift named | Drift seen | ms |")
    print("|---" * 9 + "|")
    if args.file:
        rows = map(json.loads, args.file.read_bytes().splitlines())
        report(args.file.name, [Labelled(row["values"], row["changes"]) for row in rows])
    else:
        for noise in NOISES:
            report(noise, make_series(rng, noise, args.count))


if __name__ == "__main__":
    main()

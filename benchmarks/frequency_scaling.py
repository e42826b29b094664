"""How the time to analyse a control-flow graph grows with its blocks.

python benchmarks/frequency_scaling.py
"""

import random
import time
from collections.abc import Callable
from functools import partial
from timeit import repeat

from lab.compiler.flow.dominators import Dominators
from lab.compiler.flow.edges import Edges, targets_of
from lab.compiler.flow.frequency import ESTIMATORS, estimate

SIZES = (1_000, 3_000, 10_000)
TOLERANCE, MAX_ITERATIONS = 1e-9, 20


def chain(blocks: int, branch: Callable[[int], tuple[int, float] | None]) -> Edges:
    """Each block falls through to the next, unless it takes its branch."""
    edges: Edges = []
    for block in range(blocks - 1):
        if taken := branch(block):
            edges.append([(block + 1, 1 - taken[1]), (min(taken[0], blocks - 1), taken[1])])
        else:
            edges.append([(block + 1, 1.0)])
    return [*edges, []]


def no_loop(blocks: int) -> Edges:
    return chain(blocks, lambda block: (block + 2, 0.5) if block % 2 else None)


def loop_nests(blocks: int) -> Edges:
    """Nests five deep, one after another."""
    return chain(blocks, lambda block: (block + 9 - 2 * (block % 10), 0.9) if block % 10 >= 5 else None)


def small_regions(blocks: int) -> Edges:
    """Hot cycles with two entries, one after another."""
    return chain(blocks, lambda block: {0: (block + 2, 0.5), 3: (block - 2, 0.9999)}.get(block % 4))


def coroutine(blocks: int) -> Edges:
    """One hot loop, and a switch that resumes it at every tenth block."""
    edges = chain(blocks, lambda block: (1, 0.9999) if block == blocks - 2 else None)
    resume_points = range(1, blocks - 1, 10)
    edges[0] = [(block, 1 / len(resume_points)) for block in resume_points]
    return edges


def tangle(blocks: int) -> Edges:
    """Every block also jumps up to eight blocks either way, which nests regions ever deeper."""
    rng = random.Random(1)
    return chain(blocks, lambda block: (max(block + rng.randint(-8, 8), 0), 0.3))


def seconds(work: Callable[[], object], number: int = 1) -> float:
    return min(repeat(work, timer=time.process_time, number=number, repeat=5)) / number


def analyses(edges: Edges) -> dict[str, Callable[[], object]]:
    estimators = {name: partial(estimate, edges, name, TOLERANCE, MAX_ITERATIONS) for name in ESTIMATORS}
    return {**estimators, "dominators": partial(Dominators, targets_of(edges))}


def main() -> None:
    small = analyses(no_loop(16))
    print(f"CPU ms for {' / '.join(f'{size:,}' for size in SIZES)} blocks, the best of five\n")
    print("| Graph |", " | ".join(small), "|")
    print("|---" * (len(small) + 1) + "|")
    for shape in (no_loop, loop_nests, small_regions, coroutine, tangle):
        graphs = [analyses(shape(size)) for size in SIZES]
        cells = [" / ".join(f"{1e3 * seconds(graph[name]):.1f}" for graph in graphs) for name in small]
        print("|", shape.__name__.replace("_", " "), "|", " | ".join(cells), "|")
    print("\n16 blocks and no loop:")
    for name, work in small.items():
        print(f"  {name}: {1e6 * seconds(work, 1000):.0f} microseconds")


if __name__ == "__main__":
    main()

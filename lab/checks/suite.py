"""All checks, in batches that can each be made and run alone."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from lab.checks import modes
from lab.checks.driver import mains
from lab.checks.edges import (
    arithmetic,
    atomics,
    branches,
    classes,
    crowds,
    duties,
    frames,
    instructions,
    knowledge,
    loops,
    memory,
    operands,
    ranges,
    sequences,
    stale,
    surprises,
    sweeps,
)
from lab.checks.generated.programs import program
from lab.checks.java.classes import Class
from lab.checks.java.types import DOUBLE, FLOAT, INT, LONG
from lab.checks.kernels import Kernel, Program, batched
from lab.checks.modes import Mode

SEEDS_A_BATCH = 8

_KERNELS_A_PROGRAM = 50
"""More would save starts of the VM, but a crash loses a whole program."""
_SEEDED = re.compile(r"([a-z]+)-([0-9]{1,18})")


@dataclass(frozen=True)
class Batch:
    name: str
    mode: Mode
    programs: Callable[[], Iterable[Program]]
    is_fresh: bool = False  # Then nothing is known of the baseline, which runs all of it too.


def _edges(name: str, *generators: Callable[[], Iterable[Kernel]], mode: Mode = modes.EAGER) -> Batch:
    def programs() -> Iterator[Program]:
        kernels = chain.from_iterable(generator() for generator in generators)
        for number, some in enumerate(batched(kernels, _KERNELS_A_PROGRAM)):
            yield Program(f"{name.title()}{number}", some)

    return Batch(name, mode, programs)


def _seeded(mode: Mode, first: int) -> Batch:
    return Batch(f"{mode.name}-{first}", mode, lambda: map(program, range(first, first + SEEDS_A_BATCH)))


def generated(first: int) -> list[Batch]:
    """One for each mode, of the seeds from `first` up."""
    return [_seeded(mode, first + number * SEEDS_A_BATCH) for number, mode in enumerate(modes.TIERED)]


_FIXED = [
    _edges("memory", memory.elements, memory.offsets, memory.allocations, memory.stores, memory.aliases),
    _edges("ints", partial(arithmetic.kernels, INT)),
    _edges("longs", partial(arithmetic.kernels, LONG)),
    _edges("ranges", partial(ranges.kernels, INT), partial(ranges.kernels, LONG)),
    _edges("objects", sequences.kernels, stale.kernels),
    *generated(0),
    _edges("floats", partial(arithmetic.kernels, FLOAT), partial(arithmetic.kernels, DOUBLE)),
    _edges(
        "classes", classes.tests, classes.identities, classes.array_stores, classes.calls, atomics.kernels
    ),
    _edges("control", branches.conditions, branches.switches, branches.guarded, frames.kernels),
    _edges(
        "loops",
        sweeps.kernels,
        loops.whole_arrays,
        loops.counter_ranges,
        loops.moving_limits,
        loops.second_counters,
        loops.several_indices,
        loops.invariants,
    ),
    _edges(
        "rules",
        duties.kernels,
        knowledge.declared,
        knowledge.merged_constants,
        knowledge.carried,
        crowds.kernels,
    ),
    _edges("surprises", surprises.kernels, mode=modes.PROFILED),
    _edges(
        "instructions",
        instructions.intrinsics,
        instructions.choices,
        instructions.tables,
        operands.reads,
        operands.updates,
        operands.displacements,
    ),
]
BATCHES = {batch.name: batch for batch in _FIXED}
"""Those that every job runs. The longest come first, so that workers end together."""


def find(name: str) -> Batch | None:
    """One of BATCHES, or a mode and any first seed: `stressed-4000`."""
    parts = _SEEDED.fullmatch(name)
    seeded = (_seeded(mode, int(parts[2])) for mode in modes.TIERED if parts and mode.name == parts[1])
    return BATCHES.get(name) or next((replace(each, is_fresh=True) for each in seeded), None)


def jar(programs: Iterable[Program], drivers: Iterable[Class]) -> bytes:
    """The same classes always give the same bytes."""
    archive = io.BytesIO()
    needed = [*mains.shared_classes(), *(each for it in programs for each in it.classes()), *drivers]
    with zipfile.ZipFile(archive, "w") as files:
        for path, each in {each.path: each for each in needed}.items():
            files.writestr(zipfile.ZipInfo(path), bytes(each))
    return archive.getvalue()

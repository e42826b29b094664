"""Counts the instructions that a subject executes for some cases, without those of starting it."""

import platform
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import pairwise
from threading import Event

from lab.analysis.cases import OK
from lab.analysis.counts import Count, heaviest
from lab.errors import LabError
from lab.settings import settings
from lab.subjects.protocol import messages
from lab.subjects.protocol.conversation import Conversation, Launch, Workload
from lab.subjects.sandbox import counters, cpu, machine
from lab.subjects.sandbox.process import Pulse, SubjectError

_PULSE_SECONDS = 0.5


def counter_here() -> str | None:
    wanted = (name for name in counters.COUNTERS if settings().counter in (name, "auto"))
    return next(filter(counters.version, wanted), None)


def conditions(counter: str) -> list[str]:
    """What two counts must share to be compared. The C library chooses its routines by the processor."""
    return [str(counters.version(counter)), cpu.identity(), platform.python_version(), *platform.libc_ver()]


def count(
    side: tuple[Launch, Workload],
    cases: Sequence[str],
    flags: Mapping[str, Sequence[str]],
    counter: str,
    pulse: Pulse,
) -> Count:
    """Each metric of `flags` gets what a process with its flags executes beyond that of the one before."""
    launch, workload = side
    with Conversation(launch, workload, pulse) as subject:
        offers = "count" in subject.capabilities()
        own = subject.count(cases, counter) if offers else messages.Counted(type="counted")
    if own.instructions is not None:
        return Count(cases, dict.fromkeys(flags, own.instructions), heaviest(own.work))
    sides = [(launch, replace(workload, flags=[*workload.flags, *extra])) for extra in flags.values()]
    tallies = _side_by_side([(sides[0], []), *((side, cases) for side in sides)], counter, pulse)
    added = (max(0, after.instructions - before.instructions) for before, after in pairwise(tallies))
    work = own.work or ({} if len(flags) > 1 else tallies[-1].work)  # An old JIT's symbols are Python's.
    return Count(cases, dict(zip(flags, added, strict=True)), heaviest(work))


def _side_by_side(
    tasks: Sequence[tuple[tuple[Launch, Workload], Sequence[str]]], counter: str, pulse: Pulse
) -> list[counters.Tally]:
    """A count is the same however busy the machine is."""
    given_up = Event()

    def heed() -> None:
        if given_up.is_set():
            raise CancelledError

    with ThreadPoolExecutor(len(tasks)) as pool:
        futures = [pool.submit(_tally, side, cases, counter, heed) for side, cases in tasks]
        try:
            while wait(futures, _PULSE_SECONDS).not_done:
                pulse()
        finally:
            given_up.set()
    return [future.result() for future in futures]


def _tally(side: tuple[Launch, Workload], cases: Sequence[str], counter: str, pulse: Pulse) -> counters.Tally:
    with Conversation(*side, pulse) as subject:
        try:
            with counters.COUNTERS[counter](subject.folder) as tally:
                subject.start_behind(tally.prefix)
                for case in cases:
                    if (result := subject.time(case)).status != OK:
                        raise SubjectError(f"{case} failed when it was counted: {result.reason}")
                subject.finish()
        except LabError as error:
            raise SubjectError(str(error)) from None
        if subject.starts > 1:
            raise machine.MachineFault("the subject was killed while it was counted")
    return tally

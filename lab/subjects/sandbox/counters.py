"""Counts the instructions that a command and its children execute: by the kernel, or else by valgrind."""

import ctypes
import os
import platform
import shutil
import struct
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lab.errors import LabError

KERNEL, VALGRIND = "kernel", "valgrind"

_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
_EVENT = 0, 1  # Of the hardware; instructions.
_WITH_TIMES = 0b11  # How long it was meant to count, and how long it did.
# Off in this process, and on in each child from its exec. Neither the kernel's work nor a hypervisor's.
_DISABLED, _INHERIT, _USER_ONLY, _ENABLE_ON_EXEC = 1, 1 << 1, 0b11 << 5, 1 << 12
_CLOSE_ON_EXEC = 8
_MAX_REPORT_BYTES = 2**28


@dataclass
class Tally:
    """Start commands behind `prefix`. The rest is filled in once they have ended."""

    prefix: Sequence[str] = ()
    instructions: int = 0
    work: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # Program, function.


@contextmanager
def _by_kernel(folder: Path) -> Iterator[Tally]:
    flags = _DISABLED | _INHERIT | _USER_ONLY | _ENABLE_ON_EXEC
    attributes = struct.pack("IIQQQQQ16x", _EVENT[0], 64, _EVENT[1], 0, 0, _WITH_TIMES, flags)
    call = _PERF_EVENT_OPEN.get(platform.machine()) if sys.platform == "linux" else None
    this_thread_anywhere = map(ctypes.c_long, (0, -1, -1, _CLOSE_ON_EXEC))
    if not call or (event := ctypes.CDLL(None).syscall(call, attributes, *this_thread_anywhere)) < 0:
        raise LabError("The kernel has no counter of instructions here.")
    with os.fdopen(event, "rb", buffering=0) as counter:
        yield (tally := Tally())
        tally.instructions, enabled, running = struct.unpack("QQQ", counter.read(24))
    if running < enabled:  # As on a processor with two kinds of core.
        raise LabError("The kernel's counter was off for part of the time.")


@contextmanager
def _by_valgrind(folder: Path) -> Iterator[Tally]:
    options = "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes", "--vgdb=no", "--quiet"
    yield (tally := Tally(["valgrind", *options, f"--cachegrind-out-file={folder}/cachegrind.%p"]))
    if not (reports := list(folder.glob("cachegrind.*"))):
        raise LabError("valgrind left no count.")
    for report in reports:
        # The folder is the subject's, which may leave a link to what only the worker may read.
        if report.is_symlink() or not report.is_file() or report.stat().st_size > _MAX_REPORT_BYTES:
            raise LabError("valgrind's report cannot be read.")
        _read(report, tally)
        report.unlink()


def _read(report: Path, tally: Tally) -> None:
    program = function = ""
    for line in report.read_text(errors="replace").splitlines():
        match line.split(maxsplit=2):
            case ["cmd:", command, *_]:
                program = Path(command).name
            case ["fn=???"]:
                function = "code with no symbols"
            case _ if line.startswith("fn="):
                function = line.removeprefix("fn=")
            case [number, count] if number.isdecimal() and count.isdecimal():
                tally.work[program][function] += int(count)
                tally.instructions += int(count)


COUNTERS: dict[str, Callable[[Path], AbstractContextManager[Tally]]] = {
    KERNEL: _by_kernel,
    VALGRIND: _by_valgrind,
}
"""Best first. Each takes a folder that the commands can write to."""


@cache
def version(counter: str) -> str | None:
    """As a job names it. None if it does not work on this machine."""
    with suppress(LabError, subprocess.CalledProcessError):
        if counter == KERNEL:
            with _by_kernel(Path()) as tally:
                subprocess.run([sys.executable, "-I", "-S", "-c", ""], check=True)
            return "the kernel's counter" if tally.instructions else None
        if program := shutil.which("valgrind", path=os.defpath):
            return subprocess.check_output([program, "--version"], text=True).strip().replace("-", " ", 1)
    return None

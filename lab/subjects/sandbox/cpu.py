"""Which kind of CPU this is. Timings from different kinds are never compared."""

import ctypes
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

# Neither the host's name nor its cores nor the clock just now: a new container is not a new CPU.
_X86 = ("cpu family", "model", "stepping")
_ARM = ("CPU implementer", "CPU part", "CPU variant", "CPU revision")


@cache
def identity() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(
            ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True
        ).strip()
    return describe(Path("/proc/cpuinfo").read_text(), platform.machine())


@cache
def has_popcnt() -> bool:
    """Of an x86-64. A virtual machine may hide the instruction, but every Mac has it."""
    return sys.platform != "linux" or "popcnt" in Path("/proc/cpuinfo").read_text().split()


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and the processes that it starts, on its present core. Cores differ in speed."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {ctypes.CDLL(None).sched_getcpu()})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def seconds_of(pid: int) -> float:
    """The CPU time of a live process, in all its threads. Only Linux tells; elsewhere this is the clock."""
    return time.clock_gettime(~pid << 3 | 2) if sys.platform == "linux" else time.monotonic()  # getcpuclockid


def seconds_of_children() -> float:
    """The CPU time of all that this process has started and waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def describe(cpuinfo: str, machine: str) -> str:
    fields: dict[str, set[str]] = {}
    for line in cpuinfo.splitlines():
        key, _, value = line.partition(":")
        fields.setdefault(key.strip(), set()).add(" ".join(value.split()))
    name = "+".join(sorted(fields.get("model name", [machine])))
    numbers = ["+".join(sorted(fields[key])) for key in (*_X86, *_ARM) if key in fields]
    return f"{name} ({'/'.join(numbers)})" if numbers else name

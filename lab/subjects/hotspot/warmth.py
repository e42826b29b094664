"""Times a program on HotSpot once it is compiled, by calling its main again and again in one JVM."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from lab.analysis.metrics import COLD, RUN_TIME
from lab.subjects.sandbox import cpu

JAR = Path(__file__).with_name("warm.jar")


def metrics(java: Sequence[str], program: Sequence[str], variables: Mapping[str, str]) -> dict[str, float]:
    """CPU time of one call, in all threads. `java` has JAR on its class path; `program` has its arguments.

    A program that exits or throws cannot be called again. It is timed cold, as a whole process.
    """
    with tempfile.TemporaryDirectory() as folder:
        if warm := _warm([*java, "jitlab.Warm", *program], folder, variables):
            return {RUN_TIME: warm}
        before = cpu.seconds_of_children()
        quiet = subprocess.DEVNULL
        subprocess.run([*java, *program], stdin=quiet, stdout=quiet, stderr=quiet, cwd=folder, env=variables)
        return {RUN_TIME: cpu.seconds_of_children() - before, COLD: 1}


def _warm(command: Sequence[str], folder: str, variables: Mapping[str, str]) -> float | None:
    if sys.platform != "linux":
        return None
    pipe, readings = subprocess.PIPE, []
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, env=variables, bufsize=0
    ) as jvm:
        assert jvm.stdin and jvm.stdout
        for line in jvm.stdout:
            if line.startswith(b"calls ") and (calls := line[6:].strip()).isdigit():
                readings.append((cpu.seconds_of(jvm.pid), int(calls)))
                jvm.stdin.write(b"\n")
    if len(readings) != 2:
        return None
    (start, _), (end, count) = readings
    return (end - start) / count

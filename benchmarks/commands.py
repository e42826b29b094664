"""Commands as a user types them, by the clock."""

import json
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx

from benchmarks.harness import LAB, empty_lab, row, timed
from tests.java import system_jar
from tests.servers import free_port, running, wait_until

# It changes the code of few methods, so both sides are the same amount of work.
PATCH = "-XX:FrequencyEstimator=single-pass"
ROUNDS = 3
QUIET = {"stdout": subprocess.DEVNULL}


def help_text(_: Path) -> None:
    times = []
    for _attempt in range(11):
        with timed() as seconds:
            subprocess.run([LAB, "--help"], check=True, **QUIET)
        times.append(seconds.wall)
    row("lab --help", median(times), "s", most=0.3)


def first_alert(scratch: Path) -> None:
    port = free_port()

    def has_alert() -> bool:
        time.sleep(0.25)
        return bool(httpx.get(f"http://127.0.0.1:{port}/api/alerts").json()["items"])

    with empty_lab(scratch), running([LAB, "serve", f"--port={port}"], **QUIET), timed() as seconds:
        wait_until(has_alert, "the first alert", ignoring=[httpx.TransportError], seconds=600)
    row("From `lab serve` to the demo's first alert", seconds.wall, "s", most=60)


def compare_guava(scratch: Path) -> None:
    """A shared machine's speed wanders by more than the targets allow, so each time is a median."""
    jar, rounds = system_jar("guava"), []
    for number in range(ROUNDS):
        labs = (_cold_compare(jar, scratch / f"{number}-{workers}", workers) for workers in (2, 1))
        rounds.append([_side_by_side(jar), *labs])
        print("  plain {:.1f} s, two workers {:.1f} s, one {:.1f} s".format(*rounds[-1]), flush=True)
    plain, two, one = map(median, zip(*rounds, strict=True))
    beside = f"{two:.1f} s; two `lab jit measure` side by side {plain:.1f} s"
    row("A cold `lab compare` on guava", two / plain, "times the plain processes", most=1.15, beside=beside)
    row("Two workers against one", one / two, "times as fast", least=1.8, beside=f"one worker {one:.1f} s")


def _side_by_side(jar: Path) -> float:
    with timed() as seconds:
        sides = [subprocess.Popen([LAB, "jit", "measure", jar, *flags], **QUIET) for flags in ([], [PATCH])]
        codes = [side.wait() for side in sides]
    assert codes == [0, 0], codes
    return seconds.wall


def _cold_compare(jar: Path, home: Path, workers: int) -> float:
    """Neither side has been measured, and the worker has only just started. Timing pairs are off."""
    with empty_lab(home, timing_seconds=0, checks="none"), ExitStack() as stack:
        subprocess.run([LAB, "corpus", "add", "guava", jar], check=True, capture_output=True)
        port = free_port()
        stack.enter_context(running([LAB, "serve", "--no-demo", f"--{port=}", f"--{workers=}"], **QUIET))
        health = f"http://127.0.0.1:{port}/api/health"
        wait_until(lambda: httpx.get(health).json()["workers"], "a worker", ignoring=[httpx.TransportError])
        with timed() as seconds:
            command = [LAB, "compare", "--corpus=guava", f"--flag={PATCH}", "--format=json"]
            done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 1) and json.loads(done.stdout)["cases"]["compared"], done.stderr
    return seconds.wall

"""Keeps the lab's processes running, and lets none of them outlive the command that started them."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

log = logging.getLogger(__name__)

GRACE_SECONDS = 5
POLL_SECONDS = 0.2
LONGEST_DELAY_SECONDS = 30

# Leads the process group. Its input ends when the supervisor dies, even by `kill -9`, and it ends the group.
GUARD = ["sh", "-c", f'trap "" TERM; read -r _; kill -TERM 0; sleep {GRACE_SECONDS}; kill -KILL 0']


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    sockets: Sequence[int] = ()
    """File descriptors that the program inherits."""


class _Child:
    """A program that is started again when it exits, less eagerly each time that it exits soon."""

    def __init__(self, program: Program, group: int) -> None:
        self.program = program
        self.group = group
        self.delay = POLL_SECONDS
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.restart_at: float | None = None
        self.process = subprocess.Popen(
            self.program.command,
            stdin=subprocess.DEVNULL,
            stdout=2,  # Standard output is kept for the command's own result.
            pass_fds=self.program.sockets,
            process_group=self.group,
        )

    def tend(self) -> None:
        now = time.monotonic()
        if self.restart_at is not None:
            if now >= self.restart_at:
                self.start()
        elif (status := self.process.poll()) is not None:
            was_healthy = now - self.started_at > LONGEST_DELAY_SECONDS
            self.delay = POLL_SECONDS if was_healthy else min(2 * self.delay, LONGEST_DELAY_SECONDS)
            self.restart_at = now + self.delay
            log.warning("The %s exited with status %d. Starting it again.", self.program.name, status)


@contextmanager
def supervised(programs: Sequence[Program], *, gently: bool = True) -> Iterator[None]:
    """Run `programs` in the background until the block ends. Then they are asked to stop, or just killed."""
    children: list[_Child] = []
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(POLL_SECONDS):
            for child in children:
                child.tend()

    watcher = threading.Thread(target=watch, daemon=True)
    with subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
        watcher.start()
        try:
            children.extend(_Child(program, guard.pid) for program in programs)
            yield
        finally:
            stopping.set()
            watcher.join()
            _stop([child.process for child in children], guard.pid, gently)


def _stop(processes: Sequence[subprocess.Popen[bytes]], group: int, gently: bool) -> None:
    try:
        if gently:
            for process in processes:
                process.terminate()
            deadline = time.monotonic() + GRACE_SECONDS
            for process in processes:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(0, deadline - time.monotonic()))
    finally:
        os.killpg(group, signal.SIGKILL)
        for process in processes:
            process.wait()

"""Runs a shell command, and keeps its CPU time and a bounded part of what it prints."""

import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from lab.subjects.sandbox import cpu

# Escaped as JSON, this much still fits a line of the protocol.
OUTPUT_BYTES = 8 * 2**20
_MESSAGE_BYTES = 1500
_SHELL = "/bin/sh"
_CANNOT_EXECUTE = (126, 127)


class Stream:
    """The start and the end of what was printed, and a digest of it all."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._start = bytearray()
        self._end = b""
        self._size = 0
        self._digest = sha256()

    def add(self, chunk: bytes) -> None:
        room = self._limit - len(self._start)
        self._start += chunk[:room]
        self._end = (self._end + chunk[room:])[-_MESSAGE_BYTES:]
        self._size += len(chunk)
        self._digest.update(chunk)

    def text(self) -> str:
        """Two streams that differ, even in what was left out, have different texts."""
        gap = ""
        if left_out := self._size - len(self._start) - len(self._end):
            gap = f"\n[{left_out} bytes left out; the SHA-256 of all is {self._digest.hexdigest()}]\n"
        return (self._start + gap.encode() + self._end).decode(errors="backslashreplace")


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    errors: str
    seconds: float

    @property
    def killed_by(self) -> str | None:
        """A shell that outlives the command exits with 128 + the signal. So may a program, but in silence."""
        for number in signal.valid_signals():
            name = signal.strsignal(number) or f"signal {number}"
            if self.code == -number or (self.code == 128 + number and name in self.errors[-200:]):
                return name
        return None

    @property
    def started(self) -> bool:
        return self.code not in _CANNOT_EXECUTE or not self.errors.startswith(f"{_SHELL}: ")

    def report(self, who: str) -> str:
        ending = f"was killed: {self.killed_by}" if self.killed_by else f"exited with code {self.code}"
        return "\n".join(filter(None, [f"{who} {ending}", self.errors.strip(), self.last_output]))

    @property
    def last_output(self) -> str:
        return self.output[-_MESSAGE_BYTES:].strip()


def run(command: str, folder: Path, prefix: Sequence[str] = ()) -> Finished:
    variables = {"SOURCE_DATE_EPOCH": "0", **os.environ}  # It fixes __DATE__ and __TIME__.
    output, errors = Stream(OUTPUT_BYTES), Stream(_MESSAGE_BYTES)
    before = cpu.seconds_of_children()
    with (
        subprocess.Popen(
            [*prefix, _SHELL, "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=variables,
        ) as process,
        selectors.DefaultSelector() as pipes,
    ):
        assert process.stdout and process.stderr
        pipes.register(process.stdout, selectors.EVENT_READ, output)
        pipes.register(process.stderr, selectors.EVENT_READ, errors)
        while pipes.get_map():
            for pipe, _ in pipes.select():
                if chunk := os.read(pipe.fd, 2**16):
                    pipe.data.add(chunk)
                else:
                    pipes.unregister(pipe.fileobj)
    return Finished(process.returncode, output.text(), errors.text(), cpu.seconds_of_children() - before)

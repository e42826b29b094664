"""A subject's process, as a line in and a line out. It is not trusted to answer, to stop or to be brief."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from lab.errors import LabError
from lab.subjects.sandbox.confinement import Sandbox, isolation

MAX_LINE_BYTES = 64 * 2**20
_LOG_BYTES = 8000
_CHUNK_BYTES = 2**16
_PULSE_SECONDS = 0.5
_EXIT_SECONDS = 3

Pulse = Callable[[], None]  # Called often during slow work, to keep its lease.


class SubjectError(LabError):
    """The subject did not do what it was asked."""


class SubjectBroke(SubjectError):
    """Its process died or left the protocol, and is of no more use."""


class SubjectTimedOut(SubjectBroke):
    pass


class SubjectKilled(SubjectBroke):
    """By a signal that, as a rule, comes from outside: from a person, or a kernel that is short of memory."""


class Process:
    def __init__(self, command: Sequence[str], variables: Mapping[str, str], sandbox: Sandbox) -> None:
        self._output = bytearray()
        self._log = b""
        folder = sandbox.folder
        environment = {"PATH": os.defpath, "LC_ALL": "C.UTF-8", "HOME": str(folder), "TMPDIR": str(folder)}
        self._process = subprocess.Popen(
            sandbox.wrap(command, isolation()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**environment, **variables},
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in pipes)
        for pipe in pipes:
            os.set_blocking(pipe.fileno(), False)

    def exchange(self, request: bytes, seconds: float, pulse: Pulse = lambda: None) -> bytes:
        """Send `request`, which may be empty, and return the next line.

        `pulse` is called at least twice a second during the wait, and may raise to end it.
        """
        deadline = time.monotonic() + seconds
        pipes = select.poll()
        pipes.register(self._stdout, select.POLLIN)
        pipes.register(self._stderr, select.POLLIN)
        if request := request and self._write(request):
            pipes.register(self._stdin, select.POLLOUT)
        complete = b"\n" in self._output
        while not complete:
            pulse()
            if (left := deadline - time.monotonic()) <= 0:
                raise SubjectTimedOut(f"no answer within {seconds:g} seconds")
            ready = dict(pipes.poll(1000 * min(left, _PULSE_SECONDS)))
            if self._stdin in ready and not (request := self._write(request)):
                pipes.unregister(self._stdin)
            if self._stderr in ready and not self._read_log():
                pipes.unregister(self._stderr)
            if self._stdout in ready:
                complete = self._read_output()
        line, _, self._output = self._output.partition(b"\n")
        return bytes(line)

    def finish(self, seconds: float, pulse: Pulse) -> None:
        """End its input, and wait until it has ended by itself."""
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(SubjectBroke):
            self.exchange(b"", seconds, pulse)
        if self._process.poll() != 0:
            raise SubjectBroke(f"the subject did not end well\n{self.log}".strip())

    @property
    def log(self) -> str:
        """The end of its standard error, as far as it has been read."""
        return self._log.decode(errors="replace")

    def whole_log(self) -> str:
        """With what still waits in the pipe."""
        with suppress(BlockingIOError):
            self._read_log()
        return self.log

    def close(self) -> None:
        """End the subject and whatever it started."""
        with self._process, suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _write(self, request: bytes) -> bytes:
        """Return what did not fit into the pipe."""
        try:
            return request[os.write(self._stdin, request) :]
        except BlockingIOError:
            return request
        except BrokenPipeError:
            return b""  # The end of its output will tell why.

    def _read_log(self) -> bool:
        chunk = os.read(self._stderr, _CHUNK_BYTES)
        self._log = (self._log + chunk)[-_LOG_BYTES:]
        return bool(chunk)

    def _read_output(self) -> bool:
        """Whether a line is now complete."""
        if not (chunk := os.read(self._stdout, _CHUNK_BYTES)):
            raise self._last_words()
        self._output += chunk
        if len(self._output) > MAX_LINE_BYTES:
            raise SubjectBroke(f"the subject wrote a line of more than {MAX_LINE_BYTES // 2**20} MB")
        return b"\n" in chunk

    def _last_words(self) -> SubjectBroke:
        cause = None
        try:
            code = self._process.wait(_EXIT_SECONDS)
            # The launcher reports a signal as a shell does, unless it got the signal itself.
            cause = next((each for each in signal.Signals if code in (-each, 128 + each)), None)
            ending = f"was killed: {signal.strsignal(cause)}" if cause else f"exited with code {code}"
        except subprocess.TimeoutExpired:
            ending = "closed its output"
        error = SubjectKilled if cause in (signal.SIGKILL, signal.SIGTERM) else SubjectBroke
        return error(f"the subject {ending}\n{self.whole_log()}".strip())

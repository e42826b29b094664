"""A conversation with a subject, which goes on in a new process when one dies."""

import json
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from lab.settings import settings
from lab.subjects import protocol
from lab.subjects.own_tests import build_own_tests
from lab.subjects.process import Process, SubjectBroke, SubjectError, SubjectKilled
from lab.subjects.sandbox import Sandbox
from lab.subjects.source import Source

M = TypeVar("M", bound=BaseModel)

# Starting, opening, listing and interpreting may each take this many times as long as a case.
_SLOW_REQUEST = 5
# A subject that is killed has not failed its case, unless that happens every time.
_KILLINGS_FORGIVEN = 2
_PRECOMPILE = "import compileall; compileall.compile_dir('.', quiet=2); print()"

MAX_PROFILE_BYTES = 64 * 2**20


class SubjectUnusable(SubjectError):
    """It cannot start or open the corpus, so no case can be measured."""


@dataclass(frozen=True)
class Launch:
    """How to start one patch of a subject."""

    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    source_hash: str | None = None  # What its hello must say.
    readable: Sequence[Path] = ()  # What it reads, besides the system's folders and the workload's files.
    forks: bool = True  # Whether it may start other processes.

    @classmethod
    def of_jit(cls, root: Path, source_hash: str) -> "Launch":
        """`root` is where `install` put it."""
        variables = {"PYTHONPATH": str(root), "PYTHONHASHSEED": "0", "PYTHONFAULTHANDLER": "1"}
        command = [sys.executable, "-P", "-m", "lab.compiler.subject"]
        return cls(command, variables, source_hash, readable=[root], forks=False)


def install(source: Source, root: Path) -> None:
    """Write the JIT's source with its bytecode, which a subject cannot save and would make at every start."""
    source.write(root)
    build_own_tests(source, root)
    sandbox = Sandbox(root, settings().subject_megabytes, forks=False)
    command = [sys.executable, "-I", "-c", _PRECOMPILE]
    with suppress(SubjectBroke), closing(Process(command, {}, sandbox)) as process:
        process.exchange(b"", settings().lease_seconds / 2)  # Without it, a start is only slower.


@dataclass(frozen=True)
class Workload:
    """The `open` request."""

    classes: Sequence[Path]
    classpath: Sequence[Path] = ()
    programs: Sequence[str] = ()
    flags: Sequence[str] = ()
    recorded_profile: Path | None = None
    fresh_profiles: Sequence[Path] = ()

    @property
    def files(self) -> list[Path]:
        return [*self.classes, *self.classpath, *self.fresh_profiles, *filter(None, [self.recorded_profile])]


class Subject:
    """A context manager. Requests raise SubjectError, and start a process when there is none."""

    def __init__(self, launch: Launch, workload: Workload, pulse: Callable[[], None] = lambda: None) -> None:
        self._launch = launch
        self._workload = workload
        self.pulse = pulse
        self._scratch = tempfile.TemporaryDirectory(prefix="lab-subject-", ignore_cleanup_errors=True)
        self._settings = settings()
        self._process: Process | None = None
        self.metrics: list[protocol.Declared] | None = None  # From its hello.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop()
        self._scratch.cleanup()

    def cases(self, *, osr: bool, own_tests: bool = False) -> protocol.Cases:
        return self._ask({"type": "list", "osr": osr, "own_tests": own_tests}, protocol.Cases, _SLOW_REQUEST)

    def profile(self, program: str) -> bytes:
        """Interpret a program, and return its profile."""
        path = Path(self._scratch.name, "profile")
        request = {"type": "profile", "program": program, "save": path}
        reply = self._ask(request, protocol.Profiled, _SLOW_REQUEST)
        if reply.status != "ok":
            raise SubjectError(reply.reason or "the subject wrote no profile")
        return _take_profile(path)

    def measure(self, case: str) -> protocol.Result:
        result = self._ask({"type": "measure", "case": case}, protocol.Result)
        if result.case != case:
            self._stop()
            raise SubjectBroke(f"the subject answered for {result.case} instead")
        return result

    def explain(self, case: str) -> protocol.Explanation:
        return self._ask({"type": "explain", "case": case}, protocol.Explanation, _SLOW_REQUEST)

    def _ask(self, request: Mapping[str, object], reply: type[M], patience: int = 1) -> M:
        for _ in range(_KILLINGS_FORGIVEN):
            with suppress(SubjectKilled):
                return self._ask_once(request, reply, patience)
        return self._ask_once(request, reply, patience)

    def _ask_once(self, request: Mapping[str, object] | None, reply: type[M], patience: int) -> M:
        process = self._process or self._start()
        line = json.dumps(request, default=str).encode() + b"\n" if request else b""
        try:
            return _parse(process.exchange(line, patience * self._settings.case_seconds, self.pulse), reply)
        except SubjectBroke:
            self._stop()
            raise

    def _start(self) -> Process:
        launch = self._launch
        readable = [*launch.readable, *self._workload.files]
        sandbox = Sandbox(Path(self._scratch.name), self._settings.subject_megabytes, readable, launch.forks)
        self._process = process = Process(launch.command, launch.variables, sandbox)
        doing = "The subject did not start"
        try:
            hello = self._ask_once(None, protocol.Hello, _SLOW_REQUEST)
            if hello.protocol != protocol.VERSION:
                raise SubjectError(f"it speaks protocol {hello.protocol}, and this lab {protocol.VERSION}")
            if launch.source_hash not in (None, hello.source_hash):
                raise SubjectError(f"it loaded the source {hello.source_hash}, not {launch.source_hash}")
            self.metrics = hello.metrics
            doing = "The corpus cannot be opened"
            self._ask_once({"type": "open", **vars(self._workload)}, protocol.Ready, _SLOW_REQUEST)
        except SubjectKilled:
            raise
        except SubjectError as error:
            self._stop()
            raise SubjectUnusable(f"{doing}: {error}") from None
        return process

    def _stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def _take_profile(path: Path) -> bytes:
    """The subject still runs, and could swap the file for a link to what only the worker may read."""
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise SubjectError("the subject wrote no profile")
            data = file.read(MAX_PROFILE_BYTES + 1)
        path.unlink()
    except OSError:
        raise SubjectError("the subject wrote no profile") from None
    if len(data) > MAX_PROFILE_BYTES:
        raise SubjectError(f"its profile is larger than the limit of {MAX_PROFILE_BYTES // 2**20} MB")
    return data


def _parse(line: bytes, expected: type[M]) -> M:
    try:
        # Not pydantic's own parser, which refuses the lone surrogates that a Java string may hold.
        message = json.loads(line)
        if isinstance(message, dict) and message.get("type") == "error":
            raise SubjectError(str(message.get("reason")))
        return expected.model_validate(message)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "reply"
        raise SubjectBroke(f"the subject broke the protocol: {where}: {problem['msg']}") from None
    except (ValueError, RecursionError):
        raise SubjectBroke(
            f"the subject printed what is not JSON: {line[:200].decode(errors='replace')}"
        ) from None

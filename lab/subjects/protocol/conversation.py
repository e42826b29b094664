"""A conversation with a subject, which goes on in a new process when one dies."""

import json
import os
import stat
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from lab.settings import settings
from lab.subjects.protocol import messages
from lab.subjects.sandbox import machine
from lab.subjects.sandbox.confinement import Sandbox
from lab.subjects.sandbox.process import Process, Pulse, SubjectBroke, SubjectError, SubjectKilled

M = TypeVar("M", bound=BaseModel)

# Starting, opening, listing and interpreting may each take this many times as long as a case.
_SLOW_REQUEST = 5
# A subject that is killed has not failed its case, unless that happens every time.
_KILLINGS_FORGIVEN = 2
_HELLO_SECONDS = 10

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
    shares_tmp: bool = False


@dataclass(frozen=True)
class Workload:
    """The `open` request."""

    classes: Sequence[Path]
    classpath: Sequence[Path] = ()
    programs: Sequence[str] = ()
    flags: Sequence[str] = ()
    recorded_profile: Path | None = None
    fresh_profiles: Sequence[Path] = ()
    arguments: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By program.
    library: Path | None = None  # A JDK's, packed.

    @property
    def files(self) -> list[Path]:
        return [
            *self.classes,
            *self.classpath,
            *self.fresh_profiles,
            *filter(None, [self.recorded_profile, self.library]),
        ]


class Conversation:
    """A context manager. Requests raise SubjectError or MachineFault, and start a process if need be."""

    def __init__(self, launch: Launch, workload: Workload, pulse: Pulse = lambda: None) -> None:
        self._launch = launch
        self._workload = workload
        self.pulse = pulse
        self._scratch = tempfile.TemporaryDirectory(prefix="lab-subject-", ignore_cleanup_errors=True)
        self._settings = settings()
        self._process: Process | None = None
        self.metrics: list[messages.Declared] | None = None  # From its hello.
        self._capabilities: list[str] | None = None
        self.bytes_read = 0
        self.folder = Path(self._scratch.name)
        self.starts = 0
        self.seconds = 0.0  # That the last request took, by the clock.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.stop()
        self._scratch.cleanup()

    def reopen(self, workload: Workload) -> None:
        """For the built-in JIT, which takes a second `open`. The new files must be in `folder`."""
        self._workload = workload
        if self._process:
            self._ask({"type": "open", **vars(workload)}, messages.Ready, _SLOW_REQUEST)
        else:
            self._start()

    def cases(self, *, osr: bool, own_tests: bool = False) -> messages.Cases:
        return self._ask({"type": "list", "osr": osr, "own_tests": own_tests}, messages.Cases, _SLOW_REQUEST)

    def profile(self, program: str) -> bytes:
        """Interpret a program, and return its profile."""
        path = self.folder / "profile"
        request = {"type": "profile", "program": program, "save": path}
        reply = self._ask(request, messages.Profiled, _SLOW_REQUEST)
        if reply.status != "ok":
            self._blame_machine(reply.reason)
            raise SubjectError(reply.reason or "the subject wrote no profile")
        return _take_profile(path)

    def measure(self, case: str, patience: float = 1) -> messages.Result:
        return self._measure(case, {}, patience)

    def _measure(self, case: str, hints: Mapping[str, bool], patience: float = 1) -> messages.Result:
        result = self._ask({"type": "measure", "case": case, **hints}, messages.Result, patience)
        if result.case != case:
            self.stop()
            raise SubjectBroke(f"the subject answered for {result.case} instead")
        if failures := [each.reason or "" for each in (result, *result.parts) if each.status == "crash"]:
            self._blame_machine("\n".join(failures))
        elif result.exit_code:
            self._blame_machine(None)
        return result

    def time(self, case: str) -> messages.Result:
        """Measure it for its times alone."""
        return self._measure(case, {"timing": True} if "timing" in self.capabilities() else {})

    def count(self, cases: Sequence[str], counter: str) -> messages.Counted:
        request = {"type": "count", "cases": cases, "counter": counter}
        return self._ask(request, messages.Counted, _SLOW_REQUEST)

    def start_behind(self, prefix: Sequence[str]) -> None:
        self._launch = replace(self._launch, command=[*prefix, *self._launch.command])
        self._start()

    def finish(self) -> None:
        """Let it end by itself."""
        assert self._process
        self._process.finish(self._settings.case_seconds, self.pulse)

    def explain(self, case: str, part: str | None = None) -> messages.Explanation:
        request = {"type": "explain", "case": case, **({"part": part} if part else {})}
        return self._ask(request, messages.Explanation, _SLOW_REQUEST)

    def break_down(self, program: str) -> messages.Breakdown:
        return self._ask({"type": "explain", "case": program}, messages.Breakdown, _SLOW_REQUEST)

    def explain_in(self, program: str, method: str, compilation: int | None) -> messages.ExplanationInProgram:
        request = {"type": "explain", "case": program, "method": method, "compilation": compilation}
        return self._ask(request, messages.ExplanationInProgram, _SLOW_REQUEST)

    def capabilities(self) -> list[str]:
        """Those of its hello."""
        if self._capabilities is None:
            self._start()
        return self._capabilities or []

    def invent(self, case: str, patience: float, calls: Sequence[object] = ()) -> messages.Invented:
        request = {"type": "invent", "case": case, **({"calls": calls} if calls else {})}
        return self._ask(request, messages.Invented, patience)

    def call(self, case: str, calls: Sequence[object], patience: float) -> messages.Called:
        return self._ask({"type": "call", "case": case, "calls": calls}, messages.Called, patience)

    def _ask(self, request: Mapping[str, object], reply: type[M], patience: float = 1) -> M:
        try:
            for _ in range(_KILLINGS_FORGIVEN):
                with suppress(SubjectKilled):
                    return self._ask_once(request, reply, patience)
            return self._ask_once(request, reply, patience)
        except SubjectError as error:
            self._blame_machine(str(error))
            raise

    def _ask_once(self, request: Mapping[str, object] | None, reply: type[M], patience: float) -> M:
        process = self._process or self._start()
        line = json.dumps(request, default=str).encode() + b"\n" if request else b""
        try:
            asked = time.monotonic()
            answer = process.exchange(line, patience * self._settings.case_seconds, self.pulse)
            self.seconds = time.monotonic() - asked
            self.bytes_read += len(answer)
            return _parse(answer, reply)
        except SubjectBroke:
            self.stop()
            raise

    def _blame_machine(self, failure: str | None) -> None:
        machine.check(self.folder, failure)

    def _start(self) -> Process:
        launch = self._launch
        self._process = process = _process_of(launch, self.folder, self._workload.files)
        self.starts += 1
        doing = "The subject did not start"
        try:
            hello = self._ask_once(None, messages.Hello, _SLOW_REQUEST)
            if hello.protocol != messages.VERSION:
                raise SubjectError(f"it speaks protocol {hello.protocol}, and this lab {messages.VERSION}")
            if launch.source_hash not in (None, hello.source_hash):
                raise SubjectError(f"it loaded the source {hello.source_hash}, not {launch.source_hash}")
            self.metrics, self._capabilities = hello.metrics, hello.capabilities
            doing = "The corpus cannot be opened"
            if self._workload.arguments and "arguments" not in hello.capabilities:
                raise SubjectError("its programs have arguments, and this compiler would run them with none")
            if self._workload.library and "library" not in hello.capabilities:
                raise SubjectError("it runs on a JDK's class library, and this compiler cannot load one")
            self._ask_once({"type": "open", **vars(self._workload)}, messages.Ready, _SLOW_REQUEST)
        except SubjectKilled:
            raise
        except SubjectError as error:
            self.stop()
            raise SubjectUnusable(f"{doing}: {error}") from None
        return process

    def stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def hello_of(launch: Launch) -> messages.Hello:
    with tempfile.TemporaryDirectory() as scratch, closing(_process_of(launch, Path(scratch))) as process:
        return _parse(process.exchange(b"", _HELLO_SECONDS), messages.Hello)


def _process_of(launch: Launch, folder: Path, files: Sequence[Path] = ()) -> Process:
    readable = [*launch.readable, *files]
    sandbox = Sandbox(folder, settings().subject_megabytes, readable, launch.forks, launch.shares_tmp)
    return Process(launch.command, launch.variables, sandbox)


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

"""A conversation with a subject, which goes on in a new process when one dies."""

import json
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from lab.settings import settings
from lab.subjects import protocol
from lab.subjects.process import Process, SubjectBroke, SubjectError

M = TypeVar("M", bound=BaseModel)

# Starting, opening, listing and interpreting may each take this many times as long as a case.
_SLOW_REQUEST = 5


class SubjectUnusable(SubjectError):
    """It cannot start or open the corpus, so no case can be measured."""


@dataclass(frozen=True)
class Launch:
    """How to start one patch of a subject."""

    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    source_hash: str | None = None  # What its hello must say.

    @classmethod
    def of_jit(cls, root: Path, source_hash: str) -> "Launch":
        """`root` is where `Source.write` put it."""
        variables = {"PYTHONPATH": str(root), "PYTHONHASHSEED": "0", "PYTHONFAULTHANDLER": "1"}
        return cls([sys.executable, "-P", "-m", "lab.compiler.subject"], variables, source_hash)


@dataclass(frozen=True)
class Workload:
    """The `open` request."""

    classes: Sequence[Path]
    classpath: Sequence[Path] = ()
    programs: Sequence[str] = ()
    flags: Sequence[str] = ()
    recorded_profile: Path | None = None
    fresh_profiles: Sequence[Path] = ()


class Subject:
    """A context manager. Requests raise SubjectError, and start a process when there is none."""

    def __init__(self, launch: Launch, workload: Workload, pulse: Callable[[], None] = lambda: None) -> None:
        self._launch = launch
        self._workload = workload
        self._pulse = pulse
        self._settings = settings()
        self._process: Process | None = None

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="lab-subject-", ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def cases(self, *, osr: bool) -> protocol.Cases:
        return self._ask({"type": "list", "osr": osr}, protocol.Cases, _SLOW_REQUEST)

    def profile(self, program: str) -> bytes:
        """Interpret a program, and return its profile."""
        path = Path(self._scratch.name, "profile")
        request = {"type": "profile", "program": program, "save": path}
        reply = self._ask(request, protocol.Profiled, _SLOW_REQUEST)
        if reply.status != "ok" or not path.is_file() or path.is_symlink():
            raise SubjectError(reply.reason or "the subject wrote no profile")
        data = path.read_bytes()
        path.unlink()
        return data

    def measure(self, case: str) -> protocol.Result:
        result = self._ask({"type": "measure", "case": case}, protocol.Result)
        if result.case != case:
            self._stop()
            raise SubjectBroke(f"the subject answered for {result.case} instead")
        return result

    def _ask(self, request: Mapping[str, object] | None, reply: type[M], patience: int = 1) -> M:
        process = self._process or self._start()
        line = json.dumps(request, default=str).encode() + b"\n" if request else b""
        try:
            return _parse(process.exchange(line, patience * self._settings.case_seconds), reply)
        except SubjectBroke:
            self._stop()
            raise

    def _start(self) -> Process:
        launch = self._launch
        self._process = process = Process(
            launch.command,
            launch.variables,
            folder=Path(self._scratch.name),
            megabytes=self._settings.subject_megabytes,
            pulse=self._pulse,
        )
        doing = "The subject did not start"
        try:
            hello = self._ask(None, protocol.Hello, _SLOW_REQUEST)
            if hello.protocol != protocol.VERSION:
                raise SubjectError(f"it speaks protocol {hello.protocol}, and this lab {protocol.VERSION}")
            if launch.source_hash not in (None, hello.source_hash):
                raise SubjectError(f"it loaded the source {hello.source_hash}, not {launch.source_hash}")
            doing = "The corpus cannot be opened"
            self._ask({"type": "open", **vars(self._workload)}, protocol.Ready, _SLOW_REQUEST)
        except SubjectError as error:
            self._stop()
            raise SubjectUnusable(f"{doing}: {error}") from None
        return process

    def _stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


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

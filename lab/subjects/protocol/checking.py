"""Has a subject run checks, and turns its failures into results."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from lab.checks.calls import Calls, Trial, compare
from lab.checks.judging import Report
from lab.settings import settings
from lab.subjects.protocol.conversation import Conversation, Launch, SubjectUnusable, Workload
from lab.subjects.sandbox.process import Pulse, SubjectError, SubjectTimedOut
from lab.wording.reasons import gist, without_cache_paths

T = TypeVar("T")

CALLS = "call"
"""The capability that a subject's hello declares."""

# A program of checks takes about a second, and a miscompiled loop may never end.
_SECONDS = 30
_CRASH_CHARACTERS = 4000


class _Refused(Exception):
    """The message finishes "They were not checked because"."""


def run_programs(
    launch: Launch, flags: Sequence[str], jar: bytes, mains: Sequence[str], pulse: Pulse
) -> list[Report]:
    """To the subject they are programs like any other."""

    def report(main: str) -> Report:
        reply = subject.measure(main, _patience())
        if reply.status != "ok" or reply.exit_code:
            raise SubjectError(reply.reason or f"it exited with code {reply.exit_code}")
        return Report(reply.output, [each.get("method") for each in reply.observed or ()])

    with tempfile.TemporaryDirectory(prefix="lab-checks-") as folder:
        path = Path(folder, "checks.jar")
        path.write_bytes(jar)
        with Conversation(launch, Workload([path], programs=mains, flags=flags), pulse) as subject:
            return list(_each(mains, report, lambda it: Report(crash=it), lambda it: Report(refusal=it)))


def invent_calls(oracle: Conversation, methods: Sequence[str]) -> dict[str, Calls]:
    def invent(method: str) -> Calls:
        _require_calls(oracle, "the oracle")
        reply = oracle.invent(method, _patience())
        return Calls(reply.calls, reply.outcomes)

    return dict(
        zip(methods, _each(methods, invent, lambda _: Calls(), lambda it: Calls(refusal=it)), strict=True)
    )


def make_calls(subject: Conversation, invented: Mapping[str, Calls]) -> dict[str, Trial]:
    def trial(method: str) -> Trial:
        _require_calls(subject, "the subject")
        reply = subject.call(method, invented[method].arguments, _patience())
        return compare(invented[method], reply.outcomes, reply.entered)

    trials = _each(invented, trial, lambda it: Trial(crash=it), lambda it: Trial(unchecked=it))
    return dict(zip(invented, trials, strict=True))


def _require_calls(subject: Conversation, who: str) -> None:
    if CALLS not in subject.capabilities():
        raise _Refused(f"{who} is too old to call single methods")


def _patience() -> float:
    return min(1, _SECONDS / settings().case_seconds)


def _each(
    names: Iterable[str], ask: Callable[[str], T], crashed: Callable[[str], T], refused: Callable[[str], T]
) -> Iterator[T]:
    refusal = None
    for name in names:
        try:
            yield refused(refusal) if refusal else _once_more_if_late(ask, name)
        except _Refused as error:
            yield refused(refusal := str(error))
        except SubjectUnusable as error:
            yield refused(refusal := f"the subject refused them ({gist(str(error))})")
        except SubjectError as error:
            # A patch that hangs on every check would otherwise hold the workers for hours.
            refusal = "an earlier check hung" if isinstance(error, SubjectTimedOut) else None
            yield crashed(without_cache_paths(str(error))[-_CRASH_CHARACTERS:])


def _once_more_if_late(ask: Callable[[str], T], name: str) -> T:
    try:
        return ask(name)
    except SubjectTimedOut:  # A busy machine can cause that.
        return ask(name)

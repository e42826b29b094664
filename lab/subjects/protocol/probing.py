"""Asks whether some classes fail under a patch, and pass under its baseline."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

from lab.analysis.cases import CRASH, OK, PROGRAM, TIMEOUT, WRONG, CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.verdicts import Verdict, case_verdict
from lab.checks import calls, modes
from lab.checks.calls import Term
from lab.settings import settings
from lab.subjects.protocol import checking, measuring
from lab.subjects.protocol.conversation import Conversation, Launch, SubjectUnusable, Workload
from lab.subjects.protocol.messages import Case, Result
from lab.subjects.sandbox.process import Pulse, SubjectError
from lab.subjects.source.archives import zipped
from lab.wording.reasons import gist

# A cut may leave a loop that never ends. A side gets these seconds, and some times as long as was needed.
_BASELINE_LIMIT, _PATCH_LIMIT = (1, 4), (3, 10)
_CALL_SECONDS = 10
_SYMPTOM_CHARACTERS = 160
_BASELINE_FAILS = "it does not pass under the baseline"


class Way(StrEnum):
    COMPILE = "compile"  # A method or a loop entry.
    CALL = "call"  # A method, with arguments that the oracle invents.
    RUN = "run"  # A main class.


@dataclass(frozen=True)
class Probe:
    way: Way
    case: str
    flags: Sequence[str] = ()  # They follow each side's own.
    arguments: Sequence[str] = ()  # Of a main class.
    suspects: Sequence[str] = ()  # The methods that it has to run compiled. With none, any will do.
    calls: Sequence[list[Term]] = ()  # The arguments of each. With none, the oracle invents some.
    metric: Metric | None = None  # With one, the failure is that it gets worse.
    is_beyond_tolerance: bool = False
    on_core_library: bool = False  # Even if the corpus has a JDK's, which would start anew for every try.


class Failure(NamedTuple):
    symptom: str  # The same for two failures of one kind. It starts with a status, or a metric's name.
    account: str
    calls: Sequence[list[Term]] = ()  # Those that were made.


_Filter = Callable[[Failure | None], Failure | None]


class Compiler(NamedTuple):
    launch: Launch
    flags: Sequence[str] = ()


class Bench:
    """Three subjects that stay up, since a try may take less time than a start."""

    def __init__(
        self,
        patch: Compiler,
        baseline: Compiler,
        oracle: Launch,
        library: Path | None,
        pulse: Pulse = lambda: None,
    ) -> None:
        self.flags, self.base_flags = patch.flags, baseline.flags
        self._stack = ExitStack()
        self._patch, self._baseline, self._oracle = (
            _Side(
                self._stack.enter_context(Conversation(each.launch, Workload([]), pulse)), each.flags, library
            )
            for each in (patch, baseline, Compiler(oracle))
        )
        self._usual_seconds: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def failure(self, probe: Probe, files: Mapping[str, bytes], symptom: str = "") -> Failure | None:
        """None if the patch passes, or has another symptom. It raises SubjectError if the test is no test."""

        def sought(found: Failure | None) -> Failure | None:
            return found if found and found.symptom.startswith(symptom) else None

        ask = {Way.COMPILE: self._compile, Way.CALL: self._call, Way.RUN: self._run}[probe.way]
        return (
            self._measure(probe, _Files.of(files)) if probe.metric else ask(probe, _Files.of(files), sought)
        )

    def _compile(self, probe: Probe, files: "_Files", sought: _Filter) -> Failure | None:
        after = self._patch.compile(probe, files)
        found = sought(None if after.status == OK else failed(after.status, after.reason))
        if found and self._baseline.compile(probe, files).status != OK:
            raise SubjectError(_BASELINE_FAILS)
        return found

    def _measure(self, probe: Probe, files: "_Files") -> Failure | None:
        metric = probe.metric
        assert metric
        old, new = (it.compile(probe, files).metrics.get(metric.name) for it in (self._baseline, self._patch))
        if old is None or new is None:
            raise SubjectError(f"the {'baseline' if old is None else 'patch'} reports no {metric.title}")
        is_regression = case_verdict(metric, old, new) is Verdict.REGRESSION
        if is_regression if probe.is_beyond_tolerance else metric.worsening(old, new) > 0:
            return Failure(metric.name, f"its {metric.title} is {new:g}, and under the baseline {old:g}")
        return None

    def _call(self, probe: Probe, files: "_Files", sought: _Filter) -> Failure | None:
        reply = self._oracle.open(probe, files).invent(probe.case, 1, probe.calls)
        if not (invented := calls.Calls(reply.calls, reply.outcomes)).arguments:
            raise SubjectError(f"the oracle found no way to call {probe.case}")
        if not (found := sought(self._patch.call(probe, files, invented))):
            return None
        with suppress(_NotCompiled):  # Then its interpreter runs the method.
            if self._baseline.call(probe, files, invented):
                raise SubjectError(_BASELINE_FAILS)
        return found._replace(calls=invented.arguments)

    def _run(self, probe: Probe, files: "_Files", sought: _Filter) -> Failure | None:
        right, seconds = self._baseline.run(probe, files, _limit(_BASELINE_LIMIT, self._usual_seconds))
        if right.status != OK or right.exit_code:
            raise SubjectError(_BASELINE_FAILS)
        if found := sought(self._patch.differs(probe, files, right.output, _limit(_PATCH_LIMIT, seconds))):
            interpreting = replace(probe, flags=[*probe.flags, *modes.NEVER_COMPILED])
            with suppress(_NotCompiled):
                if self._oracle.differs(interpreting, files, right.output, None):
                    raise SubjectError(_BASELINE_FAILS)
            self._usual_seconds = seconds
        return found


class _NotCompiled(SubjectError):
    """The answers were right, but they show nothing of the compiler."""


class _Files(NamedTuple):
    jar: bytes
    profiles: list[bytes]

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "_Files":
        classes = zipped(each for each in files.items() if each[0].endswith(".class"))
        return cls(classes, [data for name, data in files.items() if name.endswith(".json")])


class _Side:
    def __init__(self, subject: Conversation, flags: Sequence[str], library: Path | None) -> None:
        self._subject, self._flags, self._library = subject, flags, library
        self._numbers = count()

    def open(self, probe: Probe, files: _Files) -> Conversation:
        folder = self._subject.folder
        for old in folder.glob("try-*"):
            old.unlink()
        paths = []
        for data in [files.jar, *files.profiles]:
            paths.append(folder / f"try-{next(self._numbers)}")
            with paths[-1].open("xb") as file:  # The subject can write here, so this follows no link.
                file.write(data)
        jar, *profiles = paths
        flags = [*self._flags, *probe.flags]
        library = None if probe.on_core_library else self._library
        workload = Workload([jar], flags=flags, fresh_profiles=profiles, library=library)
        if probe.way is Way.RUN:
            arguments = {probe.case: probe.arguments} if probe.arguments else {}
            workload = replace(workload, programs=[probe.case], arguments=arguments)
        self._subject.reopen(workload)
        return self._subject

    def compile(self, probe: Probe, files: _Files) -> CaseResult:
        case = Case(case=probe.case)
        return measuring.result_of(case, measuring.ask(self.open(probe, files), case))

    def call(self, probe: Probe, files: _Files, invented: calls.Calls) -> Failure | None:
        subject = self.open(probe, files)
        if checking.CALLS not in subject.capabilities():
            raise SubjectUnusable("a compiler is too old to call single methods")
        try:
            reply = subject.call(probe.case, invented.arguments, _patience(_CALL_SECONDS))
        except SubjectError as error:
            return failed(measuring.status_after(error), str(error))
        trial = calls.compare(invented, reply.outcomes, reply.entered)
        if trial.unchecked:
            raise _NotCompiled(f"{probe.case} was not compiled")
        if trial.crash:
            return failed(CRASH, trial.crash)
        account = f"it gave {trial.actual}, expected {trial.expected}, for {trial.input}"
        return Failure(WRONG, account) if trial.has_failed else None

    def differs(self, probe: Probe, files: _Files, output: str, limit: float | None) -> Failure | None:
        try:
            reply, _ = self.run(probe, files, limit)
        except SubjectUnusable:
            raise
        except SubjectError as error:
            return failed(measuring.status_after(error), str(error))
        result = measuring.result_of(Case(case=probe.case, kind=PROGRAM), reply, output)
        if result.status == WRONG:
            return Failure(WRONG, result.reason or "")
        if result.status != OK:
            return failed(result.status, result.reason)
        entered = {each.get("method") for each in reply.observed or ()}
        if not entered & ({None, *probe.suspects} if probe.suspects else entered):
            raise _NotCompiled(f"{' or '.join(probe.suspects) or 'its code'} did not run compiled")
        return None

    def run(self, probe: Probe, files: _Files, limit: float | None) -> tuple[Result, float]:
        """With the seconds that it took."""
        subject, began = self.open(probe, files), time.monotonic()
        return subject.measure(probe.case, _patience(limit)), time.monotonic() - began


def _limit(allowance: tuple[int, int], needed: float | None) -> float | None:
    return None if needed is None else allowance[0] + allowance[1] * needed


def _patience(seconds: float | None) -> float:
    return 1 if seconds is None else seconds / settings().case_seconds


def failed(status: str, reason: str | None) -> Failure:
    """Numbers and names of methods change as code is cut. The place where the compiler gave up does not."""
    words = re.sub(r"\S+\(\S*\)\S+|-?\d[\d.]*", "", gist(reason))[:_SYMPTOM_CHARACTERS]
    place = re.findall(r"line \d+, in \w+", reason or "")[-1:] * ("Traceback" in (reason or ""))
    return Failure(
        " ".join([CRASH if status == TIMEOUT else status, words, *place]), f"{status}: {gist(reason)}"
    )

"""From a subject's answer for one case, or its silence, to that case's result."""

from dataclasses import replace
from hashlib import sha256
from itertools import zip_longest
from statistics import fmean

from lab.analysis.cases import CRASH, OK, PART, PROGRAM, TIMEOUT, WRONG, CaseResult
from lab.analysis.metrics import METRICS, RUN_TIME, significant
from lab.analysis.scoring import score
from lab.subjects.protocol.conversation import Conversation, SubjectUnusable
from lab.subjects.protocol.messages import Case, Part, Result
from lab.subjects.sandbox.process import SubjectError, SubjectTimedOut

_HASH_DIGITS = 16
_REASON_CHARACTERS = 4000


def ask(subject: Conversation, case: Case) -> Result | CaseResult:
    """Its reply, or the failure that took the place of one. Raises only SubjectUnusable.

    A timeout is tried once more, since a busy machine can cause one.
    """
    answer = _ask_once(subject, case)
    return _ask_once(subject, case) if answer.status == TIMEOUT else answer


def failure(case: Case, status: str, reason: str | None) -> CaseResult:
    if reason and len(reason) > _REASON_CHARACTERS:
        reason = f"{reason[: _REASON_CHARACTERS // 2]}\n…\n{reason[-_REASON_CHARACTERS // 2 :]}"
    return CaseResult(
        _printable(case.case), case.kind, _short(case.fingerprint), status, _printable(reason or status)
    )


def clocked(subject: Conversation, reply: Result) -> Result:
    """An old JIT does not time its programs. The lab's own clock stands in, which takes in the compiling."""
    is_old = subject.metrics is None and RUN_TIME not in subject.capabilities()
    if is_old and reply.metrics and "instructions" in reply.metrics:
        reply.metrics.setdefault(RUN_TIME, subject.seconds)
    return reply


def status_after(error: SubjectError) -> str:
    return TIMEOUT if isinstance(error, SubjectTimedOut) else CRASH


def _ask_once(subject: Conversation, case: Case) -> Result | CaseResult:
    try:
        return clocked(subject, subject.measure(case.case))
    except SubjectUnusable:
        raise
    except SubjectError as error:
        return failure(case, status_after(error), str(error))


def result_of(case: Case, reply: Result | CaseResult, expected_output: str | None = None) -> CaseResult:
    if isinstance(reply, CaseResult):
        return reply
    if reply.status != OK:
        return failure(case, reply.status, reply.reason)
    if expected_output is not None and (mistake := _mistake(reply, expected_output)):
        return failure(case, WRONG, mistake)
    try:
        scored = score(means(reply), reply.flow, reply.observed or ())
    except (ValueError, OverflowError) as error:
        return failure(case, CRASH, f"its blocks cannot be scored: {error}")
    metrics = {name: _stored(name, value) for name, value in scored.items()}
    produced = output_hash(reply) if case.kind == PROGRAM else _short(reply.code_hash)
    result = CaseResult(
        _printable(case.case), case.kind, _short(case.fingerprint), OK, None, produced, metrics
    )
    parts = {part.case: _part(case, part) for part in reply.parts}
    if case.kind == PROGRAM:
        result.program_hash = _short(reply.code_hash) or None
    return replace(result, samples=_samples(reply), parts=list(parts.values()))


def output_hash(reply: Result) -> str:
    return _short(f"{reply.exit_code}\n{reply.output}")


def _part(whole: Case, part: Part) -> CaseResult:
    case = Case(case=f"{part.case} in {whole.case}", kind=PART, fingerprint=whole.fingerprint)
    if part.status != OK:
        return failure(case, part.status, part.reason)
    metrics = {name: _stored(name, value) for name, value in means(part).items()}
    identity = _printable(case.case), PART, _short(case.fingerprint)
    return CaseResult(*identity, OK, None, _short(part.code_hash), metrics, _samples(part))


def means(reply: Part) -> dict[str, float]:
    return {name: fmean(v) if isinstance(v, list) else v for name, v in (reply.metrics or {}).items()}


def _samples(reply: Part) -> dict[str, list[float]]:
    return {name: [*map(significant, v)] for name, v in (reply.metrics or {}).items() if isinstance(v, list)}


def _mistake(reply: Result, expected: str) -> str | None:
    printed, wanted = _lines(_printable(reply.output)), _lines(expected)
    for number, (found, right) in enumerate(zip_longest(printed, wanted, fillvalue=""), 1):
        if found != right:
            return f"line {number} of its output is {found[:200]!r}, not {right[:200]!r}"
    return f"it exited with code {reply.exit_code}" if reply.exit_code else None


def _lines(text: str) -> list[str]:
    """Editors differ in how they end a line, and in how many newlines they leave at the end of a file."""
    text = text.replace("\r\n", "\n").rstrip("\n")
    return f"{text}\n".splitlines(keepends=True) if text else []


def _stored(name: str, value: float) -> float:
    """Digits of a timing beyond the fourth are noise, and noise does not compress."""
    return float(f"{value:.4g}") if name in METRICS and METRICS[name].kind == "timed" else significant(value)


def _short(text: str | None) -> str:
    """These are only ever compared, case by case, so 64 bits are plenty."""
    return sha256(_printable(text).encode()).hexdigest()[:_HASH_DIGITS] if text else ""


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()

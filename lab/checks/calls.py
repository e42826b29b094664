"""Checks of a corpus's own methods: the oracle invents calls, and the subject makes them in compiled code."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lab.analysis.checks import Failure, Findings, grouped, name_of
from lab.checks.java.types import spelled
from lab.checks.judging import NOT_COMPILED

BATCH = "calls"
FAMILY = "the corpus's methods"
UNCALLABLE = "the lab found no way to call them"

_CHARACTERS = 300

Term = Any
"""A Java value as JSON: docs/protocol.md."""


@dataclass(frozen=True)
class Calls:
    """The arguments of each, and what came of it."""

    arguments: list[list[Term]] = field(default_factory=list)
    outcomes: list[dict[str, Term]] = field(default_factory=list)
    refusal: str | None = None


@dataclass(frozen=True)
class Trial:
    """What one compiler made of one method's calls. With no field set, it was right."""

    unchecked: str | None = None
    crash: str | None = None
    input: str = ""
    expected: str = ""
    actual: str = ""

    @property
    def has_failed(self) -> bool:
        return bool(self.crash or self.actual)

    @property
    def is_whole(self) -> bool:
        return not self.crash and self.unchecked in (None, NOT_COMPILED)


Tester = Callable[[Mapping[str, Calls]], Mapping[str, Trial]]


def judge(
    sizes: Mapping[str, int], invented: Mapping[str, Calls], patch: Tester, baseline: Tester
) -> Findings:
    """`sizes` are of each method's bytecode, so that the smallest that fails is the one shown."""
    callable_ = {method: calls for method, calls in invented.items() if calls.arguments}
    trials = patch(callable_)
    failed = [method for method, trial in trials.items() if trial.has_failed]
    before = baseline({method: invented[method] for method in failed})
    unchecked = Counter(calls.refusal or UNCALLABLE for calls in invented.values() if not calls.arguments)
    unchecked.update(trial.unchecked for trial in trials.values() if trial.unchecked)
    own, inherited = (
        grouped(_failure(it, sizes[it], trials[it]) for it in failed if before[it].has_failed == is_old)
        for is_old in (False, True)
    )
    checked = len(invented) - unchecked.total()
    return Findings(checked, dict(unchecked), own, inherited, methods=len(invented), methods_checked=checked)


def compare(calls: Calls, outcomes: Sequence[Mapping[str, Term]], entered: bool) -> Trial:
    if not entered:
        return Trial(unchecked=NOT_COMPILED)
    if len(outcomes) != len(calls.outcomes):
        return Trial(crash=f"it gave {len(outcomes)} outcomes for {len(calls.outcomes)} calls")
    for arguments, right, found in zip(calls.arguments, calls.outcomes, outcomes, strict=True):
        for place, expected, actual in _differences(right, found):
            input = _cut(f"({', '.join(map(_text, arguments))})")
            return Trial(input=input, expected=_cut(place + expected), actual=_cut(place + actual))
    return Trial()


def _failure(method: str, size: int, trial: Trial) -> Failure:
    said = trial.input, trial.expected, trial.crash or trial.actual
    return Failure(name_of(BATCH, method), [FAMILY], [], method, size, 1, *said, is_crash=bool(trial.crash))


def _differences(right: Mapping[str, Term], found: Mapping[str, Term]) -> Iterator[tuple[str, str, str]]:
    if right.get("threw") != found.get("threw"):
        yield "", _thrown(right), _thrown(found)
    for key, expected in right.items():
        for path, a, b in _inside(expected, found.get(key), "result" if key == "returned" else key):
            yield "" if path == "result" else f"{path} = ", _text(a), _text(b)


def _thrown(outcome: Mapping[str, Term]) -> str:
    return str(outcome.get("threw", "no exception")).rpartition("/")[2]


def _inside(right: Term, found: Term, path: str) -> Iterator[tuple[str, Term, Term]]:
    """The innermost parts that differ."""
    if right == found:
        return
    if isinstance(right, list) and isinstance(found, list) and len(right) == len(found):
        for index, pair in enumerate(zip(right, found, strict=True)):
            yield from _inside(*pair, f"{path}[{index}]")
    elif isinstance(right, dict) and isinstance(found, dict) and _outline(right) == _outline(found):
        for key in right:
            step = "" if key in ("fields", "elements") else f".{key.rpartition('.')[2]}"
            yield from _inside(right[key], found[key], path + step)
    else:
        yield path, right, found


def _outline(term: dict[str, Term]) -> list[object]:
    return [list(term), *map(term.get, ("class", "length", "text", "same"))]


def _text(term: Term) -> str:
    """A subject may send anything, so this takes anything."""
    match term:
        case {"text": text}:
            return json.dumps(text)
        case {"same": number}:
            return f"object {number} again"
        case {"class": str(name), "elements": list(elements)} if name.strip("["):
            return f"{spelled(name)} {{{', '.join(map(_text, elements))}}}"
        case {"class": str(name), "fields": dict(fields)}:
            listed = (f"{key.rpartition('.')[2]}: {_text(value)}" for key, value in fields.items())
            return f"{name.rpartition('/')[2]}{{{', '.join(listed)}}}"
    return term if isinstance(term, str) else json.dumps(term)


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS else f"{text[: _CHARACTERS - 1]}…"

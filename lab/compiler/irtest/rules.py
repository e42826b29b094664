"""Reads an @IR annotation, and checks it against a compilation."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from lab.compiler.driver.pipeline import PHASES, Compilation
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags, declarations
from lab.compiler.ir.dump import describe
from lab.compiler.irtest import Malformed
from lab.compiler.irtest.nodes import NODES, Predicate, regex

_MAX_LINES_SHOWN = 20

_PLACEHOLDER = re.compile(r"_#(\w+)#_")
_COMPARISON = re.compile(r"\s*(!=|<=|>=|[=<>]|)\s*(.*?)\s*", re.DOTALL)
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CONDITIONS: dict[str, Callable[[list[bool]], bool]] = {
    "applyIf": all,
    "applyIfNot": lambda answers: not any(answers),
    "applyIfAnd": all,
    "applyIfOr": any,
}


class Constraint(NamedTuple):
    what: str
    phase: str
    find: Callable[[Compilation], list[str]]
    """For each match, its text in the dump."""
    relation: str
    number: int


@dataclass
class Rule:
    text: str
    constraints: list[Constraint]
    applies: bool

    def violations(self, compilation: Compilation) -> Iterator[str]:
        """In the phase that the compilation has just finished."""
        for what, phase, find, relation, count in self.constraints:
            if phase == compilation.phase and not _RELATIONS[relation](
                len(found := find(compilation)), count
            ):
                expected = f"{relation} {count}".removeprefix("= ")
                lines = [line for match in found for line in match.splitlines()]
                if len(lines) > _MAX_LINES_SHOWN:
                    lines[_MAX_LINES_SHOWN:] = [f"and {len(lines) - _MAX_LINES_SHOWN} more lines"]
                heading = f"{self.text}\n  {phase}: expected {expected} of {what}, found {len(found)}"
                yield "\n    ".join([heading, *lines])


def read_rule(values: dict[str, list[str]], flags: Flags) -> Rule:
    """A rule that does not apply under these flags must still be well formed."""
    text = f"@IR({', '.join(f'{key} = {_spelled(key, words)}' for key, words in values.items())})"
    try:
        phases = values.get("phase", ["DEFAULT"])
        constraints = [
            constraint
            for key in ("failOn", "counts")
            for constraint in _constraints(iter(values.get(key, ())), phases, is_counted=key == "counts")
        ]
        if not constraints:
            raise Malformed("it checks nothing: give failOn or counts, and at least one phase or none at all")
        answers = [_holds(key, values[key], flags) for key in _CONDITIONS if key in values]
    except Malformed as error:
        raise Malformed(f"{text}\n  {error}") from None
    return Rule(text, constraints, all(answers))


def _spelled(key: str, words: list[str]) -> str:
    spelled = [f"CompilePhase.{word}" if key == "phase" else _word(word) for word in words]
    return spelled[0] if len(spelled) == 1 else f"{{{', '.join(spelled)}}}"


def _word(word: str) -> str:
    return f"IRNode.{known[1]}" if (known := _PLACEHOLDER.fullmatch(word)) else f'"{word}"'


def _constraints(words: Iterator[str], phases: list[str], is_counted: bool) -> Iterator[Constraint]:
    for word in words:
        what = _word(word)
        if not _PLACEHOLDER.search(word):
            if "DEFAULT" in phases:
                raise Malformed(f"{what} is a regular expression, which needs a phase")
            find, possible, default = partial(_in_dump, regex(word)), list(PHASES), ""
        elif node := NODES.get(what.removeprefix("IRNode.")):
            argument = _following(words, what, node.argument) if node.argument else ""
            what += f' "{argument}"' if argument else ""
            find, possible, default = (
                partial(_in_graph, node.matcher(argument)),
                node.phases,
                node.default_phase,
            )
        else:
            raise Malformed(f"{what} is not one IRNode of this compiler")
        relation, count = _count(_following(words, what, "a count")) if is_counted else ("=", 0)
        for phase in dict.fromkeys(default if phase == "DEFAULT" else phase for phase in phases):
            if phase not in possible:
                raise Malformed(f"{what} cannot exist in {phase}, only in {', '.join(possible)}")
            yield Constraint(what, phase, find, relation, count)


def _following(words: Iterator[str], what: str, needed: str) -> str:
    word = next(words, "")
    if not word or _PLACEHOLDER.search(word):
        raise Malformed(f"{what} must be followed by {needed}")
    return word


def _comparison(text: str) -> tuple[str, str]:
    parts = _COMPARISON.fullmatch(text)
    assert parts
    return parts[1] or "=", parts[2]


def _count(text: str) -> tuple[str, int]:
    relation, number = _comparison(text)
    if not re.fullmatch("[0-9]{1,9}", number):
        raise Malformed(f'"{text}" is not a count: write a number, alone or after {" ".join(_RELATIONS)}')
    if int(number) == 0 and relation in ("<", ">="):
        raise Malformed(f'"{text}" holds for {"no" if relation == "<" else "every"} count')
    return relation, int(number)


def _in_graph(matches: Predicate, compilation: Compilation) -> list[str]:
    return [describe(node) for node in compilation.nodes() if matches(node, compilation)]


def _in_dump(pattern: re.Pattern[str], compilation: Compilation) -> list[str]:
    dump = compilation.text()
    return [
        dump[dump.rfind("\n", 0, match.start()) + 1 : dump.find("\n", max(match.start(), match.end() - 1))]
        for match in pattern.finditer(dump)
    ]


def _holds(key: str, words: list[str], flags: Flags) -> bool:
    takes_many = key.endswith(("And", "Or"))
    if len(words) % 2 or not words or (len(words) > 2 and not takes_many):
        raise Malformed(f"{key} takes {'flags, each with' if takes_many else 'one flag and'} its value")
    pairs = zip(words[::2], words[1::2], strict=True)
    return _CONDITIONS[key]([_flag_agrees(name, text, flags) for name, text in pairs])


def _flag_agrees(name: str, text: str, flags: Flags) -> bool:
    kind, relation = declarations().get(name, {}).get("type"), "="
    if kind == "bool":
        if text not in ("true", "false"):
            raise Malformed(f'{name} is "true" or "false", not "{text}"')
        return bool(getattr(flags, name)) == (text == "true")
    if kind in ("int", "float"):
        relation, text = _comparison(text)
        with suppress(ValueError):  # A bound may lie outside the flag's own range.
            return _RELATIONS[relation](getattr(flags, name), int(text) if kind == "int" else float(text))
    try:
        wanted = getattr(Flags([f"-XX:{name}={text}"]), name)
    except InputError as error:
        raise Malformed(str(error)) from None
    return (
        text in getattr(flags, name) if kind == "list" else _RELATIONS[relation](getattr(flags, name), wanted)
    )

"""Check flags against a patch's own flags.toml, without running the patch."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from math import inf, isfinite
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from lab.errors import LabError
from lab.subjects.source.tree import FOLDER, Source

_FILE = "flags.toml"
_SPELLING = re.compile(r"-XX:(?:(?P<sign>[+-])(?P<switch>\w+)|(?P<name>\w+)=(?P<value>.*))")


class Declaration(BaseModel):
    type: Literal["bool", "int", "float", "choice", "string", "list"]
    default: object = None
    min: float = -inf
    max: float = inf
    choices: list[str] = []
    pattern: re.Pattern[str] = re.compile(".*")

    def expectation(self, value: str) -> str | None:
        """What the value should have been, if it is wrong."""
        if self.type == "choice":
            return None if value in self.choices else f"one of {', '.join(self.choices)}"
        if self.type in ("string", "list"):
            return None if self.pattern.fullmatch(value) else f"text that matches {self.pattern.pattern}"
        try:
            number = float(int(value) if self.type == "int" else value)
        except (ValueError, OverflowError):
            return "a whole number" if self.type == "int" else "a number"
        if number < self.min:
            return f"at least {self.min:g}"
        if number > self.max:
            return f"at most {self.max:g}"
        return None if isfinite(number) else "a number"


_DECLARATIONS = TypeAdapter(dict[str, Declaration])


def check(flags: Sequence[str], source: Source) -> None:
    if flags:
        declared = _declarations(source)
        for flag in flags:
            _check(flag, declared)


def switches_to_turn_off(flags: Sequence[str], source: Source) -> list[str]:
    """A flag for each switch that is on, under those flags."""
    is_on = {name: it.default is True for name, it in _declarations(source).items() if it.type == "bool"}
    is_on |= {it["switch"]: it["sign"] == "+" for it in map(_SPELLING.fullmatch, flags) if it and it["sign"]}
    return [f"-XX:-{name}" for name in is_on if is_on[name]]


def _declarations(source: Source) -> dict[str, Declaration]:
    try:
        return _DECLARATIONS.validate_python(tomllib.loads(source.files.get(_FILE, b"").decode()))
    except ValidationError as error:
        problem = error.errors()[0]
        raise LabError(f"{FOLDER}/{_FILE}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
    except ValueError as error:
        raise LabError(f"{FOLDER}/{_FILE} cannot be read: {error}.") from None


def _check(flag: str, declared: dict[str, Declaration]) -> None:
    spelled = _SPELLING.fullmatch(flag)
    if not spelled or not flag.isprintable():
        raise LabError(f"{flag!r} is not a flag. Write -XX:+Name, -XX:-Name or -XX:Name=value.")
    name = spelled["switch"] or spelled["name"]
    if name not in declared:
        by_lower_case = {known.lower(): known for known in declared}
        nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.4)
        hint = (
            f"Did you mean {by_lower_case[nearest[0]]}?" if nearest else f"{FOLDER}/{_FILE} lists the flags."
        )
        raise LabError(f"Unknown flag {name}. {hint}")
    if declared[name].type == "bool":
        if not spelled["sign"]:
            raise LabError(f"{name} is a switch. Write -XX:+{name} or -XX:-{name}.")
    elif spelled["sign"]:
        raise LabError(f"{name} takes a value. Write -XX:{name}=value.")
    elif expected := declared[name].expectation(spelled["value"]):
        raise LabError(f"{name} must be {expected}, not {spelled['value']!r}.")

"""Flags, spelled as in HotSpot and declared in flags.toml."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lab.compiler.errors import InputError

_SPELLING = re.compile(r"-XX:(?:(?P<sign>[+-])(?P<switch>\w+)|(?P<name>\w+)=(?P<text>.*))")
_COLLECTORS = ("UseG1GC", "UseZGC", "UseEpsilonGC")


@cache
def declarations() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class Flags(SimpleNamespace):
    """Every declared flag is an attribute: `flags.Inline`."""

    def __init__(self, arguments: Iterable[str] = ()) -> None:
        values = {name: declared["default"] for name, declared in declarations().items()}
        given = [_parse(argument) for argument in arguments]
        for name, value in given:
            values[name] = [*values[name], value] if isinstance(values[name], list) else value
        super().__init__(**values | _one_collector(values, dict(given)))

    def commands(self, command: str, class_name: str, method_name: str) -> bool:
        """Whether a `-XX:CompileCommand=command,Class::method` names this method."""
        for line in self.CompileCommand:
            verb, _, pattern = line.partition(",")
            owner, _, name = pattern.rpartition("::" if "::" in pattern else ".")
            if (
                verb == command
                and fnmatchcase(class_name, owner.replace(".", "/"))
                and fnmatchcase(method_name, name)
            ):
                return True
        return False

    def may_compile(self, class_name: str, method_name: str) -> bool:
        if self.commands("exclude", class_name, method_name):
            return False
        restricted = any(line.startswith("compileonly,") for line in self.CompileCommand)
        return not restricted or self.commands("compileonly", class_name, method_name)


def _one_collector(values: dict[str, Any], given: dict[str, Any]) -> dict[str, bool]:
    """A collector that is asked for displaces the default one."""
    selected = [name for name in _COLLECTORS if given.get(name)] or [*filter(values.get, _COLLECTORS)]
    if len(selected) > 1:
        raise InputError(f"{' and '.join(selected)} each select a collector: give only one")
    if not selected:
        raise InputError(f"no collector is selected: turn on one of {', '.join(_COLLECTORS)}")
    return {name: name in selected for name in _COLLECTORS}


def _parse(argument: str) -> tuple[str, Any]:
    spelling = _SPELLING.fullmatch(argument)
    if not spelling:
        raise InputError(f"{argument!r} is not a flag: write -XX:+Name, -XX:-Name or -XX:Name=value")
    name = spelling["switch"] or spelling["name"]
    declared = declarations().get(name)
    if declared is None:
        nearest = difflib.get_close_matches(name, declarations(), n=1)
        raise InputError(f"unknown flag {name}" + (f": did you mean {nearest[0]}?" if nearest else ""))
    if declared["type"] == "bool":
        if not spelling["sign"]:
            raise InputError(f"{name} is a switch: write -XX:+{name} or -XX:-{name}")
        return name, spelling["sign"] == "+"
    if spelling["sign"]:
        raise InputError(f"{name} takes a value: write -XX:{name}=value")
    return name, _value(name, declared, spelling["text"])


def _value(name: str, declared: dict[str, Any], text: str) -> Any:
    kind = declared["type"]
    if kind in ("int", "float"):
        try:
            number = int(text) if kind == "int" else float(text)
        except ValueError:
            raise InputError(f"{name} takes a number of type {kind}, not {text!r}") from None
        low, high = declared.get("min", float("-inf")), declared.get("max", float("inf"))
        if not low <= number <= high:
            raise InputError(f"{name} must be between {low} and {high}, not {text}")
        return number
    if kind == "choice" and text not in declared["choices"]:
        raise InputError(f"{name} must be one of {', '.join(declared['choices'])}, not {text!r}")
    if not re.fullmatch(declared.get("pattern", ".*"), text):
        raise InputError(f"{name} cannot be {text!r}. {declared['doc']}")
    return text

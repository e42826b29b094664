"""Reads the faults, which are data. README.md has the format."""

import difflib
import sys
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SETS = ("sighted", "blind")
AREAS = (
    "parser",
    "types",
    "rewrites",
    "load elimination",
    "escape analysis",
    "loops",
    "matching",
    "register allocation",
    "encoding",
    "deoptimization",
)


class BadFault(Exception):
    pass


@dataclass(frozen=True)
class Fault:
    set: str
    name: str
    area: str
    file: str
    old: str
    new: str
    witness: str
    flags: Sequence[str] = ()

    @property
    def path(self) -> str:
        return f"lab/compiler/{self.file}"

    def source(self) -> str:
        return (ROOT / self.path).read_text(encoding="utf-8")

    def faulty_source(self) -> str:
        source = self.source()
        if (count := source.count(self.old)) != 1:
            raise BadFault(f"`old` of {self.name} occurs {count} times in {self.path}")
        return source.replace(self.old, self.new)

    def diff(self) -> str:
        sides = (text.splitlines(keepends=True) for text in (self.source(), self.faulty_source()))
        return "".join(difflib.unified_diff(*sides, f"a/{self.path}", f"b/{self.path}"))


def of_set(name: str) -> list[Fault]:
    faults = [
        Fault(name, title, **fields)
        for file in sorted((HERE / name).glob("*.toml"))
        for title, fields in tomllib.loads(file.read_text(encoding="utf-8")).items()
    ]
    uses = Counter(fault.name for fault in faults)
    for fault in faults:
        if uses[fault.name] > 1:
            raise BadFault(f"{name} has {uses[fault.name]} faults called {fault.name}")
        if fault.area not in AREAS:
            raise BadFault(f"the area of {fault.name} is none of: {', '.join(AREAS)}")
    return faults


def chosen(words: Sequence[str]) -> list[Fault]:
    """Each word is a set, or `set/name`. With none, all are chosen."""
    faults = []
    for word in words or SETS:
        set_name, _, name = word.partition("/")
        found = [it for it in of_set(set_name) if name in ("", it.name)] if set_name in SETS else []
        if not found and word not in SETS:
            sys.exit(f"{word!r} is neither a set ({', '.join(SETS)}) nor a set, a slash and a fault of it.")
        faults += found
    return faults

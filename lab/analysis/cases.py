"""Cases and their results."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, repeat
from operator import contains

OK = "ok"
BAILOUT = "bailout"
CRASH = "crash"
TIMEOUT = "timeout"
WRONG = "wrong"
FAILED = "failed"
MISSING = "missing"

METHOD = "method"
OSR = "osr"
PROGRAM = "program"
FILE = "file"
TEST = "test"
PART = "part"
CHECK = "check"  # A group of failed checks. It is a row of a comparison, and in no run.

_SPELLINGS = {".": "[./$]", "::": r"(?:::|\.)", "#": "[#.]", "?": "."}


@dataclass(slots=True)
class CaseResult:
    case: str
    kind: str = METHOD
    fingerprint: str = ""
    status: str = OK
    reason: str | None = None
    # Of the machine code; for a program, of what it printed.
    code_hash: str | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    samples: Mapping[str, Sequence[float]] = field(default_factory=dict)  # Of those that were taken often.
    parts: Sequence["CaseResult"] = ()  # Cases that only measuring this one revealed, and are stored apart.
    program_hash: str | None = None  # Of all the code that a program runs, where its subject can tell.

    def as_row(self) -> dict[str, object]:
        """For JSON, without its parts. `dataclasses.asdict` copies deeply, and takes thirty times as long."""
        return {name: getattr(self, name) for name in self.__slots__ if name != "parts"}

    def runs_as(self, other: "CaseResult") -> bool:
        """Whether two programs are provably the same code."""
        return bool(self.program_hash) and self.program_hash == other.program_hash

    def samples_of(self, metric: str) -> Sequence[float]:
        return self.samples.get(metric) or [self.metrics[metric]]


def whole_of(part: str) -> str:
    """The case that a part such as `main in a.c` belongs to. Empty for any other name."""
    return part.partition(" in ")[2]


def finder(text: str) -> Callable[[str], object]:
    """Test names for what a person typed into a search box: any part, in any case, with `*` and `?`.

    Java's spelling works too: `java.util.Map.Entry::getKey` finds `java/util/Map$Entry.getKey()`.
    """
    search = _pattern(text).search
    return lambda name: search(name.lower())


def are_found(text: str, lowered: Iterable[str]) -> Iterator[object]:
    """What `finder` says of each name, given in lower case, in a fraction of the time."""
    pattern, plain = _pattern(text), text.strip().lower()
    if pattern.pattern == re.escape(plain):
        return map(contains, lowered, repeat(plain))
    return map(pattern.search, lowered)


def found_among(names: Collection[str], text: str) -> Collection[str]:
    return [*compress(names, are_found(text, map(str.lower, names)))] if text else names


@lru_cache
def _pattern(text: str) -> re.Pattern[str]:
    first, *rest = (
        "".join(_SPELLINGS.get(token) or re.escape(token) for token in re.findall("::|.", part, re.DOTALL))
        for part in text.strip().lower().strip("*").split("*")
    )
    return re.compile(first + "".join(f"(?>.*?{part})" for part in rest), re.DOTALL)


def matcher(glob: str | None) -> Callable[[str], bool]:
    """Test case names against `glob`, with or without their descriptor. None matches all.

    Only `*` and `?` are wildcards, since `[` is how a descriptor spells an array.
    """
    if glob is None:
        return lambda case: True
    *leading, last = [re.escape(part).replace(r"\?", ".") for part in glob.split("*")]
    # Each middle part takes its first occurrence for good, so that no glob backtracks for long.
    start = leading[0] + "".join(f"(?>.*?{part})" for part in leading[1:]) + ".*" if leading else ""
    pattern = re.compile(start + last, re.DOTALL)
    return lambda case: bool(pattern.fullmatch(case) or pattern.fullmatch(case.partition("(")[0]))

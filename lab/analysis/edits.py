"""Whether one change of a compiler's source makes another, wherever that was rebased or merged."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

Files = Mapping[str, bytes]


def includes(change: tuple[Files, Files], part: tuple[Files, Files]) -> bool:
    """Each is the files before and after. It takes most of the lines that `part` adds or removes."""
    wanted = set(_lines(*part, part[0].keys() | part[1].keys()))
    found = wanted.intersection(_lines(*change, {name for name, _, _ in wanted}))
    return 2 * len(found) > len(wanted)


def _lines(before: Files, after: Files, names: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
    for name in names:
        if before.get(name) == after.get(name):
            continue
        old, new = (side.get(name, b"").splitlines() for side in (before, after))
        for action, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if action != "equal":
                yield from ((name, "-", line) for line in old[start:end] if line.strip())
                yield from ((name, "+", line) for line in new[new_start:new_end] if line.strip())

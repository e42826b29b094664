"""Finds where each function of an object file starts and ends, also where symbols have no type or size."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lab.subjects.toolchain.elf import ObjectFile, Place, Symbol
from lab.subjects.toolchain.instructions import decode

_COLD = re.compile(r"(.+)\.cold(\.\d+)?")
_FUNCTION_TYPES = ("STT_FUNC", "STT_LOOS", "STT_GNU_IFUNC")  # pyelftools calls the last by the second.
_PADDING = re.compile(rb"\0+|\xcc")


class Piece(NamedTuple):
    start: Place
    size: int

    @property
    def end(self) -> int:
        return self.start.offset + self.size


@dataclass(frozen=True)
class Function:
    name: str  # Unique in its file.
    pieces: list[Piece]  # Its entry's, then those that were moved away as cold.

    def position(self, place: Place) -> int | None:
        """Where that is in this function, with its pieces laid end to end."""
        before = 0
        for piece in self.pieces:
            if place.section == piece.start.section and piece.start.offset <= place.offset < piece.end:
                return before + place.offset - piece.start.offset
            before += piece.size
        return None


def find(file: ObjectFile) -> list[Function]:
    by_section = defaultdict(list)
    for symbol in file.symbols:
        if symbol.name and symbol.place and file.sections[symbol.place.section].is_code:
            by_section[symbol.place.section].append(symbol)
    found = [each for index in sorted(by_section) for each in _pieces(file, index, by_section[index])]

    # A cold part may be named after any alias. Where names repeat, the second goes to the second.
    names = {symbol.name for aliases, _ in found for symbol in aliases}
    functions: list[Function] = []
    owners: defaultdict[str, list[Function]] = defaultdict(list)
    cold, seen = [], Counter[str]()
    for aliases, piece in found:
        name = aliases[0].name
        if " in " in f"{name} ":  # The lab puts that between a part and its file.
            name = name.replace(" ", "_")
        seen[name] += 1
        if (hot := _COLD.fullmatch(name)) and hot[1] in names and not _COLD.fullmatch(hot[1]):
            cold.append((hot[1], seen[name], piece))
            continue
        functions.append(Function(f"{name}#{seen[name]}" if seen[name] > 1 else name, [piece]))
        for alias in aliases:
            owners[alias.name].append(functions[-1])
    for name, number, piece in cold:
        for owner in owners[name][:number][-1:]:
            owner.pieces.append(piece)
    return functions


def _pieces(file: ObjectFile, index: int, symbols: Sequence[Symbol]) -> Iterator[tuple[list[Symbol], Piece]]:
    """Each stretch of one section that is a function, with its names, the best first. None overlap."""
    section = file.sections[index]
    at = defaultdict(list)
    for symbol in sorted(symbols, key=_preference):
        assert symbol.place
        at[symbol.place.offset].append(symbol)
    starts = _starts(file, index, at)
    for offset in starts:
        aliases = at[offset]
        if aliases[0].type == "STT_OBJECT":
            continue
        following = bisect_right(starts, offset)
        limit = min(starts[following] if following < len(starts) else section.size, section.size)
        start, size = Place(index, offset), max(each.size for each in aliases)
        if (end := min(offset + size, limit) if size else _end_of_code(file, start, limit)) > offset:
            yield aliases, Piece(start, end - offset)


def _preference(symbol: Symbol) -> tuple[bool, bool, bool, bool, str]:
    return (
        not symbol.size,  # A function with no code shares its address with the next.
        symbol.type not in _FUNCTION_TYPES,
        symbol.binding == "STB_LOCAL",
        symbol.binding == "STB_WEAK",
        symbol.name,
    )


def _starts(file: ObjectFile, index: int, at: dict[int, list[Symbol]]) -> list[int]:
    """A symbol is a mere label if a sized one spans it, or if it is bare, local and only jumped to."""
    starts: list[int] = []
    covered, labels = 0, None
    for offset, aliases in sorted(at.items()):
        size = max(each.size for each in aliases)
        if offset < covered and offset + size <= covered:
            continue
        is_bare = not size and (aliases[0].type, aliases[0].binding) == ("STT_NOTYPE", "STB_LOCAL")
        if is_bare and starts and covered <= starts[-1]:  # The function before it has no size either.
            labels = _only_jumped_to(file, index) if labels is None else labels
            if Place(index, offset) in labels:
                continue
        starts.append(offset)
        covered = max(covered, offset + size)
    return starts


def _only_jumped_to(file: ObjectFile, index: int) -> set[Place | None]:
    targets: defaultdict[str | None, set[Place | None]] = defaultdict(set)
    for instruction in decode(file, Place(index, 0), file.sections[index].size):
        targets[instruction.role].update(each.place for each in instruction.references)
    return targets["jump"] - targets["call"]


def _end_of_code(file: ObjectFile, start: Place, limit: int) -> int:
    """What only aligns the next function is no part of this one."""
    alignment = file.sections[start.section].alignment
    if alignment <= 1:
        return limit
    end = limit
    for each in reversed(list(decode(file, start, limit))[1:]):
        is_padding = "nop" in each.mnemonic or _PADDING.fullmatch(each.data)
        if not is_padding or limit - each.offset >= alignment:
            break
        end = each.offset
    return end

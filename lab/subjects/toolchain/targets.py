"""Describes what code refers to by name or by content, and never by an address, which may shift."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from elftools.elf.constants import SH_FLAGS

from lab.subjects.toolchain.elf import ObjectFile, Place, Section, Symbol
from lab.subjects.toolchain.functions import Function
from lab.subjects.toolchain.instructions import MACHINES, Reference

_SERIAL_NUMBER = re.compile(r"\.\d+$")  # As in gcc's `count.0`, for a static variable.
_TEXT = re.compile(rb"[\t\n\r -~]+")
_STRINGS = re.compile(rb"([\t\n\r -~]{2,}|[\t\n\r -~]?(?=\0\w\w))\0[\0\t\n\r -~]*")
_SHOWN_CHARACTERS, _SHOWN_BYTES = 48, 16
# Data that points to data is followed this far. It may point back.
_DEPTH = 2


class Target(NamedTuple):
    text: str  # For a listing.
    content: str = ""  # What else counts for the hash.


class Targets:
    def __init__(self, file: ObjectFile, functions: Sequence[Function], used: Iterable[Reference]) -> None:
        self._file = file
        self._functions = {piece.start: function for function in functions for piece in function.pieces}
        self._code_starts = sorted(self._functions)
        # Where several symbols share a place, the largest is the last, and wins.
        ordered = sorted(file.symbols, key=lambda each: (each.size, each.name))
        self._objects = {each.place: each for each in ordered if each.place and (each.name or each.size)}
        self._object_starts = sorted(self._objects)
        self._known: dict[tuple[Place, int], Target] = {}

        # Data with no symbol reaches up to the next place that anything refers to.
        machine = MACHINES.get(file.machine)
        self._relative = machine.relative if machine else frozenset()
        pointers = (
            Reference.of(each)
            for section in file.sections.values()
            if not section.is_code
            for each in section.relocations
            if each.type not in self._relative
        )
        places = {each.place for each in (*used, *pointers)} | {each.place for each in file.symbols}
        self._bounds = defaultdict(list)
        for place in sorted(filter(None, places)):
            self._bounds[place.section].append(place.offset)

    def describe(self, reference: Reference, depth: int = _DEPTH) -> Target:
        place, symbol = reference.place, reference.symbol
        if symbol and (not place or (symbol.name and symbol.binding != "STB_LOCAL")):
            # The linker may bind this name to another file's definition, so an alias is not the same.
            content = self._at(symbol.place, depth).content if symbol.place else ""
            return Target(_plus(symbol.name, reference.addend), content)
        assert place
        if symbol and symbol.name and symbol.place and not self._file.sections[place.section].is_code:
            start = self._at(symbol.place, depth)
            return Target(_plus(start.text, reference.addend), start.content)
        return self._at(place, depth)

    def variables(self) -> list[tuple[str, str]]:
        """The name of each, and a digest of its first value."""
        return sorted(
            (_plain_name(symbol), self._digest(start, start.offset + symbol.size, _DEPTH))
            for start, symbol in self._objects.items()
            if symbol.name and not self._file.sections[start.section].is_code
        )

    def _digest(self, start: Place, end: int, depth: int) -> str:
        """Of that stretch of data, and of what it points to."""
        section = self._file.sections[start.section]
        digest = sha256(section.data[start.offset : end].rstrip(b"\0"))
        for each in section.relocations_in(start.offset, end) if depth else ():
            # The entries of a jump table are distances from its start.
            position = each.offset - start.offset
            target = self.describe(
                Reference.of(each, -position if each.type in self._relative else 0), depth - 1
            )
            digest.update(repr((position, *target)).encode())
        return digest.hexdigest()

    def _at(self, place: Place, depth: int) -> Target:
        if (place, depth) not in self._known:
            self._known[place, depth] = (
                self._code(place) or self._named(place, depth) or self._unnamed(place, depth)
            )
        return self._known[place, depth]

    def _code(self, place: Place) -> Target | None:
        if start := _last_before(self._code_starts, place):
            function = self._functions[start]
            if (position := function.position(place)) is not None:
                return Target(_plus(function.name, position))
        return None

    def _named(self, place: Place, depth: int) -> Target | None:
        if not (start := _last_before(self._object_starts, place)):
            return None
        symbol, within = self._objects[start], place.offset - start.offset
        if within and within >= symbol.size:
            return None
        end = start.offset + symbol.size if symbol.size else self._end(start)
        if not symbol.name:
            whole = self._literal(start, end, depth)
            return Target(_plus(whole.text, within), whole.content)
        content = self._digest(start, end, depth) if self._file.sections[place.section].is_constant else ""
        return Target(_plus(_plain_name(symbol), within), content)

    def _unnamed(self, place: Place, depth: int) -> Target:
        section = self._file.sections[place.section]
        if not 0 <= place.offset < section.size:
            return Target(section.name)
        return self._literal(place, _end_of_literal(section, place.offset, self._end(place)), depth)

    def _end(self, place: Place) -> int:
        bounds = self._bounds[place.section]
        following = bisect_right(bounds, place.offset)
        return bounds[following] if following < len(bounds) else self._file.sections[place.section].size

    def _literal(self, start: Place, end: int, depth: int) -> Target:
        section, content = self._file.sections[start.section], self._digest(start, end, depth)
        if pointers := section.relocations_in(start.offset, end):
            return Target(f"table of {len(pointers)}", content)
        whole = section.data[start.offset : end]
        data = whole.rstrip(b"\0")  # Padding cannot be told from zeros of its own.
        if whole.endswith(b"\0") and _TEXT.fullmatch(data):
            shown, is_cut = f'"{repr(data[:_SHOWN_CHARACTERS])[2:-1]}"', len(data) > _SHOWN_CHARACTERS
        else:
            shown, is_cut = (
                f"bytes {data[:_SHOWN_BYTES].hex(' ')}" if data else "zeros",
                len(data) > _SHOWN_BYTES,
            )
        return Target(f"{shown}… ({content[:8]})" if is_cut else shown, content)


def _end_of_literal(section: Section, start: int, limit: int) -> int:
    """Literals that nothing uses may lie between this one and the limit."""
    if section.flags & SH_FLAGS.SHF_STRINGS and section.entry_size == 1:
        return section.data.find(b"\0", start) + 1 or limit
    if section.flags & SH_FLAGS.SHF_MERGE and not section.flags & SH_FLAGS.SHF_STRINGS and section.entry_size:
        return start + section.entry_size
    # Simple compilers keep strings among their variables, with an unused `__func__` for each function.
    if not section.is_constant and (strings := _STRINGS.fullmatch(section.data[start:limit])):
        return start + strings.end(1) + 1
    return limit


def _last_before(starts: Sequence[Place], place: Place) -> Place | None:
    index = bisect_right(starts, place)
    return starts[index - 1] if index and starts[index - 1].section == place.section else None


def _plain_name(symbol: Symbol) -> str:
    return _SERIAL_NUMBER.sub("", symbol.name) if symbol.binding == "STB_LOCAL" else symbol.name


def _plus(name: str, offset: int) -> str:
    return f"{name}{offset:+#x}" if offset else name

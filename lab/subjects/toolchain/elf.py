"""Reads the sections, symbols and relocations of an ELF object file into plain values."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import SH_FLAGS, SHN_INDICES
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableIndexSection, SymbolTableSection

from lab.errors import LabError

# Names that a compiler or an assembler made up: .L3, tcc's L.3, and Arm's marks for code and data.
_MADE_UP = re.compile(r"\.L|L\.+\d|\$[adtx]|$")
_UNWIND_TABLES = (".eh_frame", ".sframe", ".ARM.exidx")


class Place(NamedTuple):
    section: int
    offset: int


class Symbol(NamedTuple):
    name: str  # Empty if it was made up.
    place: Place | None  # None if it is in no section of this file.
    size: int
    type: str
    binding: str


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: Symbol
    addend: int


@dataclass
class Section:
    name: str
    size: int
    data: bytes  # Empty if it is all zeros, as .bss is.
    alignment: int
    flags: int
    entry_size: int
    relocations: list[Relocation] = field(default_factory=list)  # By offset.

    @property
    def is_code(self) -> bool:
        return bool(self.flags & SH_FLAGS.SHF_EXECINSTR)

    @property
    def is_constant(self) -> bool:
        return not self.flags & SH_FLAGS.SHF_WRITE or self.name.startswith((".data.rel.ro", ".data.ro"))

    def relocations_in(self, start: int, end: int) -> list[Relocation]:
        first, last = (bisect_left(self.relocations, at, key=lambda each: each.offset) for at in (start, end))
        return self.relocations[first:last]


@dataclass(frozen=True)
class ObjectFile:
    machine: str
    bits: int
    sections: dict[int, Section]  # Those that a program loads, less notes and unwind tables.
    symbols: list[Symbol]
    common_size: int  # Of variables that the linker is to find room for.


def read(path: Path) -> ObjectFile:
    with path.open("rb") as file:
        if (start := file.read(16))[:4] != b"\x7fELF":
            found = f"starts with {start!r}" if start else "is empty"
            raise LabError(f"the compiler's output is not an ELF object file: it {found}")
        try:
            return _read(ELFFile(file))
        except (
            ELFError,
            ConstructError,
            LookupError,
            ValueError,
            OverflowError,
            OSError,
            MemoryError,
        ) as error:
            raise LabError(f"the compiler's output is a damaged ELF file: {error}") from None


def _read(elf: ELFFile) -> ObjectFile:
    if elf["e_type"] != "ET_REL":
        raise LabError("the compiler's output is linked already, and `compile` must make an object file")
    every = list(elf.iter_sections())
    sections = {index: _section(each) for index, each in enumerate(every) if _is_loaded(each)}
    entries = [
        entry for each in every if isinstance(each, SymbolTableSection) for entry in each.iter_symbols()
    ]
    if any(entry.name == "__gnu_lto_slim" for entry in entries):
        raise LabError("the object file has no machine code until it is linked: add -ffat-lto-objects")
    overflow = next((each for each in every if isinstance(each, SymbolTableIndexSection)), None)
    symbols = []
    for number, entry in enumerate(entries):
        index = entry["st_shndx"]
        if overflow and index == SHN_INDICES.SHN_XINDEX:
            index = overflow.get_section_index(number)
        symbols.append(_symbol(entry, index if index in sections else None, elf["e_machine"]))
    for each in every:
        if isinstance(each, RelocationSection) and each["sh_info"] in sections:
            _add_relocations(sections[each["sh_info"]], each, symbols, elf["e_machine"])
    common = sum(entry["st_size"] for entry in entries if entry["st_shndx"] == "SHN_COMMON")
    return ObjectFile(str(elf["e_machine"]), elf.elfclass, sections, symbols, common)


def _is_loaded(section: Any) -> bool:
    is_extra = section["sh_type"] == "SHT_NOTE" or section.name.startswith(_UNWIND_TABLES)
    return bool(section["sh_flags"] & SH_FLAGS.SHF_ALLOC) and not is_extra


def _section(section: Any) -> Section:
    size, data = section["sh_size"], b""
    if section["sh_type"] != "SHT_NOBITS" and len(data := section.data()) < size:
        raise ELFError(f"it ends inside {section.name}")
    return Section(
        section.name, size, data, section["sh_addralign"], section["sh_flags"], section["sh_entsize"]
    )


def _symbol(entry: Any, section: int | None, machine: str) -> Symbol:
    kind, binding, offset = entry["st_info"]["type"], entry["st_info"]["bind"], entry["st_value"]
    if machine == "EM_ARM" and kind == "STT_FUNC":
        offset &= ~1  # The bit says Thumb.
    made_up = kind == "STT_SECTION" or (binding == "STB_LOCAL" and _MADE_UP.match(entry.name))
    place = None if section is None else Place(section, offset)
    return Symbol("" if made_up else entry.name, place, entry["st_size"], kind, binding)


def _add_relocations(section: Section, table: RelocationSection, symbols: list[Symbol], machine: str) -> None:
    data = bytearray(section.data)
    for entry in table.iter_relocations():
        offset, addend = entry["r_offset"], entry["r_addend"] if entry.is_RELA() else 0
        if machine == "EM_386":  # It keeps the addend in the field itself.
            addend = int.from_bytes(data[offset : offset + 4], "little", signed=True)
            data[offset : offset + 4] = bytes(4)
        if entry["r_info_sym"]:  # One with no symbol is a hint for the linker.
            section.relocations.append(
                Relocation(offset, entry["r_info_type"], symbols[entry["r_info_sym"]], addend)
            )
    section.data = bytes(data)
    section.relocations.sort(key=lambda each: each.offset)

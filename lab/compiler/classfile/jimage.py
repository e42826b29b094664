"""Reads `lib/modules`, the one file in which a JDK keeps the classes and resources of all its modules."""

import mmap
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from struct import Struct
from typing import NamedTuple

_HEADER = Struct("<7I")
_MAGIC, _VERSION = 0xCAFEDADA, 0x10000
_MODULE, _FOLDER, _BASE, _EXTENSION, _OFFSET, _PACKED_SIZE, _SIZE = range(1, 8)
_PACKING = Struct("<20xI5x")
"""What comes before compressed bytes. The number leads to the name of the method."""


class Entry(NamedTuple):
    module: str
    name: str
    offset: int
    size: int
    is_packed: bool


class Image:
    """A damaged file raises ValueError, IndexError or struct.error."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        magic, version, _, _, count, locations_size, strings_size = _HEADER.unpack_from(self._data)
        if (magic, version) != (_MAGIC, _VERSION):
            raise ValueError("it is not a little-endian jimage of version 1.0")
        locations = _HEADER.size + 8 * count
        self._starts = Struct(f"<{count}I").unpack_from(self._data, locations - 4 * count)
        self._locations = self._data[locations : locations + locations_size]
        self._strings = locations + locations_size
        self._contents = self._strings + strings_size
        self._texts: dict[int, str] = {}

    def entries(self, modules: Collection[str]) -> Iterator[Entry]:
        locations, text = self._locations, self._text
        for position in self._starts:
            # Each attribute is a byte of kind and length, then a big-endian number.
            values = [0] * 8
            while kind := locations[position] >> 3:
                end = position + 2 + (locations[position] & 7)
                values[kind], position = int.from_bytes(locations[position + 1 : end]), end
                if kind == _MODULE and text(values[kind]) not in modules:
                    break
            if (module := text(values[_MODULE])) in modules:
                folder, extension = text(values[_FOLDER]), text(values[_EXTENSION])
                name = f"{folder}{folder and '/'}{text(values[_BASE])}{extension and '.'}{extension}"
                packed = values[_PACKED_SIZE]
                yield Entry(module, name, values[_OFFSET], packed or values[_SIZE], bool(packed))

    def read(self, entry: Entry) -> bytes:
        start = self._contents + entry.offset
        data = self._data[start : start + entry.size]
        if not entry.is_packed:
            return data
        if (method := self._text(*_PACKING.unpack_from(data))) != "zip":
            raise ValueError(f"jlink compressed it by {method}, and only zip can be read")
        return zlib.decompress(data[_PACKING.size :])

    def _text(self, offset: int) -> str:
        if offset not in self._texts:
            start = self._strings + offset
            self._texts[offset] = self._data[start : self._data.find(b"\0", start)].decode()
        return self._texts[offset]

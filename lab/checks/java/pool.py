"""A class file's constant pool."""

import struct

from lab.checks.java.types import DOUBLE, FLOAT, INT, LONG, class_name, slots

FIELD, METHOD, INTERFACE_METHOD = 9, 10, 11

_TEXT, _CLASS, _STRING, _NAME_AND_TYPE = 1, 7, 8, 12
_NUMBERS = {INT: (3, ">Bi"), FLOAT: (4, ">Bf"), LONG: (5, ">Bq"), DOUBLE: (6, ">Bd")}


class Pool:
    """Each method returns the index of an entry, which it adds if need be."""

    def __init__(self) -> None:
        self._indices: dict[bytes, int] = {}
        self._members: dict[tuple[int, str, str, str], int] = {}
        self._count = 1

    def __bytes__(self) -> bytes:
        return struct.pack(">H", self._count) + b"".join(self._indices)

    def text(self, text: str) -> int:
        return self._index(struct.pack(">BH", _TEXT, len(text)) + text.encode("ascii"))

    def number(self, type: str, value: float) -> int:
        tag, layout = _NUMBERS[type]
        return self._index(struct.pack(layout, tag, value), slots(type))

    def string(self, text: str) -> int:
        return self._index(struct.pack(">BH", _STRING, self.text(text)))

    def type(self, type: str) -> int:
        return self._index(struct.pack(">BH", _CLASS, self.text(class_name(type))))

    def member(self, tag: int, owner: str, name: str, descriptor: str) -> int:
        key = tag, owner, name, descriptor
        if key not in self._members:
            named = self._index(struct.pack(">BHH", _NAME_AND_TYPE, self.text(name), self.text(descriptor)))
            self._members[key] = self._index(struct.pack(">BHH", tag, self.type(owner), named))
        return self._members[key]

    def _index(self, entry: bytes, width: int = 1) -> int:
        if entry not in self._indices:
            self._indices[entry] = self._count
            self._count += width
        return self._indices[entry]

"""Big-endian reads that turn running off the end into one clear error."""

from struct import Struct
from typing import Any

from lab.compiler.errors import ClassFormatError


class Cursor:
    def __init__(self, data: bytes, part: str) -> None:
        self.data = data
        self.position = 0
        self.part = part
        """What is being read, for the error message."""

    def take(self, size: int) -> bytes:
        start = self.position
        self.position = end = start + size
        if end > len(self.data):
            raise self.truncated()
        return self.data[start:end]

    def truncated(self) -> ClassFormatError:
        return ClassFormatError(f"truncated: the data ends inside {self.part}")

    def unpack(self, layout: Struct) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size))

    def u1(self) -> int:
        try:
            byte = self.data[self.position]
        except IndexError:
            raise self.truncated() from None
        self.position += 1
        return byte

    def u2(self) -> int:
        try:
            number = self.data[self.position] << 8 | self.data[self.position + 1]
        except IndexError:
            raise self.truncated() from None
        self.position += 2
        return number

    def u4(self) -> int:
        return int.from_bytes(self.take(4))

    def signed(self, size: int) -> int:
        return int.from_bytes(self.take(size), signed=True)

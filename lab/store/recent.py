"""Keeps the large values that a process has lately unpacked, for a reader who sorts, searches or turns pages.

A value is known by its packed bytes, which are read from the database each time. So none can be out of date.
"""

import zlib
from threading import Lock
from typing import Any

from sqlalchemy import Dialect

from lab.store.columns import Packed, read_json


class Recent:
    def __init__(self) -> None:
        self._values: dict[bytes, tuple[Any, int]] = {}  # With their sizes, least recently used first.
        self._room = 0
        self._lock = Lock()

    def reset(self, room: int) -> None:
        """`room` is in bytes of JSON, whose objects take about five times as much. At first there is none."""
        with self._lock:
            self._values, self._room = {}, room

    def unpack(self, data: bytes) -> Any:
        """Others get the same value, so it must not be changed."""
        with self._lock:
            if data in self._values:
                self._values[data] = self._values.pop(data)
                return self._values[data][0]
        value = read_json(text := zlib.decompress(data))
        with self._lock:
            if data not in self._values:
                self._values[data] = value, len(text)
                self._room -= len(text)
            while self._room < 0:
                self._room += self._values.pop(next(iter(self._values)))[1]
        return value


recent = Recent()


class Browsed(Packed):
    """A packed column whose value is shared. To change it, assign a new one."""

    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else recent.unpack(value)

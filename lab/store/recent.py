"""Keeps the large values that a process has lately unpacked, for a reader who sorts, searches or turns pages.

A value is known by its packed bytes, which are read from the database each time. So none can be out of date.
"""

import zlib
from collections.abc import Callable
from threading import Lock
from typing import Any

from pydantic_core import from_json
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

    def unpack(self, data: bytes, read: Callable[[bytes], Any] = read_json) -> Any:
        """Others get the same value, so it must not be changed."""
        with self._lock:
            if data in self._values:
                self._values[data] = self._values.pop(data)
                return self._values[data][0]
        value = read(text := zlib.decompress(data))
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
        return None if value is None else recent.unpack(value, _read_rows)


def _read_rows(text: bytes) -> Any:
    """Equal words become one object, which makes a pass over 100,000 rows much quicker."""
    try:
        return from_json(text)
    except ValueError:  # A lone surrogate.
        return read_json(text)

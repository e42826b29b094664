"""Keeps the large values that a process has lately read, for a reader who sorts, searches or turns pages.

Readers share a value, so none may change it.
"""

from collections.abc import Callable, Hashable
from operator import itemgetter
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cachedmethod
from isal import isal_zlib
from sqlalchemy import Dialect

from lab.store.columns import Packed, read_json

T = TypeVar("T")

_LOCK = Lock()


class Recent:
    def __init__(self) -> None:
        self.reset(0)

    def reset(self, room: int) -> None:
        """`room` is in bytes of JSON, whose objects take about five times as much."""
        self._values = LRUCache[Hashable, tuple[Any, int]](room, getsizeof=itemgetter(1))

    def get(self, key: Hashable, read: Callable[[], T], size: Callable[[T], int]) -> T:
        """`key` must change whenever what is read does."""
        return cast("T", self._sized(key, lambda: (value := read(), size(value)))[0])

    def unpack(self, data: bytes, read: Callable[[bytes], Any] = read_json) -> Any:
        return self._sized((data, read), lambda: (read(text := isal_zlib.decompress(data)), len(text)))[0]

    @cachedmethod(lambda self: self._values, key=lambda _, key, read: key, lock=lambda _: _LOCK)
    def _sized(self, key: Hashable, read: Callable[[], tuple[Any, int]]) -> tuple[Any, int]:
        return read()


recent = Recent()


class Browsed(Packed):
    """A packed column whose value is shared. To change it, assign a new one."""

    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else recent.unpack(value)

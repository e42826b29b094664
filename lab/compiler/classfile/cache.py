"""A cache for what is worked out from a method's code, which takes a hundred times the room of its bytes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, Protocol, TypeVar

BUDGET = 1 << 17
"""Bytes of bytecode. Counting methods would not do, since one may be a thousand times as large as another."""


class _Sized(Protocol):
    size: int


T = TypeVar("T")


class Recent(Generic[T]):
    """Wraps a function whose first argument is the code, and keeps the results that were last asked for."""

    def __init__(self, work: Callable[..., T]) -> None:
        self._work = work
        self._results: OrderedDict[tuple[_Sized, tuple[Hashable, ...]], T] = OrderedDict()
        self._size = 0

    def __call__(self, code: _Sized, *arguments: Hashable) -> T:
        key, results = (code, arguments), self._results
        if key in results:
            results.move_to_end(key)
            return results[key]
        result = results[key] = self._work(code, *arguments)
        self._size += code.size
        while self._size > BUDGET and len(results) > 1:
            (oldest, _), _ = results.popitem(last=False)
            self._size -= oldest.size
        return result

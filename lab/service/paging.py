"""Long lists, a page at a time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from heapq import nlargest, nsmallest
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

T = TypeVar("T")
U = TypeVar("U")

PAGE_SIZE = 50
_EARLY = 0.05


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int  # From 1.
    size: int
    total: int  # Items on all pages.

    @property
    def last(self) -> int:
        return _last(self.total, self.size)

    def holding(self, items: Sequence[U]) -> "Page[U]":
        return Page(items, self.number, self.size, self.total)


def of_list(items: Sequence[T], number: int, size: int) -> Page[T]:
    """A number out of range gives the nearest page."""
    number = min(max(number, 1), _last(len(items), size))
    return Page(items[(number - 1) * size : number * size], number, size, len(items))


def of_sorted(
    items: Collection[T],
    number: int,
    size: int,
    *,
    key: Callable[[T], Any] | None = None,
    reverse: bool = False,
) -> Page[T]:
    """An early page takes only one pass over a long list."""
    number = min(max(number, 1), _last(len(items), size))
    unordered: Collection[Any] = items
    if number * size < len(items) * _EARLY:
        first = (nlargest if reverse else nsmallest)(number * size, unordered, key=key)
    else:
        first = sorted(unordered, key=key, reverse=reverse)
    return Page(first[(number - 1) * size : number * size], number, size, len(items))


def of_query(session: Session, query: Select[T], number: int, size: int) -> Page[T]:
    total = session.scalars(select(func.count()).select_from(query.order_by(None).subquery())).one()
    number = min(max(number, 1), _last(total, size))
    return Page(session.scalars(query.offset((number - 1) * size).limit(size)).all(), number, size, total)


def _last(total: int, size: int) -> int:
    return max(1, -(-total // size))

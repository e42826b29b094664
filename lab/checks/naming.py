"""Finds the method that makes a program wrong, by bisecting over which methods may be compiled."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

NAME = "naming"
"""In LAB_CHECKS."""

INTERPRETED_TOO = "it is wrong with no method compiled, too"
NOT_AGAIN = "it did not go wrong again"
TOO_MANY = "it goes wrong only when many methods are compiled"

_MAX_METHODS = 5
_ONLY = "-XX:CompileCommand=compileonly,"
_OR = " or "
_NO_METHOD = "no/such::method"


class NotFound(Exception):
    """The message finishes "no method is named, since"."""


@dataclass(frozen=True)
class Culprit:
    methods: list[str]
    inlined: list[str] = field(default_factory=list)  # Callees without whose inlining it is right.
    cures: list[str] = field(default_factory=list)  # Flags that each make it right.

    @property
    def suspects(self) -> list[str]:
        """Each overload by itself."""
        return [method for named in (*self.methods, *self.inlined) for method in named.split(_OR)]


def compiling_only(methods: Iterable[str]) -> list[str]:
    return [_ONLY + each for each in dict.fromkeys(map(_pattern, methods))]


def search(
    ran: Iterable[str], flags: Sequence[str], switches: Sequence[str], is_right: Callable[[list[str]], bool]
) -> Culprit:
    """`ran` has the program's methods, and `is_right` runs it under some flags. `switches` may cure it."""
    overloads: dict[str, list[str]] = {}
    for method in sorted(ran):
        overloads.setdefault(_pattern(method), []).append(method)
    own = [flag for flag in flags if not flag.startswith(_ONLY)]

    @cache
    def passes(patterns: tuple[str, ...], *more: str) -> bool:
        return is_right([*own, *(_ONLY + each for each in patterns or [_NO_METHOD]), *more])

    needed = _fewest(tuple(overloads), passes)
    inlined = [
        it for it in needed if len(needed) > 1 and passes(needed, f"-XX:CompileCommand=dontinline,{it}")
    ]
    if len(inlined) == len(needed):  # They call each other.
        inlined = []
    return Culprit(
        [_OR.join(overloads[it]) for it in needed if it not in inlined],
        [_OR.join(overloads[it]) for it in inlined],
        [switch for switch in switches if passes(needed, switch)],
    )


def _pattern(method: str) -> str:
    return "::".join(method.partition("(")[0].rsplit(".", 1))


def _fewest(suspects: tuple[str, ...], passes: Callable[[tuple[str, ...]], bool]) -> tuple[str, ...]:
    """Each round finds the shortest run of suspects that fails with those known, and so needs its last."""
    if passes(suspects):
        raise NotFound(NOT_AGAIN)
    needed: tuple[str, ...] = ()

    def fails_with(count: int) -> bool:
        return not passes(suspects[:count] + needed)

    while passes(needed):
        if len(needed) == _MAX_METHODS:
            raise NotFound(TOO_MANY)
        last = bisect_left(range(len(suspects)), True, 1, key=fails_with) - 1
        suspects, needed = suspects[:last], (suspects[last], *needed)
    if not needed:
        raise NotFound(INTERPRETED_TOO)
    return needed

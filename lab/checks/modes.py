"""The flags under which checks run. They follow a patch's own, and only say what to compile, and when."""

from typing import NamedTuple

from lab.checks.world import PACKAGE

_NEVER = 2**30
_ROOM = "-XX:MaxHeapSize=64", "-XX:MaxStackDepth=1000"
_KERNELS_ONLY = (
    *_ROOM,
    f"-XX:CompileCommand=compileonly,{PACKAGE}/*::*",
    "-XX:CompileCommand=compileonly,java/lang/Math::*",
    "-XX:CompileCommand=compileonly,java/lang/Object::<init>",
    f"-XX:CompileCommand=dontinline,{PACKAGE}/Opaque*::*",
    f"-XX:CompileCommand=inline,{PACKAGE}/Inlined*::*",
)


class Mode(NamedTuple):
    name: str
    flags: tuple[str, ...]


def _when(*, profiled: int, trusted: int, calls: int, trips: int) -> tuple[str, ...]:
    return (
        f"-XX:ProfileStartThreshold={profiled}",
        f"-XX:ProfileMaturity={trusted}",
        f"-XX:CompileThreshold={calls}",
        f"-XX:BackEdgeThreshold={trips}",
    )


NEVER_COMPILED = _when(profiled=_NEVER, trusted=_NEVER, calls=_NEVER, trips=_NEVER)
INTERPRETED = Mode("interpreted", (*_ROOM, *NEVER_COMPILED))
"""The oracle's."""

EAGER = Mode("eager", (*_KERNELS_ONLY, *_when(profiled=_NEVER, trusted=_NEVER, calls=0, trips=_NEVER)))
"""Every call starts in compiled code, from which nothing was pruned."""

CALLS = Mode("calls", (*_ROOM, f"-XX:ProfileStartThreshold={_NEVER}"))
"""For a corpus's own methods, which a request compiles one at a time."""

PROFILED_CALLS, PROFILED_TRIPS = 24, 60
PROFILED = Mode(
    "profiled", (*_KERNELS_ONLY, *_when(profiled=1, trusted=10, calls=PROFILED_CALLS, trips=PROFILED_TRIPS))
)
"""What has not happened in so many calls, or trips of a loop, is pruned."""

_STRESS = "-XX:+StressPrunedExceptionHandlers"
TIERED = (
    PROFILED,
    Mode("stressed", (*_KERNELS_ONLY, *_when(profiled=1, trusted=10, calls=24, trips=5), _STRESS)),
    Mode("unprofiled", (*_KERNELS_ONLY, *_when(profiled=1, trusted=_NEVER, calls=3, trips=60))),
)
"""For generated programs, which start in the interpreter and return to it."""

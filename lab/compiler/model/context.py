"""What a compilation may ask of the world outside it."""

from collections.abc import Callable
from dataclasses import dataclass

from lab.compiler.flags import Flags
from lab.compiler.model.classes import Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.profiles import Profiles


@dataclass(frozen=True)
class Context:
    hierarchy: Hierarchy
    profiles: Profiles
    flags: Flags
    is_initialized: Callable[[Klass], bool] = lambda klass: True
    """Measuring runs nothing, and compiles as for a program that has warmed up."""

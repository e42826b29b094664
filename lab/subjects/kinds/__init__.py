"""Where a subject's versions come from. Nothing outside this package asks which kind a subject is.

A new kind is a subclass of `Kind` in a file of its own, and a row of KINDS.
"""

from lab.subjects.kinds.command import Command
from lab.subjects.kinds.git import Git
from lab.subjects.kinds.imported import Imported
from lab.subjects.kinds.jdk import HotSpot
from lab.subjects.kinds.jit import Jit
from lab.subjects.kinds.kind import Kind

KINDS: dict[str, type[Kind]] = {kind.name: kind for kind in (Jit, Git, HotSpot, Command, Imported)}

DEFAULT_SUBJECT = Jit.reserved_name
JDK_SUBJECT = HotSpot.reserved_name


def of_name(subject: str) -> type[Kind]:
    """The kind of a subject that is known by its name alone, as when its first build is registered."""
    return next((kind for kind in KINDS.values() if kind.reserved_name == subject), Command)

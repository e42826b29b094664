"""One collector's barriers: what the compiler asks of them, in the order in which it asks."""

from lab.compiler.backend.asm.writer import Writer
from lab.compiler.backend.mach import MachGraph
from lab.compiler.backend.x86.memory import Access
from lab.compiler.flags import Flags
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import HandleAccess, Load, Store

ReferenceAccess = Load | Store | HandleAccess


class BarrierSet:
    """Until a subclass says otherwise, nothing has a barrier.

    A subclass keeps its bits in an `enum.Flag`, whose names are the words that a dump shows.
    """

    prefix = ""
    """Starts the name of a Mach node with barrier bits, as in `g1StoreP`."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags

    def assign_barriers(self, graph: IdealGraph, flow: ControlFlow) -> None:
        """Set the nodes' bits. The graph is optimized, so no pass has to keep them right."""

    def elide_barriers(self, mach: MachGraph) -> None:
        """Drop what the order of the nodes, which code motion has just fixed, makes redundant."""

    def emit(self, asm: Writer, access: Access) -> None:
        """Write an access that has bits, with a barrier that changes only the scratch register and flags."""
        raise NotImplementedError(access.name)


def reference_accesses(graph: IdealGraph) -> list[ReferenceAccess]:
    accesses: list[ReferenceAccess] = [*graph.all(Load), *graph.all(Store), *graph.all(HandleAccess)]
    return [access for access in accesses if access.location.letter == "L"]


def is_weak_load(access: ReferenceAccess) -> bool:
    """This goes by the field, so that `Reference.get` has its barrier when it is compiled alone, too."""
    return type(access) is Load and access.location.name == "java/lang/ref/Reference.referent"

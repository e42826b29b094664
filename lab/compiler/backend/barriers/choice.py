"""The barrier sets, by the flags that select them."""

from lab.compiler.backend.barriers.barrier_set import BarrierSet
from lab.compiler.backend.barriers.g1 import G1
from lab.compiler.backend.barriers.z import Z
from lab.compiler.flags import Flags


class Epsilon(BarrierSet):
    """Never collects, so it needs no barriers."""


def barrier_set_for(flags: Flags) -> BarrierSet:
    return (Z if flags.UseZGC else Epsilon if flags.UseEpsilonGC else G1)(flags)

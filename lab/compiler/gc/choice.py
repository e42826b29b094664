"""The collectors, by the flags that select them."""

from lab.compiler.flags import Flags
from lab.compiler.gc.collector import Collector
from lab.compiler.gc.g1 import G1
from lab.compiler.gc.z import Z


class Epsilon(Collector):
    """Never collects, so it needs no barriers."""


def collector_for(flags: Flags) -> Collector:
    return (Z if flags.UseZGC else Epsilon if flags.UseEpsilonGC else G1)(flags)

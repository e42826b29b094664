"""The probabilities on a method's edges, from which block frequencies are estimated."""

from lab.compiler.flags import Flags
from lab.compiler.flow.edges import Edges, with_exits
from lab.compiler.flow.frequency import Estimate, estimate
from lab.compiler.flow.loops import LoopForest
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.control import Guard, If, Jump, Trap
from lab.compiler.ir.node import Block

EXCEPTION_PROBABILITY = 1e-5
TRAP_PROBABILITY = 1e-6


def edges_of(flow: ControlFlow) -> Edges:
    edges = [*map(_leaving, flow.blocks)]
    return with_exits(edges) if flow.has_cycles else edges


def estimate_with(flags: Flags, edges: Edges, loops: LoopForest | None = None) -> Estimate:
    return estimate(
        edges, flags.FrequencyEstimator, flags.FrequencyTolerance, flags.FrequencyMaxIterations, loops
    )


def _leaving(block: Block) -> list[tuple[int, float]]:
    """What a guard sends to its trap leaves the method."""
    if not (targets := block.successors):
        return []
    staying, last = 1 - TRAP_PROBABILITY * [*map(type, block.nodes)].count(Guard), block.nodes[-1]
    if type(last) is Jump:
        return [(case.block.index, staying * case.probability) for case in last.cases()]
    if len(targets) == 1:
        return [(targets[0].index, staying)]
    otherwise, taken = targets
    chance = last.probability if type(last) is If else EXCEPTION_PROBABILITY
    if type(last) is If and _only_traps(otherwise) != _only_traps(taken):
        chance = TRAP_PROBABILITY if _only_traps(taken) else 1 - TRAP_PROBABILITY
    return [(otherwise.index, staying * (1 - chance)), (taken.index, staying * chance)]


def _only_traps(block: Block) -> bool:
    return len(block.nodes) == 2 and type(block.nodes[1]) is Trap

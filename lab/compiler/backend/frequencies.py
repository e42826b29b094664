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
    edges = [
        list(zip((target.index for target in block.successors), _probabilities(block), strict=True))
        for block in flow.blocks
    ]
    return with_exits(edges) if flow.loops.loops else edges


def estimate_with(flags: Flags, edges: Edges, loops: LoopForest | None = None) -> Estimate:
    return estimate(
        edges, flags.FrequencyEstimator, flags.FrequencyTolerance, flags.FrequencyMaxIterations, loops
    )


def _probabilities(block: Block) -> list[float]:
    """What a guard sends to its trap leaves the method."""
    staying = 1 - TRAP_PROBABILITY * sum(type(node) is Guard for node in block.nodes)
    last = block.nodes[-1]
    if type(last) is Jump:
        return [staying * case.probability for case in last.cases()]
    if len(block.successors) < 2:
        return [staying] * len(block.successors)
    taken = last.probability if isinstance(last, If) else EXCEPTION_PROBABILITY
    traps = [type(side.nodes[-1]) is Trap and len(side.nodes) == 2 for side in block.successors]
    if isinstance(last, If) and traps[0] != traps[1]:
        taken = TRAP_PROBABILITY if traps[1] else 1 - TRAP_PROBABILITY
    return [staying * (1 - taken), staying * taken]

"""How often each block runs for one call of the method.

Every estimator works loop by loop, innermost first. The header gets 1, a pass in reverse postorder
spreads it along the edges, and the loop makes 1 / (sum of exits) trips. From then on the header
stands for the whole loop, with the exits as its edges. Last, loops are scaled from the outside in.

That is exact for a loop with one entry. The estimators differ at an irreducible region:

    single-pass   ignores it, so flow that reaches a block already passed goes no further
    fixpoint      repeats the pass over it, and solves it directly if that takes too long
    direct        solves its equations

The arithmetic is plain Python in a fixed order, so every machine and version of Python gets the same bits.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from math import fsum

from lab.compiler.flow.edges import Edges, leaving, targets_of, with_exits
from lab.compiler.flow.loops import Loop, LoopForest, find_loops
from lab.compiler.flow.regions import HOTTEST, eliminate, iterate

ESTIMATORS = ("single-pass", "fixpoint", "direct")
_SINGLE_PASS_LEAST_EXIT = 1e-6
_OUTSIDE = -1  # The target of flow that leaves the method.


@dataclass(frozen=True, slots=True)
class Estimate:
    frequencies: list[float]
    passes: int
    """The most passes that any block needed."""
    solved_directly: bool
    """Whether the equations of some irreducible region were solved by elimination."""


def estimate(
    edges: Edges, estimator: str, tolerance: float, max_iterations: int, loops: LoopForest | None = None
) -> Estimate:
    """Estimate the frequencies of `with_exits(edges)`. Pass `loops` to save finding them again."""
    if estimator not in ESTIMATORS:
        raise ValueError(f"unknown frequency estimator {estimator!r}")
    forest = loops or find_loops(targets_of(edges))
    if forest.loops:
        return _Estimation(with_exits(edges), estimator, tolerance, max_iterations).run(forest)

    frequencies = [0.0] * len(edges)
    frequencies[0] = 1.0
    for block in forest.order:
        for target, probability in edges[block]:
            frequencies[target] += frequencies[block] * probability
    return Estimate(frequencies, passes=1, solved_directly=False)


@dataclass(slots=True)
class _Scope:
    """The method, or a loop with one entry. Such a loop inside it is one member: its header."""

    members: list[int] = field(default_factory=list)
    regions: dict[int, list[int]] = field(default_factory=dict)
    """For each member of an irreducible region, all the members of the outermost such region."""
    per_entry: dict[int, float] = field(default_factory=dict)
    """How often control comes to each member, each time that it enters the scope."""


def _scopes(forest: LoopForest) -> list[_Scope]:
    """The method's scope, then each loop's after the one around it. Members are in reverse postorder."""
    scopes = [_Scope()]
    homes: dict[Loop | None, tuple[_Scope, list[int] | None]] = {None: (scopes[0], None)}

    def place(block: int, loop: Loop | None) -> None:
        scope, region = homes[loop]
        scope.members.append(block)
        if region is not None:
            region.append(block)
            scope.regions[block] = region

    for block in forest.order:
        loop = forest.innermost[block]
        if loop and loop.header == block:
            if loop.irreducible:
                scope, region = homes[loop.parent]
                homes[loop] = scope, region or []
            else:
                place(block, loop.parent)
                scopes.append(_Scope())
                homes[loop] = scopes[-1], None
        place(block, loop)
    return scopes


class _Estimation:
    def __init__(self, edges: Edges, estimator: str, tolerance: float, max_iterations: int) -> None:
        self.edges = [[*outgoing, (_OUTSIDE, leaving(outgoing))] for outgoing in edges]
        self.estimator = estimator
        self.tolerance = tolerance
        self.max_iterations = max_iterations
        self.passes = 1
        self.solved_directly = False

    def run(self, forest: LoopForest) -> Estimate:
        method, *loops = scopes = _scopes(forest)
        for loop in reversed(loops):
            self._collapse(loop)
        method.per_entry, _ = self._spread(method)

        frequencies = [0.0] * len(self.edges)
        frequencies[0] = 1.0
        for scope in scopes:
            entries = frequencies[scope.members[0]]
            for member, frequency in scope.per_entry.items():
                frequencies[member] = min(entries * frequency, HOTTEST)
        return Estimate(frequencies, self.passes, self.solved_directly)

    def _collapse(self, loop: _Scope) -> None:
        """Find a loop's trip count, and make its exits the edges of its header."""
        per_trip, exits = self._spread(loop)
        total = max(fsum(exits.values()), 1 / HOTTEST)
        if self.estimator == "single-pass":
            total = min(max(total, _SINGLE_PASS_LEAST_EXIT), 1.0)
        loop.per_entry = {member: frequency / total for member, frequency in per_trip.items()}
        self.edges[loop.members[0]] = [(target, share / total) for target, share in exits.items()]

    def _spread(self, scope: _Scope) -> tuple[dict[int, float], dict[int, float]]:
        """Follow one unit of flow from the first member: what each member gets, and each exit."""
        head = scope.members[0]
        flow = defaultdict(float, {head: 1.0})
        for member in scope.members:
            region = None if self.estimator == "single-pass" else scope.regions.get(member)
            if region is None:
                frequency = flow[member]
                for target, probability in self.edges[member]:
                    flow[target] += frequency * probability
            elif member == region[0]:
                # Every edge into a region starts before its header, so its inflow is complete.
                self._cross(region, flow)
        flow[head] = 1.0  # What came back to it belongs to the next trip.
        return {member: flow.pop(member) for member in scope.members}, flow

    def _cross(self, region: list[int], flow: defaultdict[int, float]) -> None:
        """Solve an irreducible region, and pass on the flow that leaves it."""
        inflow = {member: flow[member] for member in region}
        frequencies = None
        if self.estimator == "fixpoint":
            frequencies, passes = iterate(inflow, self.edges, self.tolerance, self.max_iterations)
            self.passes = max(self.passes, passes)
        if frequencies is None:
            frequencies = eliminate(inflow, self.edges)
            self.solved_directly = True
        for member, frequency in frequencies.items():
            for target, probability in self.edges[member]:
                flow[target] += frequency * probability
        flow.update(frequencies)

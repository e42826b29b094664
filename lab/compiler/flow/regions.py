"""Two ways to solve the flow equations of one irreducible region.

Both take the flow that enters each member from outside, keyed in reverse postorder, and return
each member's frequency. The edges of every member must add up to 1.
"""

from heapq import heapify, heappop, heappush
from math import fsum

from lab.compiler.flow.edges import Edges

# Frequencies saturate here, so that no product is infinite or not a number.
HOTTEST = 1e150


def iterate(
    inflow: dict[int, float], edges: Edges, tolerance: float, max_passes: int
) -> tuple[dict[int, float] | None, int]:
    """Pass the flow on until no member gains more than `tolerance` of its frequency.

    Returns the frequencies, or None if they are still moving, and the number of passes.
    """
    inside = {member: [edge for edge in edges[member] if edge[0] in inflow] for member in inflow}
    frequencies = dict.fromkeys(inflow, 0.0)
    waiting = inflow.copy()
    for passes in range(1, max_passes + 1):
        settled = True
        for member, outgoing in inside.items():
            if gain := waiting[member]:
                waiting[member] = 0.0
                frequencies[member] += gain
                settled = settled and gain <= tolerance * frequencies[member]
                for target, probability in outgoing:
                    waiting[target] += gain * probability
        if settled:
            return _conserving(frequencies, inflow, edges), passes
    return None, max_passes


def _conserving(frequencies: dict[int, float], inflow: dict[int, float], edges: Edges) -> dict[int, float]:
    """Scale so that all that enters also leaves, or each region in a row would add to the error."""
    outflow = fsum(
        frequency * probability
        for member, frequency in frequencies.items()
        for target, probability in edges[member]
        if target not in inflow
    )
    scale = fsum(inflow.values()) / outflow if outflow else 1.0
    return {member: min(frequency * scale, HOTTEST) for member, frequency in frequencies.items()}


def eliminate(inflow: dict[int, float], edges: Edges) -> dict[int, float]:
    """Remove members one at a time, routing their flow around them, then put them back.

    This is Grassmann, Taksar and Heyman's elimination. The chance of moving on from a member is
    the sum of its other edges, never 1 minus its edge to itself: with no subtraction, no digits
    cancel, however hot the cycle.
    """
    arriving = inflow.copy()
    exits = dict.fromkeys(inflow, 0.0)
    out_of: dict[int, dict[int, float]] = {member: {} for member in inflow}
    into: dict[int, dict[int, float]] = {member: {} for member in inflow}

    def connect(source: int, target: int, probability: float) -> None:
        if target not in inflow:
            exits[source] += probability
        elif target != source and probability:
            out_of[source][target] = into[target][source] = out_of[source].get(target, 0.0) + probability

    def new_edges(member: int) -> int:
        return len(into[member]) * len(out_of[member])

    for member in inflow:
        for target, probability in edges[member]:
            connect(member, target, probability)

    # Removing first what makes the fewest new edges keeps the graph sparse.
    queue = [(new_edges(member), member) for member in inflow]
    heapify(queue)
    moving_on: dict[int, float] = {}
    while queue:
        cost, member = heappop(queue)
        if member in moving_on or cost != new_edges(member):
            continue
        sources, targets = into[member], out_of[member]
        total = moving_on[member] = max(fsum([exits[member], *targets.values()]), 1 / HOTTEST)
        for source, probability in sources.items():
            del out_of[source][member]
            exits[source] += probability * (exits[member] / total)
        for target, onward in targets.items():
            del into[target][member]
            share = onward / total
            arriving[target] += arriving[member] * share
            for source, probability in sources.items():
                connect(source, target, probability * share)
        for neighbour in (*sources, *targets):
            heappush(queue, (new_edges(neighbour), neighbour))

    frequencies: dict[int, float] = {}
    for member in reversed(moving_on):
        around = [frequencies[source] * probability for source, probability in into[member].items()]
        frequencies[member] = min(fsum([arriving[member], *around]) / moving_on[member], HOTTEST)
    return frequencies

"""The subject reports and the lab scores: from a raw result to the metrics that are stored."""

from collections.abc import Mapping, Sequence
from math import fsum, isfinite
from typing import Any

from lab.analysis import cost
from lab.analysis.flow import solve
from lab.analysis.metrics import COST, TRIPS, significant

_NEVER = 1e-30
_SCORES = ("freq_accuracy", "freq_accuracy_observed", "pruning_rate")


def score(
    metrics: Mapping[str, float],
    flow: Mapping[str, Any] | None = None,
    observed: Sequence[Mapping[str, Any]] = (),
) -> dict[str, float]:
    """The arguments are those keys of a `result` message. Raises ValueError if they make no sense."""
    scored = {name: value for name, value in metrics.items() if name not in _SCORES}
    if reached := metrics.get("handlers_reached"):
        scored["pruning_rate"] = significant(metrics.get("handlers_pruned", 0) / reached)
    if flow is not None:
        exact = solve(len(flow["estimates"]), flow["edges"])
        scored["freq_accuracy"] = _mean_agreement(list(zip(flow["estimates"], exact, strict=True)))
        if "code" in flow:
            scored[COST] = significant(cost.of_blocks(flow["code"], exact))
            scored[TRIPS] = _trips(flow, exact)
    if pairs := [pair for each in observed for pair in _runs_of_blocks(each["estimates"], each["counts"])]:
        scored["freq_accuracy_observed"] = _mean_agreement(pairs)
    if observed and all("code" in each for each in observed):
        scored[COST] = significant(fsum(cost.of_blocks(each["code"], each["counts"]) for each in observed))
    return scored


def _trips(flow: Mapping[str, Any], frequencies: Sequence[float]) -> float:
    """However blocks are numbered, each cycle has an edge that does not lead to a later one."""
    factors = dict(flow.get("unrolled", ()))
    back = ((source, target, chance) for source, target, chance in flow["edges"] if target <= source)
    return significant(fsum(frequencies[at] * chance * factors.get(head, 1) for at, head, chance in back))


def _runs_of_blocks(estimates: Sequence[float], counts: Sequence[float]) -> list[tuple[float, float]]:
    """How often each block should have run, and did. Counting cannot tell apart what is below one run."""
    if len(estimates) != len(counts):
        raise ValueError(f"{len(estimates)} blocks were estimated and {len(counts)} counted")
    if not counts or not counts[0] or not estimates[0]:
        return []
    entries = counts[0] / estimates[0]
    return [(max(each * entries, 1), max(count, 1)) for each, count in zip(estimates, counts, strict=True)]


def _mean_agreement(pairs: Sequence[tuple[float, float]]) -> float:
    return significant(fsum(_agreement(estimate, truth) for estimate, truth in pairs) / len(pairs))


def _agreement(estimate: float, truth: float) -> float:
    if estimate < 0 or not isfinite(estimate):
        raise ValueError(f"{estimate} is no frequency")
    larger = max(estimate, truth)
    return 1.0 if larger < _NEVER else min(estimate, truth) / larger

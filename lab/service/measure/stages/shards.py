"""Dealing cases out into shards of about equal work."""

from collections.abc import Iterator, Sequence
from typing import Any

# A shard's weight is in bytes of bytecode. Starting a subject costs about as much as 2,000 of them.
_CASE_WEIGHT = 20
_LIGHTEST_SHARD = 10_000
_HEAVIEST_SHARD = 100_000
_SHARDS_A_RUN = 32
_PROGRAMS_A_SHARD = 4


def of_programs(programs: Sequence[Any]) -> list[list[Any]]:
    hands = -(-len(programs) // _PROGRAMS_A_SHARD)
    return [list(programs[first::hands]) for first in range(hands)]


def by_weight(cases: Sequence[dict[str, Any]]) -> Iterator[list[Any]]:
    """Neighbours stay together, since they need the same classes."""
    total = sum(case["size"] + _CASE_WEIGHT for case in cases)
    full = min(max(total / _SHARDS_A_RUN, _LIGHTEST_SHARD), _HEAVIEST_SHARD)
    group, weight = [], 0
    for case in cases:
        group.append(case)
        weight += case["size"] + _CASE_WEIGHT
        if weight >= full:
            yield group
            group, weight = [], 0
    if group:
        yield group

"""How timed metrics were judged, and where a counted one grew."""

from collections.abc import Iterable, Iterator, Mapping

from lab.analysis.run_times import BY_COST, BY_INSTRUCTIONS
from lab.analysis.summary import Growth, Timing
from lab.wording.numbers import count


def methods(timings: Mapping[str, Timing | None]) -> Iterator[str]:
    """Takes them by their metrics' titles. Those that were judged in one way share a line."""
    alike: dict[str, list[str]] = {}
    for metric, timing in timings.items():
        if timing:
            alike.setdefault(_method(timing), []).append(metric)
    for method, metrics in alike.items():
        yield f"{' and '.join(metrics)}: {method}"
    yield from dict.fromkeys(filter(None, map(cause, timings.values())))


def cause(timing: Timing | None) -> str | None:
    if not (timing and timing.counted and timing.counted.functions):
        return None
    return f"The added work is in {_shares(timing.counted.phases)}: {_shares(timing.counted.functions)}"


def _method(timing: Timing) -> str:
    sample = f"over a sample of {count(timing.cases, 'case')}, on {timing.cpu}"
    if timing.counted and timing.counted.counter in (BY_COST, BY_INSTRUCTIONS):
        return f"{timing.counted.counter}, counted in {count(timing.cases, 'program')}"
    if timing.counted:
        return f"instructions counted by {timing.counted.counter} {sample}"
    sureness = "intervals at 99% confidence" if timing.interval else "too few for an interval"
    return f"{count(timing.pairs, 'pair')} {sample}; {sureness}"


def _shares(grown: Iterable[Growth]) -> str:
    return ", ".join(f"{each.name} ({each.share:.0%})" for each in grown)

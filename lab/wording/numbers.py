"""Counts, values and changes as people read them."""

import re
from collections.abc import Sequence

from lab.analysis.metrics import Metric, relative_change
from lab.analysis.summary import Timing

_NAMED = 3
# What makes a plural of "misses", "branches" and "bytes". Symbols such as "ms" and "ops/s" have none.
_PLURAL = re.compile(r"(?:(?<=ss|sh)es|(?<=[^aeiou]ch)es|(?<=x)es|(?<=[a-z]{2}[a-rt-z])s)$")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun_for(number, noun)}"


def noun_for(number: int, noun: str) -> str:
    return noun if number == 1 else noun + ("es" if noun.endswith("s") else "s")


def some(names: Sequence[str], total: int = 0) -> str:
    """The first few. `total` is how many there are, if `names` lacks some."""
    rest = max(total, len(names)) - len(names[:_NAMED])
    return ", ".join(names[:_NAMED]) + (f" and {rest:,} more" if rest else "")


def show(metric: Metric, value: float | None) -> str:
    if value is None:
        return "not measured"
    match metric.unit:
        case "ratio":
            return f"{value:.4%}".removesuffix("%").rstrip("0").removesuffix(".") + "%"
        case "seconds":
            return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"
        case _ if metric.kind == "noisy" or metric.unit == "cycles":
            return _with_unit(f"{value:{',.0f' if abs(value) >= 1e4 else ',.5g'}}", metric.unit)
        case _:
            return _with_unit(f"{value:,.12g}", metric.unit)


def show_change(base: float | None, candidate: float | None) -> str:
    if base is None or candidate is None:
        return ""
    if base == candidate:
        return "same"
    if not base:
        return "from 0"
    change = relative_change(base, candidate)
    return f"{change:+.2%}" if abs(change) >= 1e-4 else f"{change * 100:+.1g}%"


def show_difference(metric: Metric, base: float, candidate: float) -> str:
    if metric.unit == "ratio":
        return _with_unit(f"{(candidate - base) * 100:+.3g}", "points")
    return ("+" if candidate > base else "") + show(metric, candidate - base)


def show_timing(timing: Timing) -> str:
    if timing.counted:
        return f"{timing.change:+.2%} (in instructions)"
    bounds = f" ({timing.interval[0]:+.1%} to {timing.interval[1]:+.1%})" if timing.interval else ""
    return f"{timing.change:+.1%}{bounds}"


def _with_unit(number: str, unit: str) -> str:
    if number.lstrip("+-") == "1":
        unit = _PLURAL.sub("", re.sub("ies$", "y", unit))
    return f"{number} {unit}"

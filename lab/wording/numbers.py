"""Counts, values and changes as people read them."""

from lab.analysis.metrics import Metric, relative_change
from lab.analysis.summary import Timing


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show(metric: Metric, value: float | None) -> str:
    if value is None:
        return "not measured"
    match metric.unit:
        case "ratio":
            return f"{value:.4%}".removesuffix("%").rstrip("0").removesuffix(".") + "%"
        case "seconds":
            return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"
        case _ if metric.kind == "noisy" or metric.unit == "cycles":
            return f"{value:{',.0f' if abs(value) >= 1e4 else ',.5g'}} {metric.unit}"
        case _:
            return f"{value:,.12g} {metric.unit}"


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
        return f"{(candidate - base) * 100:+.3g} points"
    return ("+" if candidate > base else "") + show(metric, candidate - base)


def show_timing(timing: Timing) -> str:
    if timing.counted:
        return f"{timing.change:+.2%} (in instructions)"
    bounds = f" ({timing.interval[0]:+.1%} to {timing.interval[1]:+.1%})" if timing.interval else ""
    return f"{timing.change:+.1%}{bounds}"

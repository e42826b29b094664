"""A comparison's summary, to and from the JSON in which it is stored."""

import msgspec

from lab.analysis.summary import Change, Summary
from lab.store.columns import read_json
from lab.store.models import Comparison


def read(comparison: Comparison) -> Summary:
    """Of one whose runs are done."""
    return msgspec.convert(comparison.summary, Summary, strict=False)


def parse(text: str) -> Summary:
    summary: Summary = read_json(text, Summary)
    return summary


def changes(comparison: Comparison) -> list[Change]:
    """All its rows, in their order."""
    return [*map(Change._make, comparison.changes or [])]


def write(comparison: Comparison, summary: Summary) -> None:
    comparison.verdict = summary.verdict
    comparison.summary = msgspec.to_builtins(summary, enc_hook=float)  # The hook is for NumPy's floats.

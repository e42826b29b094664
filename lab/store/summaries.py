"""A comparison's summary, to and from the JSON in which it is stored."""

from pydantic import TypeAdapter

from lab.analysis.summary import Change, Summary
from lab.store.models import Comparison

_SUMMARY = TypeAdapter(Summary)


def read(comparison: Comparison) -> Summary:
    """Of one whose runs are done."""
    return parse(comparison.summary)


def parse(stored: object) -> Summary:
    return _SUMMARY.validate_python(stored)


def changes(comparison: Comparison) -> list[Change]:
    """All its rows, in their order."""
    return [*map(Change._make, comparison.changes or [])]


def write(comparison: Comparison, summary: Summary) -> None:
    comparison.verdict, comparison.summary = summary.verdict, _SUMMARY.dump_python(summary, mode="json")

"""What a comparison can conclude."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """In order of precedence: a gain never offsets a loss."""

    ERROR = "error"
    REGRESSION = "regression"
    IMPROVEMENT = "improvement"
    UNCHANGED = "unchanged"
    INCONCLUSIVE = "inconclusive"


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.UNCHANGED)

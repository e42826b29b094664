"""Orders a comparison's rows, so that what caused its verdict comes first.

0. Failures, gravest first.
1. Cases that are past their own tolerance, the worst first.
2. Cases that added to a total that regressed, the largest share first.
3. Those of 0 and 1 that are accepted.
4. Cases that stopped failing, and those that added to a total that improved.
5. Other gains past the tolerance.
6. All other moves, the worst first.
"""

from collections.abc import Callable
from math import inf

from lab.analysis.cases import BAILOUT, CHECK, CRASH, FAILED, MISSING, OK, TIMEOUT, WRONG
from lab.analysis.summary import Change, Summary
from lab.analysis.verdicts import Verdict, total_verdict

_WORST_FIRST = (WRONG, CRASH, TIMEOUT, FAILED, MISSING, BAILOUT)


def ranking(summary: Summary) -> Callable[[Change], tuple[int, float, str]]:
    """The key that sorts rows: all that caused a verdict, gravest first, and then the other moves."""
    by_name = {each.metric.name: each for each in summary.metrics}
    moved_totals: dict[str, set[Verdict]] = {}
    for each in summary.metrics:
        metric = each.metric
        if total_verdict(metric, each.base.value, each.candidate.value) is each.verdict:
            moved_totals.setdefault(metric.listed_as, set()).add(each.verdict)

    def key(row: Change) -> tuple[int, float, str]:
        if row.status != OK:
            gravity = _WORST_FIRST.index(row.status) + (row.kind == CHECK) / 2  # After the corpus's own.
            return 0 if summary.has_failures else 3, gravity, row.case
        if (found := by_name.get(row.metric or "")) is None:
            return (4, -inf, row.case) if row.verdict == Verdict.IMPROVEMENT else (6, 0, row.case)
        worsening = row.worsening(found.metric)
        if row.verdict == Verdict.REGRESSION:
            return 3 if row.metric in summary.accepted else 1, -worsening, row.case
        towards = Verdict.REGRESSION if worsening > 0 else Verdict.IMPROVEMENT
        if towards in moved_totals.get(found.metric.name, ()):
            share = abs((row.candidate or 0) - (row.base or 0)) / (abs(found.base.amount) or 1)
            if found.base.is_logarithm:
                share = abs(worsening) / (found.base.weight or 1)
            return 2 if worsening > 0 else 4, -share, row.case
        return (5, worsening, row.case) if row.verdict == Verdict.IMPROVEMENT else (6, -worsening, row.case)

    return key

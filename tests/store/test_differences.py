import random

import pytest

from lab.analysis.metrics import relative_change
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.service.results import differences
from lab.store.models import Comparison

KEYS = {
    "case": lambda row: row.case,
    "base": lambda row: row.base or 0,
    "candidate": lambda row: row.candidate or 0,
    "difference": lambda row: (row.candidate or 0) - (row.base or 0),
    "change": lambda row: relative_change(row.base or 0, row.candidate or 0),
}


@pytest.mark.parametrize("order", KEYS)
@pytest.mark.parametrize("size", [0, 200])
def test_columns_choose_and_sort_as_the_rows_would(order, size):
    pick, values = random.Random(1).choice, [-2, 0, 0.5, 1, 3]
    rows = [
        Change(f"{pick('aB')}{pick(range(30))}", "method", Verdict.UNCHANGED, *moved)
        for _ in range(size)
        for moved in [pick([(), (pick("xy"), pick(values), pick(values))])]
    ]
    comparison, order = Comparison(changes=rows), differences.Order(order)
    for metric, search, reverse in [
        (None, "", False),
        (None, "b1", True),
        ("x", "", True),
        ("z", "a", False),
    ]:
        chosen = [row for row in rows if metric in (None, row.metric) and search in row.case.lower()]
        found = differences.of(comparison, metric=metric, search=search, order=order, reverse=reverse)
        assert found.items == sorted(chosen, key=KEYS[order], reverse=reverse)

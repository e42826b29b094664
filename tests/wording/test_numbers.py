import pytest

from lab.analysis.metrics import METRICS, Metric
from lab.wording.numbers import count, show, show_difference, some


@pytest.mark.parametrize(
    ("unit", "one"),
    [
        ("handlers", "handler"),
        ("bytes", "byte"),
        ("cache misses", "cache miss"),
        ("branches", "branch"),
        ("caches", "cache"),
        ("entries", "entry"),
        *((symbol, symbol) for symbol in ("ms", "ops/s", "ns/op", "loss")),
    ],
)
@pytest.mark.parametrize("kind", ["exact", "noisy"])
def test_one_of_a_unit_is_singular(unit, one, kind):
    metric = Metric("m", "m", unit, kind=kind)
    assert [show(metric, it) for it in (1.0, 1.5, 11)] == [f"1 {one}", f"1.5 {unit}", f"11 {unit}"]
    assert show_difference(metric, 3, 2) == f"-1 {one}"


def test_a_count_has_its_noun():
    assert [count(1, "class"), count(2, "class"), count(1000, "case")] == [
        "1 class",
        "2 classes",
        "1,000 cases",
    ]


def test_a_ratio_moves_by_points():
    moves = [show_difference(METRICS["pruning_rate"], 0.5, it) for it in (0.51, 0.48)]
    assert moves == ["+1 point", "-2 points"]


def test_a_long_list_is_cut():
    assert [some("abc"), some("abcde"), some("ab", 1002)] == [
        "a, b, c",
        "a, b, c and 2 more",
        "a, b and 1,000 more",
    ]

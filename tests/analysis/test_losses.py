import pytest

from lab.analysis.comparison import Change, MetricSummary, Timing
from lab.analysis.losses import Loss
from lab.analysis.metrics import METRICS, Metric, Total
from lab.analysis.verdicts import Verdict

TIME = METRICS["compile_time"]


def timed(change, verdict=Verdict.REGRESSION):
    return MetricSummary(
        TIME, Total(1), Total(1 + change), verdict, timing=Timing(verdict, change, None, 12, 9, "")
    )


def loss(total, **methods):
    changes = [
        Change(name, "method", Verdict.REGRESSION, TIME.name, 1, 1 + by) for name, by in methods.items()
    ]
    return Loss.of(timed(total, Verdict.REGRESSION if total >= 0.03 else Verdict.UNCHANGED), changes)


@pytest.mark.parametrize(
    ("accepted", "found", "covered"),
    [
        ([loss(0.1)], loss(0.14), True),
        ([loss(0.1)], loss(0.16), False),
        ([loss(0.1)], loss(0.1, a=3), False),  # A method blew up behind the accepted total.
        ([loss(0.3)], loss(0.3, a=0.35), True),  # All are slower, and this one was flagged.
        ([loss(0.001, a=2)], loss(0.01, a=2.5), True),  # The total is noise here.
        ([loss(0.001, a=2)], loss(-0.01, b=2), False),
        ([], loss(-0.01, a=2), False),
    ],
)
def test_what_an_accepted_slowdown_covers(accepted, found, covered):
    assert found.is_covered_by(accepted) is covered


def test_a_fall_in_throughput_is_as_large_as_the_time_that_it_costs():
    rate = Metric("rate", "rate", "ops/s", "higher", "noisy")
    to_a_quarter, to_a_hundredth = (
        Loss.of(MetricSummary(rate, Total(100), Total(left), Verdict.REGRESSION), []) for left in (25, 1)
    )
    assert to_a_quarter.total == 3
    assert not to_a_hundredth.is_covered_by([to_a_quarter])


@pytest.mark.parametrize(
    ("later", "undone"),
    [
        ([timed(-0.15, Verdict.IMPROVEMENT)], True),
        ([timed(-0.05, Verdict.IMPROVEMENT)], False),
        ([timed(-0.05, Verdict.IMPROVEMENT)] * 2, True),
        ([timed(0.2), timed(-0.167, Verdict.IMPROVEMENT)], False),  # Only a later loss was taken back.
        ([timed(-0.15, Verdict.INCONCLUSIVE)], False),
    ],
)
def test_a_slowdown_is_undone_by_all_the_nights_since(later, undone):
    assert loss(0.2).is_undone_by(later) is undone

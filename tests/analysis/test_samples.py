import random

import pytest
from scipy.stats import ttest_ind

from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import Metric
from lab.analysis.samples import p_value

TIME = Metric("time", "time", "seconds", kind="noisy", run_tolerance=0.05, case_tolerance=0.05)


def run(*cases):
    return {
        str(n): CaseResult(str(n), metrics={"time": sum(each) / len(each)}, samples={"time": each})
        for n, each in enumerate(cases)
    }


def verdict(base, candidate):
    return compare(base, candidate, {"time": TIME})[0].verdict


def test_it_is_welchs_test():
    rng = random.Random(1)
    for _ in range(100):
        a, b = ([rng.gauss(mean, rng.choice([1, 5])) for _ in range(rng.randint(2, 30))] for mean in (0, 3))
        assert p_value(a, b) == pytest.approx(ttest_ind(a, b, equal_var=False).pvalue, rel=1e-3)


@pytest.mark.parametrize(
    ("base", "candidate", "expected"),
    [
        ([1], [9], "inconclusive"),
        ([1], [1], "inconclusive"),
        ([1, 1], [2, 2], "inconclusive"),
        ([1, 5, 9], [2, 7, 12], "inconclusive"),
        ([1, 1, 1], [2, 2, 2], "regression"),
        ([100, 101, 102], [120, 121, 122], "regression"),
        ([100, 101, 102], [80, 81, 82], "improvement"),
        ([100, 100.1, 100.2], [102, 102.1, 102.2], "unchanged"),
    ],
)
def test_a_change_must_be_both_real_and_large(base, candidate, expected):
    assert verdict(run(base), run(candidate)) == expected


def test_one_slow_case_among_many_is_found_and_noise_is_not():
    rng = random.Random(2)

    def cases():
        return [[rng.gauss(100, 3) for _ in range(5)] for _ in range(300)]

    assert "regression" not in {verdict(run(*cases()), run(*cases())) for _ in range(5)}
    slow = [[2 * value for value in case] if n == 7 else case for n, case in enumerate(cases())]
    summary, changes = compare(run(*cases()), run(*slow), {"time": TIME})
    assert (summary.verdict, [change.case for change in changes]) == ("regression", ["7"])

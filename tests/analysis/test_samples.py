import random
import subprocess
import sys
from dataclasses import replace

import pytest
from scipy.stats import ttest_ind

from lab.analysis.amending import amended, combine
from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import METRICS, Metric
from lab.analysis.samples import discoveries, p_values, shift_of_sum
from lab.wording.headlines import headline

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
    cases = [
        [[rng.gauss(mean, rng.choice([1, 5])) for _ in range(rng.randint(2, 30))] for mean in (0, 3)]
        for _ in range(100)
    ]
    assert p_values(cases) == pytest.approx([ttest_ind(a, b, equal_var=False).pvalue for a, b in cases])


def test_one_sample_is_tested_as_one_more_of_the_others():
    many = [10, 11, 9, 12, 8]
    assert p_values([(many, [17]), ([17], many)]) == pytest.approx([ttest_ind(many, [17]).pvalue] * 2)


def test_discoveries_are_benjamini_and_hochbergs_over_the_cases_that_were_tested():
    p = [0.004, 0.5, 0.0049, 0.009]  # The second smallest is within 2/4 of 0.01, and the third is past 3/4.
    assert [*discoveries(p + [float("nan")] * 4)] == [True, False, True] + [False] * 5
    assert [*discoveries([])] == []


def test_exact_metrics_need_no_scipy():
    script = """
import sys
from lab.analysis.cases import CaseResult
from lab.analysis.metrics import METRICS
from lab.analysis.comparison import compare
compare(*({"m": CaseResult("m", metrics={"code_size": size})} for size in (1, 2)), METRICS)
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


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


def test_a_doubt_outlasts_another_corpus_and_a_time_that_are_unchanged():
    doubted, steady = (compare(run([1, 5, 9]), run(it), {"time": TIME})[0] for it in ([2, 7, 12], [1, 5, 9]))
    assert (steady.verdict, combine([steady, doubted]).verdict) == ("unchanged", "inconclusive")
    timed = replace(steady.metrics[0], metric=METRICS["run_time"])
    assert amended(replace(doubted, metrics=[*doubted.metrics, timed]), [timed]).verdict == "inconclusive"


def test_a_pass_names_the_metric_that_noise_hides():
    metrics = {"time": TIME, "size": replace(TIME, name="size")}
    base, candidate = (
        {"0": CaseResult("0", metrics={"time": it[1], "size": 8}, samples={"time": it, "size": [8] * 3})}
        for it in ([1, 5, 9], [2, 7, 12])
    )
    found, _ = compare(base, candidate, metrics)
    assert headline(found) == "No difference beyond noise in 1 case. No verdict on time."


def test_one_slow_case_among_many_is_found_and_noise_is_not():
    rng = random.Random(2)

    def cases():
        return [[rng.gauss(100, 3) for _ in range(5)] for _ in range(300)]

    assert "regression" not in {verdict(run(*cases()), run(*cases())) for _ in range(5)}
    slow = [[2 * value for value in case] if n == 7 else case for n, case in enumerate(cases())]
    summary, changes = compare(run(*cases()), run(*slow), {"time": TIME})
    assert (summary.verdict, [change.case for change in changes]) == ("regression", ["7"])


@pytest.mark.parametrize(("base_forks", "forks"), [(5, 5), (3, 7), (2, 2), (1, 1), (6, 1)])
def test_a_case_with_another_number_of_samples_leaves_the_total_its_test(base_forks, forks):
    rng = random.Random(3)

    def side(level, odd):
        return run(*([rng.gauss(level, 6) for _ in range(count)] for count in [3] * 80 + [odd]))

    summary, changes = compare(side(100, base_forks), side(112, forks), {"time": TIME})
    assert (summary.verdict, changes) == ("regression", []), "no case shows it alone"


def test_noise_that_cases_share_is_no_regression_whatever_their_numbers_of_samples():
    rng = random.Random(4)

    def side():
        forks = [rng.gauss(100, 10) for _ in range(6)]
        return [forks[: 3 + n % 4] for n in range(40)]

    false_alarms = sum(shift_of_sum([*zip(side(), side(), strict=True)]) != 0 for _ in range(200))
    assert false_alarms <= 5


@pytest.mark.parametrize(("level", "expected"), [(0.03, "unchanged"), (1.5, "regression")])
def test_a_noisy_total_has_the_floor_of_a_case(level, expected):
    metric = replace(TIME, aggregate="mean", case_minimum=1)
    base, candidate = (run([it, it + 0.0001, it + 0.0002]) for it in (0.02, level))
    assert compare(base, candidate, {"time": metric})[0].verdict == expected


@pytest.mark.parametrize(
    ("hashes", "kind", "ignores", "expected"),
    [
        (("x", "x"), "benchmark", True, "unchanged"),
        (("x", "y"), "benchmark", True, "regression"),
        ((None, None), "benchmark", True, "regression"),
        (("x", "x"), "program", True, "regression"),
        (("x", "x"), "benchmark", False, "regression"),
    ],
)
def test_the_same_code_has_not_moved_where_the_metric_says_so(hashes, kind, ignores, expected):
    base, candidate = (
        {"0": replace(run([level, level + 0.1, level + 0.2])["0"], kind=kind, code_hash=code)}
        for level, code in zip((30, 45), hashes, strict=True)
    )
    summary, _ = compare(base, candidate, {"time": replace(TIME, ignores_same_code=ignores)})
    assert summary.verdict == expected
    assert (summary.metrics[0].base == summary.metrics[0].candidate) is (expected == "unchanged")


def test_the_same_code_needs_no_samples():
    base, candidate = ({"0": replace(run([level])["0"], code_hash="x")} for level in (30, 45))
    assert compare(base, candidate, {"time": replace(TIME, ignores_same_code=True)})[0].verdict == "unchanged"

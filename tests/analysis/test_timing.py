import math

import numpy as np
import pytest
from scipy import stats

from lab.analysis.timing import (
    ALPHA,
    BUDGET,
    FALSE_DISCOVERY_RATE,
    MAX_SUSPECTS,
    METHOD_PAIRS,
    Judgement,
    candidate_first,
    flag_methods,
    judge,
    looks,
    suspects,
)
from lab.analysis.verdicts import Verdict
from tests.analysis.noise import log_noise

# A busy machine: the two times of a pair differ by 12% (one standard deviation).
BUSY, QUIET, CORRELATION = 0.21, 0.03, 0.84


def measure(rng, change, spread=BUSY, count=BUDGET, cold_start=0.0):
    """Pairs in the order of a coin. Whichever side runs first is slower by `cold_start`."""
    seconds = np.exp(log_noise(rng, 2 * count, spread, CORRELATION)).reshape(count, 2) * [1 + cold_start, 1]
    swapped = rng.random(count) < 0.5
    seconds[swapped] = seconds[swapped, ::-1]
    return (seconds * [1, 1 + change]).tolist()


def simulate(trials, change, margin=0.03, **noise):
    rng = np.random.default_rng(1)
    return [judge(measure(rng, change, **noise), metrics=2, margin=margin) for _ in range(trials)]


def share(judgements, *verdicts):
    return sum(judgement.verdict in verdicts for judgement in judgements) / len(judgements)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (0.1, Verdict.REGRESSION),
        (-0.1, Verdict.IMPROVEMENT),
        (0, Verdict.UNCHANGED),
        (0.01, Verdict.UNCHANGED),
    ],
)
def test_a_quiet_machine_decides_at_the_first_look(change, verdict):
    judgement = judge(measure(np.random.default_rng(1), change, spread=0.005), metrics=2)
    assert (judgement.verdict, judgement.pairs) == (verdict, 12)
    assert judgement.change == pytest.approx(change, abs=0.005)
    assert judgement.interval[0] < change < judgement.interval[1]


def test_only_the_planned_looks_count_until_the_budget_ends_and_then_it_is_inconclusive():
    noisy = measure(np.random.default_rng(1), 0)
    *early, judgement = (judge(noisy[:count], metrics=2) for count in range(BUDGET + 1))
    assert {(each.verdict, each.pairs) for each in early} == {(None, count) for count in (0, 12, 18, 28, 42)}
    assert (judgement.verdict, judgement.pairs) == (Verdict.INCONCLUSIVE, BUDGET)
    assert judgement.interval[0] < 0 < judgement.interval[1]


def test_too_few_pairs_are_inconclusive_and_never_unchanged():
    same = [(1.0, 1.0)] * 5
    assert judge(same, metrics=1, out_of_time=True) == Judgement(Verdict.INCONCLUSIVE, pairs=0)
    assert judge(same, metrics=1, budget=5) == Judgement(Verdict.INCONCLUSIVE, pairs=5, change=0.0)


def test_the_first_decision_stands():
    slower = [(1.0, 1.1)] * 12
    assert judge(slower + [(1.1, 1.0)] * 48, metrics=2) == judge(slower, metrics=2)


@pytest.mark.parametrize(
    ("pair", "verdict"),
    [((0, 0), Verdict.UNCHANGED), ((0, 2), Verdict.REGRESSION), ((2, 0), Verdict.IMPROVEMENT)],
)
def test_times_of_zero_get_verdicts(pair, verdict):
    assert judge([pair] * 12, metrics=2).verdict == verdict


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf])
def test_an_impossible_time_is_refused(seconds):
    with pytest.raises(ValueError, match="CPU time"):
        judge([(1.0, seconds)], metrics=1)


def test_looks_end_at_the_budget():
    assert [looks(budget) for budget in (3, 13, 20, 60)] == [[3], [13], [12, 20], [12, 18, 28, 42, 60]]
    with pytest.raises(ValueError, match="between 1 and 500"):
        looks(0)


def test_the_interval_ends_where_scipys_signed_rank_test_starts_to_reject():
    pairs = measure(np.random.default_rng(2), 0, count=28)
    ratios = np.log([candidate / base for base, candidate in pairs])
    low, high = np.log1p(judge(pairs, metrics=2, budget=28).interval)
    shifts = [low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9]
    rejected = [stats.wilcoxon(ratios - shift, method="exact").pvalue <= ALPHA / 6 for shift in shifts]
    assert rejected == [True, False, False, True]


def test_the_coin_is_fair_and_repeats():
    tosses = [candidate_first("7", pair) for pair in range(1000)]
    assert 450 < sum(tosses) < 550
    assert tosses == [candidate_first("7", pair) for pair in range(1000)]
    assert tosses != [candidate_first("8", pair) for pair in range(1000)]


@pytest.mark.parametrize("cold_start", [0, 0.1])
def test_false_verdicts_stay_within_a_metrics_share_of_alpha_even_with_no_margin(cold_start):
    judgements = simulate(4000, change=0, margin=0, cold_start=cold_start)
    sampling_error = math.sqrt(ALPHA / 2 / len(judgements))
    assert share(judgements, Verdict.REGRESSION, Verdict.IMPROVEMENT) <= ALPHA / 2 + 2 * sampling_error


def test_a_tenth_slower_is_caught_nine_times_in_ten_on_a_busy_machine():
    judgements = simulate(2000, change=0.1)
    assert share(judgements, Verdict.REGRESSION) >= 0.9
    assert np.mean([each.interval[0] <= 0.1 <= each.interval[1] for each in judgements]) >= 1 - ALPHA / 2


def test_unchanged_is_said_of_no_change_and_not_of_one_at_the_margin():
    assert share(simulate(500, change=0, spread=QUIET), Verdict.UNCHANGED) > 0.99
    assert share(simulate(2000, change=0.03, spread=QUIET), Verdict.UNCHANGED) <= ALPHA / 2


def test_suspects_are_the_methods_that_moved_by_the_most_seconds():
    cases = {"steady": [(9, 9.1)], "tiny": [(0.01, 0.05)], "slower": [(1, 2)], "faster": [(4, 2)], "gone": []}
    assert suspects(cases) == ["faster", "slower", "tiny"]
    assert suspects(cases, limit=1) == ["faster"]


def test_flags_agree_with_scipy():
    rng = np.random.default_rng(3)
    cases = {f"m{number}": measure(rng, number / 300, count=METHOD_PAIRS) for number in range(MAX_SUSPECTS)}
    p_values = [stats.wilcoxon(np.diff(np.log(pairs)).ravel()).pvalue for pairs in cases.values()]
    adjusted = stats.false_discovery_control(p_values)
    expected = {
        case: p for case, p, q in zip(cases, p_values, adjusted, strict=True) if q <= FALSE_DISCOVERY_RATE / 2
    }
    assert 5 < len(expected) < 45
    flags = flag_methods(cases, metrics=2, margin=0)
    assert {flag.case: flag.p_value for flag in flags} == pytest.approx(expected)


def test_a_certain_but_small_change_in_a_method_is_not_flagged():
    cases = {"small": [(1, 1.1)] * METHOD_PAIRS, "large": [(1, 1.5)] * METHOD_PAIRS}
    assert [flag.case for flag in flag_methods(cases, metrics=2)] == ["large"]


def test_false_discoveries_are_rare_when_methods_share_a_processs_noise():
    rng = np.random.default_rng(4)
    names = [f"m{number}" for number in range(MAX_SUSPECTS)]
    slowed = set(names[:5])
    false_shares, caught = [], []
    for _ in range(300):
        shared = np.array(measure(rng, 0, count=METHOD_PAIRS))
        seconds = shared * np.exp(log_noise(rng, (len(names), METHOD_PAIRS, 2), 0.1, 0))
        seconds[: len(slowed), :, 1] *= 1.4
        flags = flag_methods(dict(zip(names, seconds.tolist(), strict=True)), metrics=1, margin=0)
        flagged = {flag.case for flag in flags}
        false_shares.append(len(flagged - slowed) / max(len(flagged), 1))
        caught.append(len(flagged & slowed) / len(slowed))
    assert np.mean(false_shares) <= FALSE_DISCOVERY_RATE
    assert np.mean(caught) > 0.95

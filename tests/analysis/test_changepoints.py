import math

import numpy as np
import pytest

from lab.analysis.changepoints import MAX_POINTS, Change, Detection, detect
from tests.analysis.noise import log_noise

NOTHING = Detection([], [])


def noisy(levels, seed=1, spread=0.01):
    return (np.array(levels) * np.random.default_rng(seed).normal(1, spread, len(levels))).tolist()


def step_indices(values, **options):
    return [step.start for step in detect(values, **options).steps]


@pytest.mark.parametrize("values", [[], [3], [3, 4], [0] * 30, [7.5] * 30])
def test_nothing_in_a_short_or_constant_series(values):
    assert detect(values) == NOTHING


@pytest.mark.parametrize("nights", [2, 5, 300])
@pytest.mark.parametrize(("before", "after"), [(4096, 4097), (0, 500), (500, 0), (-2, -1)])
def test_a_flat_series_that_moves_once_is_found_at_once(nights, before, after):
    assert detect([before] * nights + [after]) == Detection([Change(nights, nights, before, after)], [])


@pytest.mark.parametrize(
    ("before", "after", "effect"), [(50, 51, 0.02), (-4, -2, 0.5), (0, 5, math.inf), (5, 0, -1), (0, 0, 0)]
)
def test_effect_is_relative_to_the_level_before(before, after, effect):
    assert Change(1, 1, before, after).effect == effect


def test_a_change_reverted_the_next_night_is_two_steps_without_noise():
    assert step_indices([10] * 8 + [12] + [10] * 8) == [8, 9]


def test_an_exact_metric_may_move_every_night():
    assert step_indices([1000, 1020, 1021, 990], tolerance=0.005, exact=True) == [1, 3]


def test_exact_moves_under_the_tolerance_add_up_to_drift():
    values = [1000] * 5 + [1002, 1004, 1004, 1006, 1008] + [1100] * 2
    assert detect(values, tolerance=0.005, exact=True) == Detection(
        steps=[Change(10, 10, 1008, 1100)], drifts=[Change(5, 9, 1000, 1008)]
    )


@pytest.mark.parametrize("ticks", [(10, 11), (0, 1)])
def test_a_coarse_clock_is_noise(ticks):
    values = np.random.default_rng(1).choice(ticks, 150, p=[0.85, 0.15]).tolist()
    assert detect(values) == NOTHING
    assert step_indices(values + [value + 5 for value in values]) == [150]


@pytest.mark.parametrize("unit", [1e-300, 1e-6, 1, -1, 1e300])
def test_steps_in_noise_are_placed_and_sized_in_any_unit(unit):
    found = detect(noisy([100 * unit] * 40 + [110 * unit] * 30 + [99 * unit] * 40))
    assert [step.start for step in found.steps] == [40, 70]
    assert [step.after / step.before for step in found.steps] == pytest.approx([1.1, 0.9], abs=0.01)
    assert found.drifts == []


def test_in_noise_one_bad_night_is_an_outlier_and_two_are_a_step():
    values = noisy([100] * 60 + [120] * 2)
    assert detect(values[:-1]) == NOTHING
    assert step_indices(values) == [60]


def test_wild_outliers_neither_make_a_step_nor_hide_one():
    values = noisy([100] * 50 + [105] * 50)
    values[0], values[20], values[80] = 300, 1e9, 1e-3
    assert step_indices(values) == [50]


def test_a_real_change_under_the_minimum_effect_is_not_reported():
    assert detect(noisy([100] * 50 + [100.2] * 50, spread=0.0001)) == NOTHING
    values = noisy([100] * 50 + [102] * 50, spread=0.0001)
    assert step_indices(values) == [50]
    assert detect(values, tolerance=0.03) == NOTHING


@pytest.mark.parametrize("spread", [0, 0.001, 0.01])
def test_slow_growth_is_one_drift_and_no_staircase(spread):
    found = detect(noisy([100] * 60 + list(np.linspace(100, 108, 100)), spread=spread))
    assert found.steps == []
    [drift] = found.drifts
    assert drift.start == pytest.approx(60, abs=15)
    assert drift.effect == pytest.approx(0.08, abs=0.01)


def test_steps_under_the_minimum_effect_add_up_to_drift():
    found = detect(noisy(np.repeat(np.linspace(100, 102, 8), 15), spread=0.0001))
    assert found.steps == []
    assert [drift.effect for drift in found.drifts] == [pytest.approx(0.02, abs=0.003)]


@pytest.mark.parametrize("growth", [0.1, 1, 10])
def test_a_straight_line_is_one_drift(growth):
    found = detect([100 + growth * night for night in range(100)])
    assert (len(found.steps), len(found.drifts)) == (0, 1)


def test_a_step_within_a_drift_is_sized_without_it():
    found = detect(noisy(np.linspace(100, 116, 200) * ([1] * 100 + [1.2] * 100)))
    assert [(step.start, step.effect) for step in found.steps] == [(100, pytest.approx(0.2, abs=0.015))]
    assert len(found.drifts) == 2


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_correlated_heavy_tailed_noise_seldom_alarms(correlation):
    rng = np.random.default_rng(7)
    found = [detect(np.exp(log_noise(rng, 120, 0.03, correlation)).tolist()) for _ in range(200)]
    assert sum(len(each.steps) + len(each.drifts) for each in found) <= 8


def test_a_few_bad_nights_must_last_before_they_are_a_step():
    values = noisy([100] * 60 + [105] * 8)
    assert detect(values[:63]) == NOTHING
    assert step_indices(values) == [60]


def test_the_longest_series():
    assert step_indices(noisy([100] * (MAX_POINTS - 100) + [110] * 100)) == [MAX_POINTS - 100]


@pytest.mark.parametrize(
    ("values", "message"),
    [([1, math.nan], "finite"), ([1, math.inf], "finite"), ([1] * (MAX_POINTS + 1), "at most 10,000")],
)
def test_bad_series_are_refused(values, message):
    with pytest.raises(ValueError, match=message):
        detect(values)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("flat_spread", [0, 0.0003])
@pytest.mark.parametrize(("correlation", "digits"), [(0, 9), (0, 0), (0.7, 9)])
def test_noise_that_starts_or_stops_is_no_step(order, flat_spread, correlation, digits):
    rng = np.random.default_rng(3)
    alarms = 0
    for seed in range(30):
        flat = noisy([200] * int(rng.integers(30, 120)), seed, flat_spread)
        loud = (200 * np.exp(log_noise(rng, rng.integers(12, 50), 0.02, correlation))).round(digits)
        alarms += bool(step_indices([*flat, *loud][::order]))
    assert alarms <= 1


@pytest.mark.parametrize("flat", [0, 180, -3])
def test_a_step_from_a_flat_stretch_to_a_noisy_one(flat):
    assert step_indices([flat] * 70 + noisy([200] * 25)) == [70]


def test_each_stretch_has_the_steps_that_its_own_noise_allows():
    values = [1000] * 30 + [1001] * 30 + noisy([1001] * 20 + [1200] * 20, spread=0.02)
    assert step_indices(values) == [30, 80]


def test_a_few_exact_moves_in_a_row_are_no_noise():
    assert step_indices([50] * 20 + [53, 51, 56, 52] + [52] * 20) == [20, 21, 22, 23]
    assert step_indices([50] * 20 + [*range(51, 58)] + [57] * 20) == [*range(20, 27)]


def test_two_modes_around_a_flat_level_are_no_step():
    rng = np.random.default_rng(2)
    modes = [rng.choice([99, 105], 60, p=[0.4, 0.6]) + rng.normal(0, 0.7, 60) for _ in range(10)]
    assert [step_indices([100] * 80 + each.tolist()) for each in modes] == [[]] * 10

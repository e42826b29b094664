from dataclasses import replace

import pytest

from lab.analysis.amending import amended
from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import METRICS, Total, run_totals
from lab.analysis.series import Link, Reading, Shift, chained, remainder, shifts
from lab.analysis.summary import Timing

SIZE, TIME = METRICS["code_size"], METRICS["compile_time"]
NOISE = [1.0, 1.012, 0.991, 1.004, 0.987, 1.009, 0.996, 1.002]


def test_a_flat_series_that_moves_once_is_a_step_unless_what_it_measures_changed():
    flat = [Reading(320, 1, "a", None)] * 3
    assert shifts(SIZE, [*flat, Reading(400, 2, "a", None)]) == [Shift(2, 3, 320, 400, gradual=False)]
    assert not shifts(SIZE, [*flat, Reading(400, 2, "b", None)])


def test_times_from_different_cpus_are_different_series():
    def found(*cpus):
        values = [(cpu, value * level) for cpu, level in zip(cpus, (1, 2), strict=True) for value in NOISE]
        return [
            shift.at for shift in shifts(TIME, [Reading(v, i, 1, cpu) for i, (cpu, v) in enumerate(values)])
        ]

    assert found("one", "one") == [8]
    assert found("one", "another") == found(None, None) == []


def test_a_timing_that_many_nights_share_counts_once():
    assert not shifts(TIME, [*[Reading(1.0, 1, 1, "cpu")] * 9, *[Reading(1.2, 2, 1, "cpu")] * 9])


def test_a_noisy_series_takes_no_step_below_its_floor():
    readings = [Reading(value * (1 + i // 8), i, 1, "cpu") for i, value in enumerate(NOISE * 2)]
    found = [len(shifts(replace(TIME, kind="noisy", case_minimum=floor), readings)) for floor in (0.5, 2)]
    assert found == [1, 0]


def history(*nights, bases=None, metric=SIZE, amend=lambda summary: summary):
    """Each night has its cases' values, and None for one that fails. `bases` names other baselines."""
    runs = [
        {
            case: CaseResult(case, status="failed")
            if value is None
            else CaseResult(case, metrics={metric.name: value})
            for case, value in night.items()
        }
        for night in nights
    ]
    readings, links = [], []
    for number, run in enumerate(runs):
        base = (bases or {}).get(number, max(number - 1, 0))
        total = run_totals([case.metrics for case in run.values()], [metric])[metric.name]
        readings.append(Reading(total, number, 1, None))
        links.append(Link.of(base, amend(compare(runs[base], run, METRICS, same_cases=False)[0])))
    return chained(metric.name, readings, links)


@pytest.mark.parametrize(
    ("nights", "levels"),
    [
        ([{"a": 30}, {"a": 30, "b": 70}, {"a": 30, "b": 70}], [100, 100, 100]),
        ([{"a": 30, "b": 70}, {"a": 30}, {"a": 30}], [30, 30, 30]),
        ([{"a": 30, "b": 70}, {"a": 30, "b": None}, {"a": 30, "b": 70}], [100, 100, 100]),
        ([{"a": 30}, {"a": 60, "b": 40}, {"a": 60, "b": 50}], [50, 100, 110]),
        ([{"a": 30, "b": 30}, {"a": 60}], [30, 60]),  # The run's own total hides this one.
        ([{"a": 7}, {"a": 0}, {"a": 3}, {"a": 0}], [7, 0, 3, 0]),
        ([{"a": 0}, {"a": 0, "b": 9}, {"a": 0, "b": 9}], [9, 9, 9]),
    ],
)
def test_a_history_moves_only_as_the_common_cases_did(nights, levels):
    readings = history(*nights)
    assert [reading.value for reading in readings] == levels
    assert len({reading.measured for reading in readings}) == 1


def test_a_point_is_chained_to_its_own_baseline():
    readings = history({"a": 40}, {"a": 80}, {"a": 44, "b": 44}, bases={2: 0})
    assert [reading.value for reading in readings] == [80, 160, 88]


@pytest.mark.parametrize("bases", [{}, {2: 2}])
def test_a_point_with_nothing_in_common_starts_a_new_series(bases):
    readings = history({"a": 40}, {"a": 40}, {"b": 900}, {"b": 900}, bases=bases)
    assert [reading.value for reading in readings] == [40, 40, 900, 900]
    assert not shifts(SIZE, readings)


def test_times_are_chained_by_the_runs_and_not_by_the_sample_of_their_pairs():
    def with_pairs(summary):
        [timed] = summary.metrics
        timing = Timing("regression", 1, None, 12, 1, "")
        return amended(summary, [replace(timed, base=Total(1), candidate=Total(2), timing=timing)])

    readings = history({"a": 4}, {"a": 5, "b": 5}, metric=TIME, amend=with_pairs)
    assert [reading.value for reading in readings] == [8, 10]


def test_a_noisy_step_stands_until_the_newest_value_is_nearer_the_old_level():
    step = Shift(4, 5, 1.0, 1.166, gradual=False)
    left = [remainder(METRICS["verify_time"], step, now) for now in (1.3, 1.12, 1.04, 0.9)]
    assert left == [step, step, None, None]

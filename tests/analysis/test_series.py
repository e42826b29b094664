from lab.analysis.metrics import METRICS
from lab.analysis.series import Reading, Shift, shifts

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

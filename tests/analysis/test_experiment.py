import random
import time

from lab.analysis import experiment, run_times
from lab.analysis.cases import CaseResult
from lab.analysis.metrics import METRICS

METRIC = METRICS["compile_time"]
CASES = {f"p/C.m{number}()V": 0.01 for number in range(500)}


def run(seconds):
    return {case: CaseResult(case, metrics={METRIC.name: value}) for case, value in seconds.items()}


def plan(stored, seed="1", same_cpu=True):
    return experiment.plan(seed, run(CASES), run(CASES | stored), [METRIC], tests=2, same_cpu=same_cpu)


def conduct(chosen, truth, pairs=1000):
    measure = noisy_pairs(truth, asked := [])

    def time_pair(*arguments):
        if len(asked) == pairs:
            raise experiment.OutOfTime
        return measure(*arguments)

    return experiment.conduct(chosen, time_pair, 1, "cpu")


def test_the_sample_is_small_and_the_same_for_every_comparison():
    assert plan({}).sample == plan({}, seed="2").sample != sorted(CASES)[:29]
    assert len(plan({}).sample) in (29, 30)


def test_a_method_that_looked_slow_once_is_flagged_only_if_it_is_slow_again():
    slow, unlucky = "p/C.m7()V", "p/C.m8()V"
    chosen = plan({slow: 0.9, unlucky: 0.29})
    assert chosen.outliers == [slow, unlucky]
    found = conduct(chosen, {slow: 0.9})
    assert [change.case for change in found.changes] == [slow]
    assert (found.metrics[0].verdict, found.metrics[0].timing.verdict) == ("regression", "unchanged")


def test_a_suspect_that_there_was_no_time_for_leaves_the_metric_inconclusive():
    slow = {"p/C.m7()V": 9.0}
    [summary] = conduct(plan(slow), slow, pairs=14).metrics
    assert (summary.verdict, summary.timing.verdict) == ("inconclusive", "unchanged")


def test_runs_from_different_cpus_make_no_suspects():
    assert not plan({"p/C.m7()V": 0.9}, same_cpu=False).outliers


def test_too_few_pairs_are_inconclusive_however_alike():
    [summary] = conduct(plan({}), {}, pairs=11).metrics
    assert (summary.verdict, summary.timing.pairs, summary.timing.interval) == ("inconclusive", 11, None)


def noisy_pairs(truth, asked):
    noise = random.Random(1)

    def time_pair(cases, _candidate_first, _deadline):
        asked.append(cases)
        sides = CASES, CASES | truth
        return {it: {METRIC.name: tuple(side[it] * noise.gauss(1, 0.03) for side in sides)} for it in cases}

    return time_pair


def test_beside_a_count_a_fluke_costs_three_pairs_and_a_slow_method_is_still_flagged():
    slow, counted = {"p/C.m7()V": 0.9}, ["p/C.m1()V"]
    chosen = experiment.plan(
        "1", run(CASES), run(CASES | slow), [METRIC], tests=2, same_cpu=True, counted=counted
    )
    assert (experiment.examine_outliers(chosen, noisy_pairs({}, asked := []), 60), len(asked)) == ([], 3)
    assert [it.case for it in experiment.examine_outliers(chosen, noisy_pairs(slow, []), 60)] == [*slow]


def test_programs_that_the_budget_has_no_room_for_are_named_and_leave_no_pass(monkeypatch):
    programs, asked = sorted(CASES)[:5], []
    monkeypatch.setattr(time, "monotonic", lambda: sum(map(len, asked)))  # Each takes a second.
    chosen = experiment.Plan("1", [METRIC], 1, programs, [], run(CASES))
    for budget, verdict, gaps in (100, "unchanged", []), (60, "inconclusive", [("not_timed", 2)]):
        found = run_times.conduct(chosen, [], noisy_pairs({}, asked), budget, "cpu")
        assert (found.metrics[0].verdict, [(gap.kind, gap.count) for gap in found.gaps]) == (verdict, gaps)

from dataclasses import replace

import pytest

from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare
from lab.analysis.losses import Run, Step
from lab.analysis.metrics import COST, METRICS, Metric, Total
from lab.analysis.summary import Change, Coverage, MetricSummary, Summary, Timing
from lab.analysis.verdicts import Verdict

TIME = METRICS["compile_time"]


def run(*sizes, metric="code_size", **more):
    cases = {
        f"m{n}": CaseResult(f"m{n}", metrics={metric: size, **more})
        if size
        else CaseResult(f"m{n}", status="crash")
        for n, size in enumerate(sizes)
    }
    return Run(cases, METRICS)


def lost(before, after, metric="code_size"):
    return Step.between(before, after).loss(metric)


def is_accepted(found, known):
    return found.is_covered_by([each for each in known if not each.is_in(found.step.before)])


@pytest.mark.parametrize(
    ("before", "after", "accepted"),
    [
        ((1000, 1000), (1400, 1000), True),
        ((1000, 1000), (1200, 1000), True),
        ((1000, 3000), (1400, 3000), True),  # Rebased on a loss elsewhere.
        ((1100, 1000), (1540, 1000), True),  # On one in the same case.
        ((500, 1000), (900, 1000), True),  # On a gain.
        ((1000, 1000), (1420, 1000), False),
        ((1000, 1000), (1000, 1400), False),  # As large, and somewhere else.
        ((1400, 1000), (1800, 1000), False),  # Once more, after the merge.
    ],
)
def test_acceptance(before, after, accepted):
    known = lost(run(1000, 1000), run(1400, 1000))
    assert is_accepted(lost(run(*before), run(*after)), [known]) is accepted


def test_two_acceptances_combine_but_do_not_add_up_in_one_case():
    base = run(1000, 1000)
    known = [lost(base, run(*sizes)) for sizes in ((1400, 1000), (1500, 1000), (1000, 1400))]
    assert is_accepted(lost(base, run(1500, 1400)), known)
    assert not is_accepted(lost(base, run(1600, 1400)), known)


def cost(cycles, bytecode=9):
    return run(cycles, 50, metric=COST, bytecode_size=bytecode)


@pytest.mark.parametrize(("cycles", "accepted"), [(110, True), (400, False)])
def test_an_accepted_cost_covers_no_higher_one(cycles, accepted):
    assert is_accepted(lost(cost(100), cost(cycles), COST), [lost(cost(100), cost(110), COST)]) is accepted


def test_a_cost_that_cannot_be_compared_shows_neither_recovery_nor_a_share_of_the_loss():
    loss, hidden = lost(cost(100), cost(200), COST), cost(5, bytecode=3)
    assert (loss.is_gone_from(cost(100)), loss.share_in(cost(175), ["m0"])) == (True, 0.75)
    assert (loss.is_gone_from(hidden), loss.share_in(hidden, ["m0"])) == (False, None)


def test_a_metric_that_exists_only_for_a_run_can_be_accepted():
    good, bad, worse = (run(value, metric="freq_accuracy", irreducible=1) for value in (1.0, 0.9, 0.8))
    metric = "freq_accuracy_irreducible"
    assert is_accepted(lost(good, bad, metric), [lost(good, bad, metric)])
    assert not is_accepted(lost(good, worse, metric), [lost(good, bad, metric)])


@pytest.mark.parametrize(
    ("now", "recovered"),
    [
        ((1000, 1000), True),
        ((1004, 1000), True),
        ((1100, 1000), False),
        ((1400, 600), False),  # The total is back, and the case is not.
        ((None, 1000), False),
    ],
)
def test_recovery(now, recovered):
    assert lost(run(1000, 1000), run(1400, 1000)).is_gone_from(run(*now)) is recovered


@pytest.mark.parametrize("fate", ["edited", "removed"])
def test_to_edit_or_remove_the_method_that_regressed_is_not_to_recover(fate):
    now = run(900, 1001)
    now.cases["m0"].fingerprint = "edited"
    if fate == "removed":
        del now.cases["m0"]
    assert not lost(run(1000, 1000), run(1400, 1001)).is_gone_from(now)


def test_a_case_that_hardly_moved_and_now_crashes_does_not_hold_up_recovery():
    assert lost(run(1000, 1000), run(1400, 1001)).is_gone_from(run(1000, None))


def estimated(summary, changes=()):
    step = Step(run(), run(), Summary(Verdict.REGRESSION, Coverage(), [summary]), changes)
    return step.loss(summary.metric.name)


def timed(change, verdict=Verdict.REGRESSION):
    return MetricSummary(
        TIME, Total(1), Total(1 + change), verdict, timing=Timing(verdict, change, None, 12, 9, "")
    )


def loss(total, **methods):
    changes = [
        Change(name, "method", Verdict.REGRESSION, TIME.name, 1, 1 + by) for name, by in methods.items()
    ]
    return estimated(timed(total, Verdict.REGRESSION if total >= 0.03 else Verdict.UNCHANGED), changes)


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
        estimated(MetricSummary(rate, Total(100), Total(left), Verdict.REGRESSION), []) for left in (25, 1)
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


def test_a_case_that_came_back_worse_keeps_its_loss_until_it_is_at_its_last_good_value():
    good, broken, back = run(9000, 800), run(9000, None), run(9000, 2000)
    found = compare(broken.cases, back.cases, METRICS, last_good=good.cases)
    loss = Step(broken, back, *found).loss("code_size")
    assert (loss.is_gone_from(back), loss.is_gone_from(good)) == (False, True)


def test_a_change_of_unit_mends_no_loss():
    rescaled = run(2)._replace(metrics={"code_size": replace(METRICS["code_size"], unit="kB")})
    assert not lost(run(1000), run(2000)).is_gone_from(rescaled)


def test_a_lost_metric_is_mended_by_its_return_and_excuses_the_loss_of_no_other():
    whole = run(50, deopts=1, instructions=1)
    step = Step.between(whole, run(50, deopts=1))
    assert [bool(step.failures_in(it)) for it in (step.after, run(None), whole)] == [True, True, False]
    assert step.repeats([step], "failures")
    assert not Step.between(whole, run(50, instructions=1)).repeats([step], "failures")


@pytest.mark.parametrize(("checks", "is_restored"), [(4000, True), (3500, True), (4400, False)])
def test_to_undo_a_step_may_cost_what_it_gained_and_no_more(checks, is_restored):
    bad = Step.between(run(1000, verify_checks=4000), run(1500, verify_checks=3000))
    revert = Step.between(bad.after, run(1000, verify_checks=checks))
    assert bad.is_undone_in(revert, "code_size")
    assert revert.repeats([bad.reverted()], "verify_checks") is is_restored

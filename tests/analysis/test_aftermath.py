import pytest

from lab.analysis.aftermath import Step, has_recovered, is_accepted
from lab.analysis.cases import CaseResult
from lab.analysis.metrics import METRICS

SIZE = METRICS["code_size"]


def run(*sizes, metric="code_size", **more):
    return {
        f"m{n}": CaseResult(f"m{n}", metrics={metric: size, **more})
        if size
        else CaseResult(f"m{n}", status="crash")
        for n, size in enumerate(sizes)
    }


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
    known = Step(run(1000, 1000), run(1400, 1000))
    assert is_accepted(Step(run(*before), run(*after)), [known], SIZE) is accepted


def test_two_acceptances_combine_but_do_not_add_up_in_one_case():
    base = run(1000, 1000)
    known = [Step(base, run(*sizes)) for sizes in ((1400, 1000), (1500, 1000), (1000, 1400))]
    assert is_accepted(Step(base, run(1500, 1400)), known, SIZE)
    assert not is_accepted(Step(base, run(1600, 1400)), known, SIZE)


def test_a_metric_that_exists_only_for_a_run_can_be_accepted():
    good, bad, worse = (run(value, metric="freq_accuracy", irreducible=1) for value in (1.0, 0.9, 0.8))
    metric = METRICS["freq_accuracy_irreducible"]
    assert is_accepted(Step(good, bad), [Step(good, bad)], metric)
    assert not is_accepted(Step(good, worse), [Step(good, bad)], metric)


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
    assert has_recovered(Step(run(1000, 1000), run(1400, 1000)), run(*now), SIZE) is recovered


@pytest.mark.parametrize("fate", ["edited", "removed"])
def test_to_edit_or_remove_the_method_that_regressed_is_not_to_recover(fate):
    now = run(900, 1001)
    now["m0"].fingerprint = "edited"
    if fate == "removed":
        del now["m0"]
    assert not has_recovered(Step(run(1000, 1000), run(1400, 1001)), now, SIZE)


def test_a_case_that_hardly_moved_and_now_crashes_does_not_hold_up_recovery():
    assert has_recovered(Step(run(1000, 1000), run(1400, 1001)), run(1000, None), SIZE)

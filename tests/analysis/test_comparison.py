import pytest

from lab.analysis.cases import CaseResult
from lab.analysis.comparison import Coverage, combine, compare
from lab.analysis.metrics import METRICS


def compared(base, candidate, **options):
    return compare({r.case: r for r in base}, {r.case: r for r in candidate}, METRICS, **options)


def cases(metric, *values):
    return [CaseResult(f"m{index}", metrics={metric: value}) for index, value in enumerate(values)]


@pytest.mark.parametrize(
    ("metric", "base", "candidate", "verdict"),
    [
        ("code_size", [1000], [1005], "unchanged"),
        ("code_size", [1000], [1006], "regression"),
        ("code_size", [1000], [994], "improvement"),
        ("code_size", [0], [500], "regression"),
        ("code_size", [500], [0], "improvement"),
        ("code_size", [10**6, 100], [10**6, 163], "unchanged"),
        ("code_size", [10**6, 100], [10**6, 164], "regression"),
        ("code_size", [10**6, 400], [10**6, 500], "unchanged"),
        ("code_size", [10**6, 100], [10**5, 200], "regression"),
        ("verify_checks", [1000], [1020], "unchanged"),
        ("verify_checks", [1000], [1021], "regression"),
        ("verify_checks", [10**6, 100], [10**6, 599], "unchanged"),
        ("verify_checks", [10**6, 100], [10**6, 600], "regression"),
        ("freq_accuracy", [1.0], [0.99], "regression"),
        ("freq_accuracy", [0.0], [0.5], "improvement"),
        ("compile_time", [1.0], [9.0], "unchanged"),
        ("unheard_of", [1.0], [9.0], "unchanged"),
    ],
)
def test_tolerances(metric, base, candidate, verdict):
    summary, _ = compared(cases(metric, *base), cases(metric, *candidate))
    assert summary.verdict == verdict


def test_a_gain_never_offsets_a_loss():
    base = [CaseResult("m", metrics={"code_size": 1000, "deopts": 100})]
    summary, _ = compared(base, [CaseResult("m", metrics={"code_size": 10, "deopts": 101})])
    assert summary.headline == "Regression: deoptimizations +1.00%."


def test_totals_are_a_ratio_of_sums_and_a_mean_over_irreducible_cases():
    run = [
        CaseResult(
            "a", metrics={"handlers_pruned": 1, "handlers_reached": 1, "freq_accuracy": 1, "irreducible": 0}
        ),
        CaseResult(
            "b", metrics={"handlers_pruned": 0, "handlers_reached": 3, "freq_accuracy": 0.5, "irreducible": 1}
        ),
    ]
    totals = {each.metric.name: each.base.value for each in compared(run, run)[0].metrics}
    assert totals == {"pruning_rate": 0.25, "freq_accuracy": 0.75, "freq_accuracy_irreducible": 0.5}


def test_failures_come_first_and_stay_out_of_the_totals():
    def case(name, status="ok", size=100, kind="method"):
        return CaseResult(
            name, kind, status=status, code_hash="", metrics={"code_size": size} if status == "ok" else {}
        )

    same = ("grew", "doubled", "shrank", "bails", "lost")
    base = [*map(case, same), case("fixed", "crash"), case("old", "bailout"), case("worse", "bailout")]
    base += [case("ir", kind="test"), case("deleted", kind="test")]
    candidate = [
        case("grew", size=101),
        case("doubled", size=200),
        case("shrank", size=10),
        case("bails", "bailout"),
    ]
    candidate += [case("fixed"), case("old", "bailout"), case("worse", "crash"), case("added")]
    candidate += [case("ir", "failed", kind="test"), case("new ir", "failed", kind="test")]

    summary, changes = compared(base, candidate)
    order = ["worse", "ir", "new ir", "lost", "bails", "doubled", "grew", "fixed", "shrank"]
    assert [change.case for change in changes] == order
    assert summary.cases == Coverage(3, 3, failed=5, fixed=1, still_failing=1, only_base=1, only_candidate=1)
    assert [(each.base.value, each.candidate.value) for each in summary.metrics] == [(300, 311)]
    assert compared(base, candidate, same_cases=False)[0].cases.only_base == 2


def test_different_code_of_the_same_size_is_listed():
    summary, [change] = compared([CaseResult("m", code_hash="a")], [CaseResult("m", code_hash="b")])
    assert (summary.verdict, summary.cases.changed, change.reason) == ("unchanged", 1, "different code")


def test_nothing_in_common_is_an_error():
    assert compared([], cases("code_size", 1))[0].verdict == "error"


def test_a_large_corpus_does_not_dilute_a_small_one():
    small, _ = compared(cases("code_size", 100), cases("code_size", 110))
    large, _ = compared(cases("code_size", 10**6), cases("code_size", 10**6 - 500))
    both = combine([small, large])
    assert (both.verdict, both.metrics[0].candidate.value) == ("regression", 10**6 - 390)
    assert both.headline == "Regression: code size in part of the corpora, -0.05% in all."


def test_a_quiet_headline_admits_what_failed_on_both_sides():
    both = [CaseResult(status, status=status) for status in ("ok", "crash", "bailout")]
    headline = compared(both, both)[0].headline
    assert headline == "No exact difference in 1 case. Neither side could measure 2 others."

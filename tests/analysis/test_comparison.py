from dataclasses import replace

import pytest

from lab.analysis.amending import combine, excused
from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare, returning
from lab.analysis.metrics import METRICS
from lab.analysis.ranking import ranking
from lab.analysis.summary import Coverage
from lab.wording.headlines import headline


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
    assert headline(summary) == "Regression: deoptimizations +1.00%."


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
    assert headline(both) == "Regression: code size in part of the corpora, -0.05% in all."


def test_a_quiet_headline_admits_what_failed_on_both_sides():
    both = [CaseResult(status, status=status) for status in ("ok", "crash", "bailout")]
    sentence = headline(compared(both, both)[0])
    assert sentence == "No exact difference in 1 case. Neither side could measure 2 others."


def test_a_case_that_comes_back_is_compared_with_its_last_good_result():
    steady, good = cases("code_size", 9000, 700)
    base = [steady, CaseResult(good.case, status="crash")]

    def back_at(size, **edits):
        now = [steady, replace(good, metrics={"code_size": size}, **edits)]
        return compared(base, now, last_good={good.case: good})

    summary, [worse, fixed] = back_at(1500)
    assert headline(summary) == "Regression: code size +8.25%."
    assert (worse.base, worse.candidate, fixed.reason) == (700, 1500, "was: crash")
    assert headline(back_at(700)[0]) == "Improvement: 1 case stopped failing."
    assert back_at(1500, fingerprint="edited")[0].verdict == "improvement"


def test_a_metric_that_went_while_a_case_was_failing_is_not_lost_when_it_comes_back():
    good = CaseResult("m", metrics={"code_size": 70, "deopts": 1})
    now = CaseResult("m", metrics={"code_size": 70})
    summary, _ = compared([CaseResult("m", status="timeout")], [now], last_good={"m": good})
    assert (summary.verdict, summary.gaps) == ("improvement", ())


def test_only_cases_that_stop_failing_need_a_last_good_result():
    def run(**statuses):
        return {name: CaseResult(name, status=status) for name, status in statuses.items()}

    base = run(fine="ok", back="failed", broken="crash", gone="crash")
    assert returning(base, run(fine="ok", back="ok", broken="crash", new="ok")) == {"back"}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rows_that_moved_a_total_come_before_larger_percentages_that_moved_none(sign):
    base = [*cases("code_size", 100, 100, 10**6)]
    base += [CaseResult(name, metrics={"instructions": n}) for name, n in (("long", 90000), ("short", 1000))]
    candidate = [*cases("code_size", 120, 85, 10**6)]
    candidate += [
        CaseResult(name, metrics={"instructions": n})
        for name, n in (("long", 90000 + sign * 1800), ("short", 1000 + sign * 50))
    ]
    assert [row.case for row in compared(base, candidate)[1]] == ["long", "short", "m0", "m1"]


def test_the_rows_of_an_accepted_loss_make_way_for_those_of_a_new_one():
    base, candidate = (
        [CaseResult("m", metrics={"code_size": size, "deopts": deopts}), CaseResult("n", status=status)]
        for size, deopts, status in ((100, 100, "ok"), (900, 103, "crash"))
    )
    summary, rows = compared(base, candidate)
    assert [row.metric for row in rows] == [None, "code_size", "deopts"]
    rows.sort(key=ranking(excused(summary, accepted=["code_size", "failures"])))
    assert rows[0].metric == "deopts"


def test_a_patch_is_judged_by_the_baselines_declaration_and_an_import_by_its_own():
    lax = {"code_size": replace(METRICS["code_size"], better="higher")}
    base, candidate = ({"m": CaseResult("m", metrics={"code_size": size})} for size in (500, 800))
    verdicts = [
        compare(base, candidate, lax, base_metrics=METRICS, lost_is_regression=measured)[0].verdict
        for measured in (True, False)
    ]
    assert verdicts == ["regression", "improvement"]


def test_a_comparison_can_be_narrowed_to_some_metrics_or_to_failures():
    base = [CaseResult("m", metrics={"code_size": 100, "deopts": 1, "instructions": 5})]
    candidate = [CaseResult("m", metrics={"code_size": 900, "deopts": 9})]
    found = [[row.metric for row in compared(base, candidate, only=it)[1]] for it in (["deopts"], [])]
    assert found == [["deopts"], [None]]

import random
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from lab.analysis.amending import amended, combine, excused
from lab.analysis.cases import CaseResult
from lab.analysis.comparison import alone, compare
from lab.analysis.gaps import Gap, uncompared
from lab.analysis.metrics import METRICS, Metric
from lab.analysis.summary import Summary
from lab.analysis.verdicts import Verdict
from lab.wording.gaps import describe, why
from lab.wording.headlines import headline

DECLARED = {name: Metric(name, name, "bytes") for name in ("text", "data", "stack")}


def run(*cases):
    return {each.case: each for each in cases}


def case(name, status="ok", kind="benchmark", **metrics):
    return CaseResult(name, kind, status=status, metrics=metrics)


@pytest.mark.parametrize("still_declared", [True, False])
@pytest.mark.parametrize(
    ("measured", "text", "opening"),
    [
        (True, 80, "Regression: 1 metric lost."),
        (False, 80, "Inconclusive: not everything could be compared."),
        (False, 100, "Inconclusive: not everything could be compared."),
        (False, 150, "Regression: text +50.00%."),
    ],
)
def test_a_lost_metric_is_no_pass(measured, text, opening, still_declared):
    metrics = DECLARED if still_declared else {"text": DECLARED["text"]}
    base, candidate = run(case("a", text=100, data=8)), run(case("a", text=text))
    summary, rows = compare(base, candidate, metrics, base_metrics=DECLARED, lost_is_regression=measured)
    assert headline(summary) == f"{opening} The patch no longer reports data in 1 case."
    assert [*map(describe, summary.gaps)] == ["The patch no longer reports data in 1 case, namely a."]
    assert (rows[0].reason if rows else None) == (
        "the subject no longer reports data (bytes)" if measured else None
    )


def test_a_metric_is_lost_even_if_one_case_alone_lacks_it():
    base = run(case("a", text=1), case("b", text=1))
    summary, _ = compare(base, base | run(case("b")), DECLARED)
    assert (summary.verdict, summary.gaps[0].examples) == ("regression", ("b",))


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (
            {"handlers_reached": 4, "handlers_pruned": 0},
            {"handlers_reached": 0, "handlers_pruned": 0},
            "unchanged",
        ),
        ({"handlers_reached": 4, "handlers_pruned": 2}, {"handlers_reached": 0}, "unchanged"),
        ({"handlers_reached": 0, "handlers_pruned": 0}, {}, "unchanged"),
        ({"handlers_reached": 4, "handlers_pruned": 2}, {}, "regression"),
    ],
)
def test_a_ratio_with_no_denominator_is_not_lost(before, after, verdict):
    summary, _ = compare(run(case("a", **before)), run(case("a", **after)), METRICS)
    assert (summary.verdict, bool(summary.gaps)) == (verdict, verdict == "regression")


def test_a_new_metric_is_named_and_passes():
    summary, _ = compare(run(case("a", text=1)), run(case("a", text=1, data=1)), DECLARED)
    assert headline(summary) == "No exact difference in 1 case. Only the patch reports data in 1 case."


@pytest.mark.parametrize(("measured", "verdict"), [(True, "regression"), (False, "inconclusive")])
def test_nothing_is_compared_across_units(measured, verdict):
    in_pages = {"text": replace(DECLARED["text"], unit="pages")}
    base, candidate = run(case("a", text=8192)), run(case("a", text=2))
    summary, rows = compare(base, candidate, in_pages, base_metrics=DECLARED, lost_is_regression=measured)
    assert (summary.verdict, summary.metrics, [row for row in rows if row.metric]) == (verdict, [], [])
    assert "text (bytes → pages)" in headline(summary)
    assert "text (bytes → pages)" in describe(*summary.gaps)


def test_every_case_that_was_left_out_is_listed_and_the_first_are_named():
    both = [case("same", text=1), case("stuck", "failed"), case("Main", "crash", "program")]
    base = run(*both, case("old", text=1), case("breaks", text=1))
    candidate = run(*both, *(case(f"new{n}", text=1) for n in range(5)), case("breaks", "crash"))
    assert [(name, why(kind)) for name, kind in uncompared(base, candidate)] == [
        ("Main", "cannot run on either side"),
        ("old", "removed"),
        *((f"new{n}", "added") for n in range(5)),
        ("stuck", "failing on both sides"),
    ]
    summary, _ = compare(base, candidate, DECLARED)
    assert [*map(describe, summary.gaps)] == [
        "1 program cannot run on either side: Main.",
        "1 case removed, and not compared: old.",
        "5 cases added, and not compared: new0, new1, new2 and 2 more.",
        "1 case failing on both sides, and not compared: stuck.",
    ]
    assert headline(summary) == (
        "Regression: 1 case newly failed. 1 program cannot run on either side: Main. "
        "Not compared: 1 removed case and 5 added cases. Neither side could measure 1 other."
    )


@pytest.mark.parametrize("size", [300, 400])
def test_a_program_that_cannot_run_allows_no_pass_whatever_follows(size):
    stuck = case("Main", "crash", "program")
    base, candidate = (run(case("m", code_size=it, compile_time=1)) for it in (400, size))
    clean, _ = compare(base, candidate, METRICS)
    summary, _ = compare(base | run(stuck), candidate | run(stuck), METRICS)
    quicker = replace(summary.of("compile_time"), verdict=Verdict.IMPROVEMENT)
    for each in (summary, combine([clean, summary]), amended(summary, [quicker]), excused(summary)):
        smaller = "The code is smaller, and its speed was not judged. " * (size < 400)
        assert headline(each) == (
            f"Inconclusive: not everything could be compared. {smaller}"
            "1 program cannot run on either side: Main."
        )
        assert each.verdict == "inconclusive"
    assert "Main" in headline(alone(candidate | run(stuck), METRICS))


def test_corpora_add_up_their_gaps():
    same = case("same", text=1)
    parts = [compare(run(same), run(same, *map(case, names)), DECLARED)[0] for names in ("xb", "az")]
    assert combine(parts).gaps == (Gap("added", 4, ("a", "b", "x")),)


def test_a_summary_is_stored_with_its_gaps_and_loads_without():
    stored = TypeAdapter(Summary)
    summary, _ = compare(run(case("a", text=1, data=1), case("b")), run(case("a", text=1)), DECLARED)
    content = stored.dump_python(summary, mode="json")
    assert stored.validate_python(content) == summary
    del content["gaps"], content["restored"], content["metrics"][0]["of_runs"]
    del content["metrics"][0]["metric"]["ignores_same_code"]
    assert stored.validate_python(content) == replace(summary, gaps=())


def random_run(rng):
    kind = rng.choice(["method", "program", "benchmark", "part"])
    return run(
        *(
            case(f"c{n}", kind=kind, **{name: rng.randint(100, 10**6) for name in DECLARED})
            for n in range(rng.randint(3, 12))
        )
    )


def random_edit(rng, name, base, candidate, metrics):
    """Returns the cases or metrics that must be named, or None if the edit must be a regression."""
    it, metric = candidate[name], rng.choice([*DECLARED])
    match rng.choice(["remove", "rename", "fail", "fail both", "worsen", "drop", "rename metric", "unit"]):
        case "remove":
            del candidate[name]
            return {name}
        case "rename":
            candidate[f"{name}x"] = replace(candidate.pop(name), case=f"{name}x")
            return {name, f"{name}x"}
        case "fail":
            candidate[name] = case(name, rng.choice(["crash", "timeout", "failed", "bailout"]), it.kind)
            return None
        case "fail both":
            base[name] = candidate[name] = case(name, "crash", it.kind)
            return {name}
        case "worsen" if metrics[metric] == DECLARED[metric]:
            worse = base[name].metrics[metric] * rng.uniform(1.26, 3)
            candidate[name] = replace(it, metrics={**it.metrics, metric: worse})
            return None
        case "drop":
            candidate[name] = replace(it, metrics={k: v for k, v in it.metrics.items() if k != metric})
        case "rename metric":
            candidate[name] = replace(it, metrics={k + "2" * (k == metric): v for k, v in it.metrics.items()})
            metrics[metric + "2"] = replace(DECLARED[metric], name=metric + "2")
        case _:
            metrics[metric] = replace(metrics[metric], unit="words")
    return {metric}


def test_every_harmful_edit_is_a_regression_or_is_named_beside_the_verdict():
    rng, seen = random.Random(5), set()
    for _ in range(1500):
        base, metrics, measured = random_run(rng), dict(DECLARED), rng.random() < 0.5
        gain = rng.choice([1, 0.5])  # It must hide nothing.
        candidate = run(
            *(replace(it, metrics={k: v * gain for k, v in it.metrics.items()}) for it in base.values())
        )
        edited = rng.sample([*base], rng.randint(1, 2))
        owed = [random_edit(rng, name, base, candidate, metrics) for name in edited]
        summary, rows = compare(
            base, candidate, metrics, same_cases=measured, base_metrics=DECLARED, lost_is_regression=measured
        )
        seen.add(summary.verdict)
        blamed = {row.case for row in rows if row.verdict == "regression"}
        words = set(" ".join(map(describe, summary.gaps)).translate(str.maketrans("", "", ".,:")).split())
        rescaled = any(gap.units for gap in summary.gaps)
        for name, names in zip(edited, owed, strict=True):
            assert names <= words | blamed if names else name in blamed or rescaled
            if names and names <= DECLARED.keys():
                assert summary.verdict in ("regression", "regression" if measured else "inconclusive")
        assert summary.verdict == "regression" or not blamed
        if summary.gaps:
            bare = replace(summary.cases, still_failing=0, only_base=0, only_candidate=0)
            assert len(headline(summary)) > len(headline(replace(summary, gaps=(), cases=bare)))
    assert seen == {"regression", "inconclusive", "improvement", "unchanged"}

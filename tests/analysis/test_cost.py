import pytest

from lab.analysis import cost
from lab.analysis.amending import combine
from lab.analysis.cases import CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import COST, METRICS
from lab.analysis.scoring import score
from lab.wording.headlines import headline

TIMES_31, SHIFT_AND_SUBTRACT, COMPARE, RETURN = "6bc01f", "8bc8 c1e005 29c8", "39c8", "c3"


@pytest.mark.parametrize(
    ("code", "cycles"),
    [
        (TIMES_31, 3),
        (SHIFT_AND_SUBTRACT, 2.25),
        ("f7f9", 25),
        ("8b01", 2.25),
        ("8d0441", 1),
        ("8701", 20),
        ("", 0),
    ],
    ids=["imul", "shifts", "idiv", "load", "lea", "xchg", "nothing"],
)
def test_what_instructions_cost(code, cycles):
    assert cost.of_blocks([code], [1]) == cycles


def test_a_method_costs_by_the_exact_frequencies_and_not_by_its_compilers_estimates():
    flow = {
        "edges": [(0, 1, 1), (1, 1, 0.9), (1, 2, 0.1)],
        "estimates": [1, 1, 1],
        "code": ["", TIMES_31, RETURN],
    }
    assert score({COST: 1}, flow)[COST] == 10 * 3 + 2


def test_a_program_costs_by_the_blocks_that_ran():
    observed = {"estimates": [1, 1], "counts": [7, 100], "code": [RETURN, TIMES_31]}
    assert score({}, None, [observed, observed])[COST] == 2 * (7 * 2 + 100 * 3)


@pytest.mark.parametrize("code", [["c3", "c3"], ["zz"], ["c3 6b"]])
def test_code_that_makes_no_sense_is_refused(code):
    with pytest.raises(ValueError, match=r"blocks|hexadecimal|6b is no instruction"):
        score({}, {"edges": [], "estimates": [1], "code": code})


def run(*methods):
    """Each is its size, its cost, and the bytecode that it was compiled from."""
    rows = (
        {"code_size": size, "bytecode_size": code} | ({COST: its} if its else {})
        for size, its, code in methods
    )
    return {f"m{at}": CaseResult(f"m{at}", code_hash=str(row), metrics=row) for at, row in enumerate(rows)}


def judged(base, candidate):
    return compare(run(*base), run(*candidate), METRICS)[0]


def test_one_deep_loop_does_not_drown_the_other_methods():
    found = judged([(100, 10, 1), (100, 1e7, 1)], [(100, 12.1, 1), (100, 1e7, 1)])
    assert headline(found) == "Regression: estimated cost +10.00%."
    assert combine([found, found]).of(COST).base.value == 1e4


def test_code_may_grow_to_cost_less():
    assert headline(combine([judged([(100, 20, 1)], [(104, 19, 1)])])) == (
        "Improvement: estimated cost -5.00%. A lower cost in 1 case pays for code size +4.00%."
    )


@pytest.mark.parametrize(
    "candidate",
    [
        [(120, 19.9, 1), (100, 20, 1)],
        [(200, 10, 1), (100, 20, 1)],
        [(104, 10, 1), (104, 20, 1)],
        [(104, 10, 2), (100, 20, 1)],
    ],
    ids=["trifling gain", "past a case's tolerance", "another case grew", "other bytecode"],
)
def test_growth_that_no_gain_pays_for(candidate):
    assert judged([(100, 20, 1)] * 2, candidate).of("code_size").verdict == "regression"


@pytest.mark.parametrize("shrunk", [(80, 20.5, 1), (80, 9, 2)], ids=["costs more", "other bytecode"])
def test_less_code_is_no_gain_at_a_higher_or_unknown_cost(shrunk):
    others = [(100, 20, 1)] * 9
    found = combine([judged([(100, 20, 1), *others], [shrunk, *others])])
    assert found.verdict == "unchanged"
    assert "A higher or unknown cost in 1 case cancels code size -2.00%." in headline(found)
    assert judged([(100, 20, 1), *others], [shrunk, (90, 20, 1), *others[1:]]).verdict == "improvement"


def test_a_call_that_hides_its_callees_cost_is_no_gain():
    found = judged([(100, 500, 40), (100, 20, 1)], [(100, 9, 10), (100, 20, 1)])
    assert found.verdict == "unchanged"
    assert headline(found).endswith(
        "Not compared, since the bytecode or its loop counts differ: estimated cost in 1 case."
    )


def loop(turns, body, **flow):
    edges = [(0, 1, 1), (1, 2, turns / (turns + 1)), (2, 1, 1), (1, 3, 1 / (turns + 1))]
    flow |= {"edges": edges, "estimates": [1, turns + 1, turns, 1], "code": ["", COMPARE, body, RETURN]}
    return {"m": CaseResult("m", code_hash=str(flow), metrics=score({"code_size": len(body)}, flow))}


def test_an_unrolled_loop_is_compared_by_the_trips_of_its_source():
    found, _ = compare(loop(10, TIMES_31 * 4, unrolled=[(1, 4)]), loop(40, TIMES_31), METRICS)
    assert (found.of(COST).base.value, found.of(COST).candidate.value) == (11 + 120 + 2, 41 + 120 + 2)
    assert headline(found) == (
        "Regression: estimated cost +22.56%. A higher or unknown cost in 1 case cancels code size -75.00%."
    )


def test_a_patch_that_only_guesses_fewer_trips_round_a_loop_gains_nothing():
    found, _ = compare(loop(10, TIMES_31), loop(9.9, TIMES_31), METRICS)
    assert (found.verdict, [gap.metric for gap in found.gaps]) == ("unchanged", [COST])


@pytest.mark.parametrize(("steps", "verdict"), [(100, "improvement"), (9000, "inconclusive")])
def test_leaving_work_to_the_interpreter_is_no_gain(steps, verdict):
    base, candidate = (
        {"P": CaseResult("P", "program", metrics={"instructions": run, COST: run, "interpreted": its})}
        for run, its in ((5000, 100), (50, steps))
    )
    found, _ = compare(base, candidate, METRICS)
    assert (found.of("instructions").verdict, found.of(COST).verdict) == (verdict, verdict)
    assert (found.verdict == "improvement") == (verdict == "improvement")


def test_a_compiler_that_reports_no_cost_is_named_and_not_blamed():
    new, old = [(100, 20, 1)], [(100, None, 1)]
    for found, kind in ((judged(old, new), "new_metric"), (judged(new, old), "lost_metric")):
        assert (found.verdict, [gap.kind for gap in found.gaps]) == ("unchanged", [kind])

import pytest

from lab.analysis import run_times
from lab.analysis.amending import amended, combine
from lab.analysis.cases import PROGRAM, CaseResult
from lab.analysis.comparison import compare
from lab.analysis.experiment import Plan
from lab.analysis.metrics import COLD, COST, METRICS, RUN_TIME
from lab.wording.headlines import headline


def by_counts(before, after):
    """Each side is a program's instructions, cost and interpreted steps. An old JIT has only the first."""

    def run(numbers, seconds):
        metrics = dict(zip(("instructions", COST, "interpreted"), numbers, strict=False)) | {
            RUN_TIME: seconds
        }
        return {"P": CaseResult("P", PROGRAM, metrics=metrics)}

    base, candidate = run(before, 0.1), run(after, 0.3)  # The runs' own clocks decide nothing.
    return run_times.by_counts(compare(base, candidate, METRICS)[0].of(RUN_TIME), base, candidate, 0.01)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "change"),
    [
        ((1000, 2000, 50), (1000, 2000, 50), "unchanged", 0),
        ((1000, 2000, 50), (1000, 2200, 50), "regression", 0.1),
        ((1000, 2000, 50), (1100, 1900, 50), "improvement", -0.05),
        ((1000, 2000, 50), (1100, 2200, 60), "regression", 0.1),
        ((1000,), (1000, 2000, 50), "unchanged", 0),
        ((1000,), (1100, 2000, 50), "regression", 0.1),
        ((1000, 2000, 50), (1100,), "regression", 0.1),
    ],
)
def test_counts_decide(before, after, verdict, change):
    [found] = by_counts(before, after).metrics
    assert (found.verdict, found.timing.change, found.timing.pairs) == (verdict, pytest.approx(change), 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((1000, 2000, 50), (0, 0, 900)),
        ((1000, 2000, 50), (1100, 2200, 5)),
        ((1000, 2000, 50), (1000, 2000, 60)),
        ((1000,), (900, 2000, 50)),
    ],
)
def test_work_that_may_have_moved_to_or_from_the_interpreter_is_left_to_the_clock(before, after):
    assert by_counts(before, after) is None


def test_a_program_that_ends_before_anything_is_compiled_is_too_short():
    found = by_counts((0, 0, 5), (0, 0, 5))
    assert (found.metrics, [(gap.kind, gap.examples) for gap in found.gaps]) == ([], [("too_short", ("P",))])


@pytest.mark.parametrize(("slowdown", "verdict"), [(1, "inconclusive"), (1.2, "regression")])
def test_a_program_that_is_timed_with_its_start_up_is_named_and_never_unchanged(slowdown, verdict):
    cases = {"P": CaseResult("P", PROGRAM, metrics={RUN_TIME: 0.1, COLD: 1})}
    plan = Plan("seed", [METRICS[RUN_TIME]], 1, ["P"], [], cases)
    found = run_times.conduct(plan, [], lambda *_: {"P": {RUN_TIME: (0.1, 0.1 * slowdown)}}, 300, "cpu")
    assert [each.verdict for each in found.metrics] == [verdict]
    whole = amended(compare(cases, cases, METRICS)[0], found.metrics, found.gaps)
    assert headline(whole).endswith("Timed cold, with start-up: run time in 1 case.")


def test_one_corpuss_speed_does_not_vouch_for_anothers_smaller_code():
    def judged(size, **more):
        base, candidate = ({"m": CaseResult("m", metrics={"code_size": it, **more})} for it in (400, size))
        return compare(base, candidate, METRICS)[0]

    unknown = "The code is smaller in 1 of 2 corpora, and its speed was not judged."
    assert headline(combine([judged(300), judged(300, instructions=9)])).endswith(unknown)
    assert "speed" not in headline(combine([judged(400), judged(300, instructions=9)]))

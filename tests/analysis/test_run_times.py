import pytest

from lab.analysis import run_times
from lab.analysis.cases import PROGRAM, CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import COST, METRICS, RUN_TIME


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

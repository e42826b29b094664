import pytest

from lab.checks import naming
from lab.checks.naming import Culprit, NotFound

RAN = [f"p/C.m{number:02}()V" for number in range(64)]
SWITCHES = ["-XX:-Inline", "-XX:-DoEscapeAnalysis"]


def search(guilty, cures=(), ran=RAN, flags=(), runs=None):
    """The program is wrong when all of `guilty` are compiled, unless a flag ends in one of `cures`."""

    def is_right(given):
        (runs if runs is not None else []).append(given)
        compiled = {flag.partition("compileonly,p/C::")[2] for flag in given}
        return not compiled >= set(guilty) or any(flag.endswith(cures) for flag in given)

    return naming.search(ran, flags, SWITCHES, is_right)


@pytest.mark.parametrize("number", [0, 1, 37, 63])
def test_one_method_of_64_is_found_in_a_dozen_runs(number):
    runs = []
    found = search([f"m{number:02}"], ("-DoEscapeAnalysis",), runs=runs)
    assert found == Culprit([RAN[number]], [], ["-XX:-DoEscapeAnalysis"])
    assert len(runs) <= 12


def test_a_callee_is_told_from_the_method_that_inlines_it():
    found = search(["m05", "m40"], ("dontinline,p/C::m05", "-Inline"))
    assert found == Culprit([RAN[40]], [RAN[5]], ["-XX:-Inline"])


def test_overloads_are_named_together():
    assert search(["m"], ran=["p/C.m(I)V", "p/C.m(J)V", "p/C.n()V"]).methods == ["p/C.m(I)V or p/C.m(J)V"]


def test_the_patchs_flags_are_kept_but_for_its_own_choice_of_methods():
    runs = []
    found = search(["m09"], flags=["-XX:+UseZGC", "-XX:CompileCommand=compileonly,p/C::m09"], runs=runs)
    assert found.methods == [RAN[9]]
    assert all("-XX:+UseZGC" in flags for flags in runs)


@pytest.mark.parametrize(
    ("guilty", "why"),
    [
        ([], naming.INTERPRETED_TOO),
        (["other"], naming.NOT_AGAIN),
        ([f"m1{n}" for n in range(9)], naming.TOO_MANY),
    ],
)
def test_no_method_is_blamed_without_cause(guilty, why):
    with pytest.raises(NotFound, match=why):
        search(guilty)

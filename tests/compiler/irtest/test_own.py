"""The compiler's own IR tests. After changing one, run `python scripts/build_jars.py`."""

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.cases import MEASURING_FLAGS
from lab.compiler.flags import Flags
from lab.compiler.irtest import own
from lab.compiler.irtest.discovery import find_tests
from lab.compiler.irtest.runner import run_test

TESTS = list(find_tests([ClassPath([own.JAR])]))
OTHER_FLAGS = {
    "Barriers": ["-XX:+UseZGC", "-XX:+UseEpsilonGC", "-XX:-ReduceInitialCardMarks"],
    "Handlers": ["-XX:-ProfileExceptionHandlers", "-XX:+StressPrunedExceptionHandlers"],
    "Escapes.aLocalObjectGoes": ["-XX:-DoEscapeAnalysis"],
    "Loops.aNullCheck": ["-XX:-UseLoopPredicate"],
    "Loops.aWholeArray": ["-XX:-RangeCheckElimination"],
    "Loops.aSmallLoop": ["-XX:-UnrollLoops", "-XX:LoopUnrollLimit=10"],
}


def short_name(test):
    return test.name.removeprefix(own.PACKAGE).partition("(")[0]


def flags_for(test):
    return [
        flag for start, flags in OTHER_FLAGS.items() if short_name(test).startswith(start) for flag in flags
    ]


@pytest.mark.parametrize(
    ("test", "flag"),
    [
        pytest.param(test, flag, id=short_name(test) + flag)
        for test in TESTS
        for flag in ["", *flags_for(test)]
    ],
)
def test_the_rules_hold(test, flag):
    result = run_test(test, Flags([*MEASURING_FLAGS, *flag.split()]))
    assert result["status"] == "ok", result["reason"]


def test_every_rule_is_checked_under_some_flags():
    for test in TESTS:
        by_flags = [test.rules(Flags(flag.split())) for flag in ["", *flags_for(test)]]
        assert by_flags[0], test.name
        assert all(any(rule.applies for rule in same) for same in zip(*by_flags, strict=True)), test.name


def test_the_jar_holds_the_sources_as_they_are():
    assert own.load().find(f"{own.PACKAGE}Algebra")


@pytest.mark.parametrize(
    ("flag", "broken"),
    [
        ("-XX:-DoEscapeAnalysis", "Escapes.anObjectInALocalArrayGoes"),
        ("-XX:-UseCountedLoops", "Loops.theCountersRangeDecidesATest"),
        ("-XX:-Inline", "Inlining.aSmallMethodIsInlinedUnlessForbidden"),
        ("-XX:-UseTypeProfile", "Inlining.oneReceiverIsGuessed"),
        ("-XX:ProfileMaturity=100000", "Branches.aBranchNeverTakenIsPruned"),
    ],
)
def test_a_test_fails_without_its_optimization(flag, broken):
    [test] = [test for test in TESTS if short_name(test) == broken]
    result = run_test(test, Flags([flag]))
    assert result["status"] == "failed"
    assert result["reason"].startswith("@IR(")

"""The corpus's own methods: the calls that the JIT invents, and what the lab makes of their outcomes."""

import copy

import pytest

from lab.checks import calls, modes
from lab.checks.calls import Calls, Trial
from lab.compiler.subject import Subject
from lab.compiler.vm import CORE_LIBRARY
from tests.compiler.sessions import needs_x86
from tests.java import compile_java

SOURCE = """
class Counter {
    static int total;
    int[] seen;
    long last;
    int add(int x) { total += x; last = x; return seen[0] += x; }
    static int divide(int a) { return 1 / (a - a); }
    static void spin() { while (true) {} }
    static long now() { return System.nanoTime(); }
}
"""


@pytest.fixture(scope="module")
def subject():
    subject = Subject()
    opening = {"type": "open", "classes": [str(compile_java(SOURCE))], "flags": modes.CALLS.flags}
    assert subject.answer(opening) == {"type": "ready"}
    return subject


def invented(subject, method):
    reply = subject.answer({"type": "invent", "case": f"Counter.{method}"})
    return Calls(reply["calls"], reply["outcomes"])


@needs_x86
@pytest.mark.parametrize("method", ["add(I)I", "divide(I)I"])
def test_compiled_code_repeats_the_interpreters_outcomes(subject, method):
    made = invented(subject, method)
    assert made == invented(subject, method) != Calls()
    reply = subject.answer({"type": "call", "case": f"Counter.{method}", "calls": made.arguments})
    assert calls.compare(made, reply["outcomes"], reply["entered"]) == Trial()


@pytest.mark.parametrize("method", ["spin()V", "now()J"])
def test_a_method_that_never_ends_or_reads_the_clock_is_not_called(subject, method):
    assert invented(subject, method) == Calls()


@pytest.mark.parametrize(
    ("spoil", "actual"),
    [
        (lambda it: it.update(returned=77), "77"),
        (lambda it: it.update(threw="java/lang/Error"), "Error"),
        (lambda it: it["statics"].update({"Counter.total": 77}), "statics.total = 77"),
        (lambda it: it["arguments"][0]["fields"].update({"Counter.last": 77}), "arguments[0].last = 77"),
        (lambda it: it.update(locks=1), "locks = 1"),
    ],
)
def test_the_result_the_exception_and_what_was_written_are_compared(subject, spoil, actual):
    made = invented(subject, "add(I)I")
    outcomes = copy.deepcopy(made.outcomes)
    spoil(outcomes[0])
    trial = calls.compare(made, outcomes, entered=True)
    assert (trial.actual, trial.input[:9]) == (actual, "(Counter{")
    assert trial.expected != trial.actual


def test_outcomes_that_are_missing_or_were_not_compiled_are_no_pass(subject):
    made = invented(subject, "add(I)I")
    assert calls.compare(made, [], entered=True).has_failed
    assert calls.compare(made, made.outcomes, entered=False).unchecked


def test_a_class_that_the_library_also_has_is_called_only_where_its_code_is_the_same():
    source = """
    package java.lang;
    class Integer {
        public static int compare(int a, int b) { return b - a; }
    }
    """
    other = compile_java(source, options=["--release", "8"])
    found = {}
    for classes in (CORE_LIBRARY, other):
        subject = Subject()
        subject.answer({"type": "open", "classes": [str(classes)], "flags": modes.CALLS.flags})
        found[classes] = subject.answer({"type": "invent", "case": "java/lang/Integer.compare(II)I"})["calls"]
    assert (bool(found[CORE_LIBRARY]), found[other]) == (True, [])

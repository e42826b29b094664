"""Predicates as a running program meets them. The IR suite's Loops.java has the shapes of the graphs."""

from collections import Counter

import pytest

from lab.checks import modes, suite
from lab.compiler.ir.control import LoopEntry
from tests.checks.runs import on_java, on_the_jit
from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java

pytestmark = needs_x86

MAX = 2**31 - 1
SOURCE = """
class Sweeps {
    static int[] cells = new int[100];

    static int find(int limit) {
        for (int i = 0; i < limit; i++) if (cells[i] == i / 50) cells[i] = 0; else return i;
        return -1;
    }

    static int sum(int length, int count) {
        int[] array = length < 0 ? null : new int[length];
        int sum = 0;
        for (int i = 0; i < count; i++) sum += array[i] + 1;
        return sum;
    }

    static int pairs(int length) {
        int[] array = new int[length];
        int sum = 0;
        for (int i = 0; i < length / 3 * 3; i += 3) sum += array[i + 2] + 1;
        return sum;
    }

    static int upTo(int first, int last) {
        int trips = 0;
        for (int i = first; i <= last; i++) if (++trips == 9) break;
        return trips;
    }

    static int once(int length) {
        int[] array = new int[length];
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i] + i;
        return sum;
    }
}
"""


@pytest.fixture(scope="module")
def classes():
    return compile_java(SOURCE)


@pytest.fixture
def vm(classes):
    return Session([classes], "Sweeps", "-XX:CompileThreshold=0", "-XX:CompileCommand=exclude,*::<clinit>")


@pytest.mark.parametrize(
    ("name", "arguments", "result", "reason"),
    [
        ("find", [1000], 50, "range_predicate"),
        ("sum", [-1, 0], 0, "predicate"),
        ("upTo", [MAX - 2, MAX], 9, "loop_limit_check"),
    ],
)
def test_a_predicate_that_fails_throws_nothing_and_is_not_made_again(vm, name, arguments, result, reason):
    assert [vm.call(name, *arguments) for _ in range(3)] == [result] * 3
    assert [why for _, why in vm.deoptimizations()] == [reason]
    assert vm.is_compiled(name)
    assert vm.traps(name, reason) == 0


def test_an_empty_loop_and_a_long_stride_that_just_fits_do_not_trap(vm):
    assert [vm.call("sum", length, count) for length, count in [(0, 0), (5, -7), (9, 9)]] == [0, 0, 9]
    assert [vm.call("pairs", length) for length in range(8)] == [length // 3 for length in range(8)]
    assert (vm.deoptimizations(), vm.traps("pairs", "range_check")) == ([], 0)


def test_a_loop_that_is_entered_before_its_exit_was_seen_is_optimized_too(classes):
    vm = Session([classes], "Sweeps")
    assert vm.call("once", 10_000) == sum(range(10_000))
    assert vm.deoptimizations() == [("once", "unstable_if")]
    assert 10_000 < vm.tier.instructions() < 5 * 10_000


def test_the_labs_checks_agree_with_java_and_fail_every_kind_of_predicate():
    programs, machines = [*suite.BATCHES["loops"].programs()], []
    runs = [on_the_jit(each, *modes.EAGER.flags, prepare=machines.append) for each in programs]
    assert [run.lines for run in runs] == on_java(programs)
    traps = Counter(trap[:3] for machine in machines for trap in machine.tier.deoptimizations)
    assert {reason for _, _, reason in traps} >= set(LoopEntry.REASONS)
    assert max(traps.values()) == 1

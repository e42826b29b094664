"""Who is blamed for what. Each side is the real interpreter, with a fault or none."""

import tempfile
from pathlib import Path

import pytest

from lab.checks import judging, modes
from lab.checks.java.expressions import Constant, binary
from lab.checks.java.places import Local
from lab.checks.java.types import INT
from lab.checks.judging import Report
from lab.checks.kernels import Kernel, Parameter, Program, combinations
from lab.checks.suite import Batch, find
from lab.compiler.vm.interpreter import arithmetic, linkers
from tests.java import new_vm, run_main

X = Local(INT, "x")
INPUTS = combinations(Parameter(X, [Constant(INT, value) for value in (0, 8, -8)]))
SHIFTS = [binary(">>>", X, 1) + 1, binary(">>>", X, 1), binary(">>", X, 1)]
PROGRAMS = [
    Program("Shifts", [Kernel("shifts", INPUTS, [], expressions=SHIFTS)]),
    Program("Sums", [Kernel("sums", INPUTS, [], expressions=[X + 3, X - 3])]),
]
KERNELS = [method.id for program in PROGRAMS for method in program.methods.values()]
WRONG_SHIFT, WRONG_SUBTRACTION = {"iushr": "ishr"}, {"isub": "iadd"}


def side(faults=None, entered=KERNELS, **instead):
    """`faults` replace instructions of the kernels, and `instead` the reports of programs."""

    def faulty(right, wrong):
        return lambda routine, it: (wrong if routine.method.id in KERNELS else right)(routine, it)

    def run(jar, mains, mode):
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
            (path := Path(folder, "checks.jar")).write_bytes(jar)
            for op, other in (faults or {}).items():
                patch.setitem(linkers.LINKERS, op, faulty(*map(arithmetic.LINKERS.get, (op, other))))
            reports = [Report(run_main(new_vm([path], *mode.flags), it).stdout, entered) for it in mains]
        return [
            next((it for name, it in instead.items() if name in main), report)
            for main, report in zip(mains, reports, strict=True)
        ]

    return run


def judge(patch, baseline=None, oracle=None, is_fresh=False):
    batch = Batch("small", modes.EAGER, lambda: PROGRAMS, is_fresh)
    return judging.judge(batch, patch, baseline or side(), oracle or side(entered=[]))


def test_a_right_patch_passes_and_costs_the_baseline_nothing():
    found = judge(side(), baseline=lambda *_: pytest.fail("the baseline ran"))
    assert (found.checked, found.unchecked, found.failures, found.inherited) == (5, {}, [], [])


def test_fresh_seeds_run_under_the_baseline_even_where_the_patch_is_right():
    found = judge(side(), baseline=side(WRONG_SUBTRACTION), is_fresh=True)
    assert (found.failures, found.notes) == (
        [],
        ["Failing under the baseline alone: 1, from checks:small/Sums.k0.1."],
    )
    assert [find(name).is_fresh for name in ("profiled-0", "profiled-1000000")] == [False, True]


def test_one_fault_is_one_group_shown_by_its_simplest_check():
    [failure] = judge(side(WRONG_SHIFT)).failures
    assert (failure.source, failure.count) == ("x >>> 1", 2)
    assert (failure.input, failure.expected, failure.actual) == ("x = -8", "2147483644", "-4")


def test_two_faults_are_two_groups_and_the_one_that_the_baseline_has_is_not_blamed():
    patch = side(WRONG_SHIFT | WRONG_SUBTRACTION)
    assert sorted(each.source for each in judge(patch).failures) == ["x - 3", "x >>> 1"]
    found = judge(patch, baseline=side(WRONG_SHIFT))
    assert [[each.source for each in its] for its in (found.failures, found.inherited)] == [
        ["x - 3"],
        ["x >>> 1"],
    ]


@pytest.mark.parametrize("report", [Report(crash="killed by SIGSEGV"), Report("", KERNELS)])
def test_a_program_that_crashes_or_falls_silent_fails_and_its_checks_are_not_counted(report):
    found = judge(side(Sums=report))
    assert [(each.check, each.is_crash) for each in found.failures] == [("checks:small/Sums", True)]
    assert (found.checked, found.unchecked) == (3, {judging.IN_A_CRASH: 2})
    assert judge(side(Sums=report), baseline=side(Sums=report)).failures == []


def test_a_right_answer_counts_only_from_compiled_code():
    found = judge(side(entered=KERNELS[:1]))
    assert (found.checked, found.unchecked) == (3, {judging.NOT_COMPILED: 2})


def test_a_subject_that_names_no_methods_is_checked_and_that_is_said():
    found = judge(side(WRONG_SHIFT, entered=[None]))
    assert (found.checked, found.failed, found.notes) == (5, 2, [judging.UNNAMED])


@pytest.mark.parametrize("oracle", [side(), side(entered=[], Sums=Report(crash="it died"))])
def test_an_oracle_that_fails_or_compiles_checks_nothing_and_blames_nobody(oracle):
    found = judge(side(WRONG_SHIFT), oracle=oracle)
    assert (found.checked, found.failures, sum(found.unchecked.values())) == (0, [], 5)

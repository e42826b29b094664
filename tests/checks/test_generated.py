"""Generated programs print what `java` prints, and each mode makes the compiler do what it is meant to."""

from functools import cache

import pytest

from lab.checks import modes, suite
from lab.checks.generated.programs import program
from tests.checks.runs import on_java, on_the_jit
from tests.compiler.sessions import needs_x86

PROGRAMS = [*map(program, range(4, 18))]
MODES = {mode.name: mode for mode in (modes.INTERPRETED, *modes.TIERED)}
PRUNED = {"unreached", "unstable_if"}
CHECKS = {"null_check", "range_check", "div0_check", "array_check", "class_check", "uninitialized"}
CHECKS |= {"predicate", "range_predicate"}


@cache
def runs_in(mode):
    return [on_the_jit(each, *MODES[mode].flags) for each in PROGRAMS]


def test_they_print_what_java_prints_in_every_mode():
    expected = on_java(PROGRAMS)
    for mode in MODES:
        assert [run.lines for run in runs_in(mode)] == expected, mode


def test_the_oracle_compiles_nothing():
    assert not any(run.entered or run.loops_entered for run in runs_in("interpreted"))


@needs_x86
@pytest.mark.parametrize("mode", [mode.name for mode in modes.TIERED])
@pytest.mark.slow
def test_every_generated_method_runs_compiled(mode):
    assert all(run.entered == run.kernels != set() for run in runs_in(mode))


@needs_x86
@pytest.mark.parametrize(
    ("mode", "reasons"),
    [("profiled", CHECKS | PRUNED), ("stressed", CHECKS | PRUNED), ("unprofiled", CHECKS)],
)
def test_each_mode_deoptimizes_for_its_own_reasons(mode, reasons):
    assert sum(bool(run.trap_reasons) for run in runs_in(mode)) > len(PROGRAMS) / 2
    assert {reason for run in runs_in(mode) for reason in run.trap_reasons} == reasons


@needs_x86
@pytest.mark.parametrize(
    "count",
    [lambda run: len(run.loops_entered), lambda run: "unreached" in run.trap_reasons],
    ids=["loops entered", "programs that enter a pruned handler"],
)
def test_stress_adds_at_least_half(count):
    assert sum(map(count, runs_in("stressed"))) >= 1.5 * sum(map(count, runs_in("profiled"))) > 0


def test_a_program_depends_only_on_its_seed():
    def methods(seed):
        return [method.lines() for method in program(seed).methods.values()]

    assert suite.jar([program(1)], []) == suite.jar([program(1)], [])
    assert methods(1)[0] != methods(2)[0]

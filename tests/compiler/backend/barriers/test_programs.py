"""Whole programs under each collector. Marking is on, so a slow path that spoils a register shows."""

from pathlib import Path

import pytest

from lab import corpora
from lab.checks import modes
from lab.checks.generated import programs as generated
from tests.checks.runs import on_java, on_the_jit
from tests.java import new_vm, run_java, run_main

CORPUS = Path(corpora.__file__).parent
PROGRAMS = sorted(source.stem for source in CORPUS.glob("programs/*.java"))
SOON = "-XX:ProfileStartThreshold=1", "-XX:ProfileMaturity=10", "-XX:BackEdgeThreshold=60"

pytestmark = pytest.mark.parametrize("collector", ["-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseEpsilonGC"])


@pytest.mark.parametrize("program", PROGRAMS)
def test_bundled_programs(new_machine, collector, program):
    machine = new_machine(CORPUS / "programs.jar", collector, "-XX:VerifyIterativeGVN=0")
    machine.tier.cache.marking.turn(on=True)
    expected = (CORPUS / "programs" / f"{program}.expected").read_text(encoding="utf-8")
    assert run_main(machine.vm, f"programs.{program}") == (0, expected, "")


@pytest.mark.usefixtures("new_machine")
def test_generated_programs(collector):
    def mark(machine):
        machine.tier.cache.marking.turn(on=True)

    programs = [*map(generated.program, range(100, 106))]
    runs = [on_the_jit(each, *modes.TIERED[0].flags, collector, prepare=mark) for each in programs]
    assert [run.lines for run in runs] == on_java(programs)
    assert all(run.entered == run.kernels != set() for run in runs)


@pytest.fixture(scope="module")
def handles_outcome(classes):
    outcome = run_main(new_vm([classes]), "Handles")
    assert outcome == run_java([classes], "Handles")
    return outcome


def test_handles_behave_as_in_the_interpreter(new_machine, classes, collector, handles_outcome):
    machine = new_machine(classes, collector, *SOON, "-XX:CompileThreshold=12")
    machine.tier.cache.marking.turn(on=True)
    assert run_main(machine.vm, "Handles") == handles_outcome

    failed = [trap.method.name for trap in machine.tier.deoptimizations if trap.reason == "intrinsic"]
    assert failed
    assert all(name.startswith("lambda$misuses") for name in failed)
    right = {"ints", "longs", "references", "locals"}
    compiled = [code for code in machine.tier.cache.installed if code.method.name in right]
    assert {code.method.name for code in compiled} == right
    assert not any("VarHandle" in str(symbol) for code in compiled for _, symbol in code.code.relocations)

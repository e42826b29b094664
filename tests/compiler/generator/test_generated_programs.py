import pytest

from lab.compiler.runtime.interpreter import arithmetic, routine
from tests.compiler.generator.differential import mismatches
from tests.compiler.generator.modes import MODES, Mode
from tests.compiler.generator.programs import program

SEEDS = range(20)


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_generated_programs_print_what_java_prints(mode):
    assert [str(mismatch) for mismatch in mismatches(SEEDS, [mode])] == []


def test_a_wrong_shift_is_noticed(monkeypatch):
    monkeypatch.setitem(routine.LINKERS, "iushr", arithmetic.LINKERS["ishr"])
    assert "java printed" in next(mismatches(SEEDS, [Mode("broken")])).detail


def test_a_program_depends_only_on_its_seed():
    assert program(1) == program(1) != program(2).replace("Seed2", "Seed1")

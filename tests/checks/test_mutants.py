"""The benchmark's faults are substitutions in the compiler's source, which an edit can leave behind."""

import ast

import pytest

from benchmarks.mutants.faults import chosen


@pytest.mark.parametrize("fault", chosen([]), ids=lambda fault: f"{fault.set}/{fault.name}")
def test_it_applies_exactly_once_and_changes_the_code(fault):
    assert ast.dump(ast.parse(fault.faulty_source())) != ast.dump(ast.parse(fault.source()))

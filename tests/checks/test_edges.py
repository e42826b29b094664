"""The oracle is only as good as its agreement with `java`."""

import pytest

from lab.checks import modes, suite
from lab.checks.driver.columns import columns
from lab.checks.driver.support import numbers
from tests.checks.runs import on_java, on_the_jit


@pytest.mark.parametrize("batch", [name for name in suite.BATCHES if name.isalpha()])
def test_java_verifies_them_and_prints_what_the_interpreter_prints(batch):
    programs = [*suite.BATCHES[batch].programs()]
    printed = on_java(programs)
    assert [on_the_jit(each, *modes.INTERPRETED.flags).lines for each in programs] == printed
    widths = [len(columns(kernel)) for each in programs for kernel in each.methods]
    assert [len(numbers(line)) for lines in printed for line in lines] == widths

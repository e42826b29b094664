import re

import pytest

from lab.compiler.backend.barriers import g1, z
from lab.compiler.backend.mach import MachNode
from lab.compiler.driver import pipeline  # noqa: F401 - This defines every Mach class.
from lab.compiler.ir.dump import describe


def descendants(parent):
    return {parent, *(found for child in parent.__subclasses__() for found in descendants(child))}


def test_a_compare_and_swap_shows_its_barrier(explained):
    dump = explained("compareAndSet", "-XX:+UseZGC").phases["FINAL_CODE"]
    assert re.search(r"^\d+ zCompareAndSwapP === .* barrier\(strong \) !jvms: ", dump, re.MULTILINE)


def test_instruction_selection_copies_the_bits(barriers):
    assert barriers("weakCompareAndSet", phase="BEFORE_MACRO_EXPANSION") == ["WeakCompareAndSwapP pre post"]
    assert barriers("weakCompareAndSet", phase="MATCHING") == ["g1CompareAndSwapP pre post"]


@pytest.mark.parametrize("method", ["store", "referent", "compareAndSet", "fresh"])
def test_epsilon_shows_nothing(explained, method):
    explanation = explained(method, "-XX:+UseEpsilonGC")
    assert "barrier" not in "".join([*explanation.phases.values(), explanation.disassembly])


@pytest.mark.parametrize("mach_class", sorted(descendants(MachNode), key=str), ids=lambda cls: cls.__name__)
def test_no_mach_class_drops_the_bits(mach_class):
    # Constructors differ, so the node is made without its own, and has no operands to print.
    node = mach_class.__new__(mach_class)
    MachNode.__init__(node, "V")
    node.operands_text = str
    assert "barrier" not in describe(node)
    node.barrier = g1.Bits(0)
    assert "barrier" not in describe(node)
    node.barrier = ~g1.Bits(0)
    assert describe(node).endswith(" barrier(pre post notnull )")
    node.barrier = ~z.Bits(0)
    assert describe(node).endswith(" barrier(strong weak phantom nokeepalive native elided )")

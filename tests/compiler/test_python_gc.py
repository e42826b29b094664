import gc
from pathlib import Path

from lab.compiler.driver.cases import Cases
from lab.compiler.flags import Flags
from lab.compiler.ir.node import Block, Node
from lab.compiler.model.profiles import Profiles

PROGRAMS = Path(__file__).parents[2] / "lab/corpora/programs.jar"


def graph_objects():
    return sum(isinstance(each, Node | Block) for each in gc.get_objects())


def test_a_measured_method_leaves_no_graph_to_the_collector():
    cases = Cases([PROGRAMS], [], Flags(), Profiles())
    gc.collect()
    gc.disable()
    try:
        before = graph_objects()
        assert {cases.measure(case)["status"] for case in list(cases.all())[::4]} == {"ok"}
        assert graph_objects() == before
    finally:
        gc.enable()

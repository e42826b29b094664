"""The search on the real compiler, with a fault of the benchmark planted in one loop pass."""

import pytest

from benchmarks.mutants.faults import chosen
from lab.checks import naming
from lab.compiler.driver import pipeline
from lab.compiler.subject import Subject
from lab.subjects.source.flags import switches_to_turn_off
from lab.subjects.source.tree import Source
from tests.compiler.sessions import needs_x86
from tests.java import compile_java

MAIN = "Witness.main([Ljava/lang/String;)V"
GUILTY = "Witness.f([III)I"


def output(classes, flags):
    subject = Subject()
    subject.answer({"type": "open", "classes": [str(classes)], "programs": ["Witness"], "flags": flags})
    return subject.answer({"type": "measure", "case": "Witness"}).get("output")


@needs_x86
@pytest.mark.parametrize(
    ("name", "entry", "cures"),
    [
        ("one-predicate-stands-for-all", "hoist_invariant_guards", ["UseLoopPredicate"]),
        (
            "range-predicate-lets-the-length-pass",
            "eliminate_range_checks",
            ["UseLoopPredicate", "UseCountedLoops", "RangeCheckElimination"],
        ),
        ("an-unrolled-loop-makes-a-trip-too-many", "unroll_loops", ["UseCountedLoops", "UnrollLoops"]),
    ],
)
def test_a_loop_pass_is_named_with_those_that_it_needs(name, entry, cures, monkeypatch):
    [fault] = chosen([f"sighted/{name}"])
    classes = compile_java(f"public class Witness {{ {fault.witness} }}")
    right = output(classes, fault.flags)
    faulty = {"__name__": getattr(pipeline, entry).__module__}
    exec(fault.faulty_source(), faulty)
    monkeypatch.setattr(pipeline, entry, faulty[entry])

    switches = switches_to_turn_off(fault.flags, Source.installed())
    found = naming.search(
        [MAIN, GUILTY], fault.flags, switches, lambda flags: output(classes, flags) == right
    )
    assert found == naming.Culprit([GUILTY], [], [f"-XX:-{cure}" for cure in cures])

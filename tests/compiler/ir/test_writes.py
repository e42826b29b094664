from random import Random

from lab.compiler.ir.writes import Writes
from tests.compiler.sessions import Session
from tests.java import compile_java


def test_leaping_over_dominators_ends_where_stepping_does():
    chance = Random(0)
    tests = "".join(f"if (x > {n}) f{chance.randrange(12)} = x; else x += {n};" for n in range(40))
    fields = ", ".join(f"f{n}" for n in range(12))
    classes = compile_java(f"class Many {{ static int {fields}; static void f(int x) {{ {tests} }} }}")
    session = Session([classes], "Many")
    session.call("f", 0)
    flow = session.compile("f").mach.flow
    writes, lengths = Writes(flow), set()
    for _ in range(500):
        bit, start = 1 << chance.randrange(12), chance.choice(flow.blocks)
        path = [start]
        while path[-1].dominator:
            path.append(path[-1].dominator)
        top, expected = chance.choice(path), start
        for above in path[1 : path.index(top) + 1]:
            if (writes.inside[above.index] | writes.before[above.index]) & bit:
                break
            expected = above
        assert writes.highest_untouched(bit, start, top) is expected
        lengths.add(start.depth - expected.depth)
    assert lengths >= set(range(16))

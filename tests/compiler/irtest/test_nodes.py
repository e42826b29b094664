"""What each IRNode matches."""

import re

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.pipeline import PHASES
from lab.compiler.flags import Flags
from lab.compiler.irtest import ANNOTATIONS, PACKAGE, own
from lab.compiler.irtest.discovery import find_tests
from lab.compiler.irtest.nodes import NODES
from lab.compiler.irtest.runner import warmed_up
from tests.java import compile_java

ALLOCATIONS = """package some.pkg;
import jitlab.irtest.*;
class MyClass {}
class ItLooksLikeButIsNotMyClass {}
class Outer { static class Inner {} }
class Allocations {
    @Test Object instance() { return new MyClass(); }
    @Test Object lookalike() { return new ItLooksLikeButIsNotMyClass(); }
    @Test Object nested() { return new Outer.Inner(); }
    @Test Object array() { return new MyClass[2]; }
    @Test Object arrayOfArrays() { return new MyClass[2][]; }
    @Test Object matrix() { return new MyClass[2][3]; }
    @Test Object ints() { return new int[2]; }
    @Test Object MyClass() { return new Object(); }
}"""
EVERYTHING = """import java.lang.invoke.*;
import jitlab.irtest.*;
class Everything {
    static class Late { static int field = 1; }
    boolean z; byte b; short s; char c; int i; long l; float f; double d; Object p; volatile int v;
    static VarHandle I, L, P;
    static {
        Math.abs(Integer.signum(Long.signum(0)));  // Initializes the classes.
        try {
            I = MethodHandles.lookup().findVarHandle(Everything.class, "i", int.class);
            L = MethodHandles.lookup().findVarHandle(Everything.class, "l", long.class);
            P = MethodHandles.lookup().findVarHandle(Everything.class, "p", Object.class);
        } catch (ReflectiveOperationException e) {}
    }
    @DontInline static void keep(double x) {}
    @Test void arithmetic(int j, long m, float g, double e) {
        i = (((i + j) * j - v) / j % v & j | v ^ j) << j >> v >>> j;
        l = (((l + m) * m - v) / m % v & m | v ^ m) << j >> v >>> j;
        f = -((f + g) * g - 2) / g;
        d = Math.sqrt(-((d + e) * e - 2) / e);
        b = (byte) (b + j); s = (short) (s + j); c++; z = !z;
        keep((int) m); keep((float) j); keep((float) m); keep(m); keep((int) g); keep((long) g);
        keep((int) e); keep((long) e); keep((float) e); keep(m + 3);
        keep(Math.min(g, f)); keep(Math.max(g, f)); keep(Math.abs(g)); keep(Math.min(e, d));
        keep(Math.abs(j)); keep(Math.max(j, i)); keep(Math.min(m, l)); keep(Math.max(m, l));
        keep(Long.numberOfLeadingZeros(Long.rotateLeft(m, j)));
        keep(Integer.numberOfTrailingZeros(Integer.rotateRight(j, 3)));
        l = j < 0 ? m : 2; p = j < 1 ? this : null;
        if (m < l || g < f || e < d) p = null;
    }
    @Test int objects(Object[] array, int n) {
        for (int k = 0; k < n; k++) synchronized (this) { array[k] = p; }
        p = new int[n];
        return ((String) array[0]).hashCode() + array[1].hashCode() + Late.field;
    }
    @Test void atomics(Object o) {
        I.compareAndSet(this, 1, 2); L.compareAndSet(this, 1L, 2L); P.compareAndSet(this, o, o);
        I.weakCompareAndSet(this, 1, 2); L.weakCompareAndSet(this, 1L, 2L); P.weakCompareAndSet(this, o, o);
        i = (int) I.compareAndExchange(this, 1, 2) + (int) I.getAndSet(this, 1) + (int) I.getAndAdd(this, 1);
        l = (long) L.compareAndExchange(this, 1L, 2L) + (long) L.getAndSet(this, 1L);
        l = (long) L.getAndAdd(this, 1L);
        p = P.compareAndExchange(this, o, o); p = P.getAndSet(this, o);
    }
    @Run(test = {"arithmetic", "objects", "atomics"}) @Warmup(0) void run() {}
}"""


def found_in(source):
    found = find_tests([ClassPath([compile_java(source, classpath=[ANNOTATIONS])])])
    return {test.method.name: test for test in found}


def count(test, name, argument=""):
    node, counts = NODES[name], {}
    matches = node.matcher(argument)
    warmed_up(test, Flags()).run(
        lambda now: counts.update({now.phase: sum(matches(n, now) for n in now.nodes())})
    )
    return counts[node.default_phase]


@pytest.mark.parametrize(
    ("method", "node", "matching", "others"),
    [
        (
            "instance",
            "ALLOC_OF",
            "MyClass pkg/MyClass some/pkg/MyClass /some/pkg/MyClass some.pkg.MyClass",
            "Class kg/MyClass MyClassButNotReally pkg /pkg/MyClass /MyClass",
        ),
        ("lookalike", "ALLOC_OF", "ItLooksLikeButIsNotMyClass", "MyClass"),
        ("nested", "ALLOC_OF", "Inner Outer$Inner /some/pkg/Outer$Inner", "Outer ter$Inner nner"),
        ("MyClass", "ALLOC_OF", "Object", "MyClass Allocations"),
        ("instance", "ALLOC_ARRAY_OF", "", "MyClass"),
        ("array", "ALLOC_OF", "", "MyClass"),
        ("array", "ALLOC_ARRAY_OF", "MyClass /some/pkg/MyClass [Lsome/pkg/MyClass;", "Class pkg int"),
        ("arrayOfArrays", "ALLOC_ARRAY_OF", "MyClass [[Lsome/pkg/MyClass;", "[Lsome/pkg/MyClass;"),
        ("matrix", "ALLOC_ARRAY_OF", "MyClass", "int"),
        ("ints", "ALLOC_ARRAY_OF", "int [I", "long [[I nt Integer"),
    ],
)
def test_an_allocation_is_matched_by_its_class(method, node, matching, others):
    test = found_in(ALLOCATIONS)[method]
    wanted = dict.fromkeys(matching.split(), 1) | dict.fromkeys(others.split(), 0)
    assert {name: count(test, node, name) for name in wanted} == wanted


def test_alloc_is_for_instances_and_alloc_array_for_arrays_of_any_dimension():
    counts = {
        name: (count(test, "ALLOC"), count(test, "ALLOC_ARRAY"))
        for name, test in found_in(ALLOCATIONS).items()
    }
    assert [counts[name] for name in ("instance", "array", "arrayOfArrays", "matrix", "ints")] == [
        (1, 0),
        *[(0, 1)] * 4,
    ]
    assert {NODES[name].default_phase for name in NODES if name.startswith("ALLOC")} == {
        "BEFORE_MACRO_EXPANSION"
    }


@pytest.mark.parametrize(
    ("method", "name"),
    [("nested", "some/pkg/Outer$Inner"), ("ints", "[I"), ("arrayOfArrays", "[[Lsome/pkg/MyClass;")],
)
def test_the_dump_names_the_class_in_internal_form(method, name):
    dumps = {}
    warmed_up(found_in(ALLOCATIONS)[method], Flags()).run(lambda now: dumps.update({now.phase: now.text()}))
    line = rf"^\d+ Allocate(Array)? === [\d_ ]+ \[\[ [\d ]+ \]\] allocationKlass:{re.escape(name)} "
    chain = rf"!jvms: some/pkg/Allocations::{method} @ bci:\d+ \(line \d+\)$"
    assert re.search(line + chain, dumps["BEFORE_MACRO_EXPANSION"], re.MULTILINE)


@pytest.mark.slow
def test_every_node_without_an_argument_matches_something():
    """A node that the compiler has renamed would otherwise pass every failOn."""
    unseen = {name: node.matcher("") for name, node in NODES.items() if not node.argument}

    def look(now):
        for name in [name for name in unseen if now.phase in NODES[name].phases]:
            if any(unseen[name](node, now) for node in now.nodes()):
                del unseen[name]

    for test in [*found_in(EVERYTHING).values(), *find_tests([own.load()])]:
        for flag in ("-XX:+UseG1GC", "-XX:+UseZGC"):
            warmed_up(test, Flags([flag])).run(look)
    assert not list(unseen)


def test_the_java_constants_are_the_compilers_nodes_and_phases():
    annotations = ClassPath([ANNOTATIONS])
    nodes = {field.name: field.constant.value for field in annotations.find(f"{PACKAGE}IRNode").fields}
    assert nodes == {name: f"_#{name}#_" for name in NODES}
    phases = [field.name for field in annotations.find(f"{PACKAGE}CompilePhase").fields]
    assert phases == ["DEFAULT", *PHASES, "$VALUES"]

from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java

pytestmark = needs_x86

CHILD = """
public class Child extends Parent {
    int inherited() { return super.hashCode(); }
    static int ask() { return new Child().inherited(); }
}
"""


def test_a_super_call_finds_an_override_that_a_newer_superclass_has_added():
    old = compile_java(CHILD, "public class Parent {}")
    new = compile_java("public class Parent { public int hashCode() { return -7; } }")
    vm = Session([new, old], "Child")
    assert vm.call("ask") == -7
    vm.make_hot("ask")
    assert vm.call("ask") == -7

import pytest

from lab.compiler.classfile.bytecode import successors
from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.flow.loops import find_loops
from scripts.build_jars import PROGRAMS
from tests.java import new_hierarchy, new_vm, run_java, run_main

NAMES = sorted(f"programs/{source.stem}" for source in PROGRAMS.sources.glob("*.java"))


def expected(name):
    return 0, ClassPath([PROGRAMS.path]).resource(f"{name}.expected").decode(), ""


def method(class_name, name):
    methods = new_hierarchy([PROGRAMS.path]).require(class_name).file.methods.values()
    return next(method for method in methods if method.name == name)


@pytest.mark.parametrize("name", NAMES)
def test_the_expected_output_is_what_java_prints(name):
    assert run_java([PROGRAMS.path], name) == expected(name)


@pytest.mark.parametrize("name", NAMES)
def test_the_interpreter_prints_it_and_finds_hot_methods(name):
    vm = new_vm([PROGRAMS.path])
    assert run_main(vm, name) == expected(name)
    assert vm.heap.held_locks == 0
    own = [routine for method, routine in vm.routines.items() if method.owner.startswith(name)]
    assert max(routine.invocations for routine in own) > 1000


def test_the_work_inside_try_with_resources_is_too_big_to_inline():
    assert method("programs/Resources", "work").code.size > 325


@pytest.mark.parametrize(
    ("name", "irreducible"), [("primes", True), ("hailstones", True), ("lattice", False)]
)
def test_entering_an_inner_loop(name, irreducible):
    instructions = method("programs/Sieve", name).code.instructions
    inner_head = max(
        each.operand for each in instructions.values() if each.op == "goto" and each.operand < each.bci
    )
    number = {bci: n for n, bci in enumerate(instructions, start=1)}
    edges = [[number[target] for target in successors(each)] for each in instructions.values()]
    assert find_loops([[number[inner_head]], *edges]).irreducible == irreducible

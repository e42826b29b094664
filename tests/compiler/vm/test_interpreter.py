"""Instructions and situations that javac does not produce."""

import pytest

from lab.compiler.classfile import bytecode
from lab.compiler.classfile.structures import STATIC, Code, Constant, Instruction, MemberRef, Method
from lab.compiler.vm.activations import Throw
from lab.compiler.vm.interpreter.linkers import LINKERS
from tests.java import new_vm


def run(*rows, vm=None):
    """Each row is an op, an op and its operand, or an int to push. Its index is its bci."""
    pairs = [
        ("const", Constant("I", r)) if type(r) is int else (r, None) if type(r) is str else r for r in rows
    ]
    instructions = {bci: Instruction(bci, *pair, bci + 1) for bci, pair in enumerate(pairs)}
    code = Code(len(rows), 2, (), lambda: instructions)
    return (vm or new_vm([])).call(Method("java/lang/Object", "test", "()I", STATIC, code), [])


def test_every_opcode_has_a_linker():
    assert {op for op, _, _ in bytecode._OPCODES} - {"wide"} == set(LINKERS)


@pytest.mark.parametrize(
    ("op", "after"),
    [
        ("nop", "1234"),
        ("pop", "123"),
        ("pop2", "12"),
        ("swap", "1243"),
        ("dup", "12344"),
        ("dup_x1", "12434"),
        ("dup_x2", "14234"),
        ("dup2", "123434"),
        ("dup2_x1", "134234"),
        ("dup2_x2", "341234"),
    ],
)
def test_stack_shuffles(op, after):
    digits_from_the_top = [10, "imul", "iadd"] * (len(after) - 1)
    assert run(1, 2, 3, 4, op, *digits_from_the_top, "ireturn") == int(after[::-1])


def test_a_subroutine_returns_to_each_caller():
    main = [0, ("istore", 0), ("jsr", 6), ("jsr", 6), ("iload", 0), "ireturn"]
    assert run(*main, ("astore", 1), ("iinc", (0, 21)), ("ret", 1)) == 42


def test_a_store_narrows_its_value():
    assert run(1, ("newarray", "[B"), "dup", 0, 0x1FF, "bastore", 0, "baload", "ireturn") == -1


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ([("const", Constant("String", "")), "monitorenter"], "IllegalMonitorStateException"),
        ([("const", Constant("String", "")), "monitorexit"], "IllegalMonitorStateException"),
        ([("new", "java/lang/Number")], "InstantiationError"),
        ([("getstatic", MemberRef("java/lang/Integer", "value", "I"))], "IncompatibleClassChangeError"),
        (
            [("new", "java/lang/Object"), ("invokeinterface", MemberRef("java/lang/Runnable", "run", "()V"))],
            "IncompatibleClassChangeError",
        ),
    ],
)
def test_broken_rules_are_java_errors(rows, error):
    vm = new_vm([])
    with pytest.raises(Throw) as thrown:
        run(*rows, 0, "ireturn", vm=vm)
    assert vm.class_of(thrown.value.exception).name == f"java/lang/{error}"
    assert vm.heap.held_locks == 0

"""Bytecode that javac does not write."""

import random

import pytest

from lab.compiler.classfile import bytecode
from lab.compiler.classfile.structures import STATIC, Code, Constant, Instruction, MemberRef, Method
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.errors import Bailout
from lab.compiler.flags import Flags
from lab.compiler.frontend import branches, calls, objects, operators
from lab.compiler.model.context import Context
from lab.compiler.model.profiles import Profiles
from scripts.build_jars import PROGRAMS
from tests.compiler.sessions import Session, needs_x86
from tests.java import new_hierarchy


def assemble(descriptor, *steps):
    """A step is an op, or an op and its operand. Its place in the list is its bytecode index."""
    steps = [(step, None) if isinstance(step, str) else step for step in steps]
    instructions = {bci: Instruction(bci, op, operand, bci + 1) for bci, (op, operand) in enumerate(steps)}
    return Method("java/lang/Object", "m", descriptor, STATIC, Code(len(steps), 4, (), lambda: instructions))


def compiled(method, *flags, osr_bci=None):
    flags = Flags(["-XX:VerifyIterativeGVN=1111", *flags])
    return Compilation(Context(new_hierarchy([]), Profiles(), flags), method, osr_bci).run()


def number(value):
    return "const", Constant("I", value)


def test_every_opcode_has_a_translation():
    translated = {op for module in (branches, calls, objects, operators) for op in module.HANDLERS}
    assert {op for op, _, _ in bytecode._OPCODES} - translated == {"jsr", "ret", "wide"}


TWO_OBJECTS = "(Ljava/lang/Object;Ljava/lang/Object;)V"


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([("jsr", 2), "return", ("astore", 2), ("ret", 2)], "jsr and ret"),
        ([("aload", 0), "monitorenter", "return"], "unbalanced monitors: the method can end"),
        ([("aload", 0), "monitorexit", "return"], "unbalanced monitors: monitorexit without"),
        (
            [("aload", 0), ("ifnull", 4), ("aload", 0), "monitorenter", "return"],
            "unbalanced monitors: paths meet",
        ),
        (["pop", "return"], "the stack underflows"),
        ([("iload", 0), "pop", "return"], "does not verify: iload at 0"),
        ([("aload", 9), "pop", "return"], "a local that the method does not have"),
    ],
)
def test_a_bailout_gives_its_reason(steps, reason):
    with pytest.raises(Bailout, match=reason):
        compiled(assemble(TWO_OBJECTS, *steps))


def test_a_loop_with_values_on_the_stack_compiles_but_has_no_osr_entry():
    method = assemble("(I)I", number(7), ("iinc", (0, -1)), ("iload", 0), ("ifgt", 1), "ireturn")
    assert compiled(method).code.code
    with pytest.raises(Bailout, match="inside an expression"):
        compiled(method, osr_bci=1)


def test_a_missing_class_is_left_to_the_interpreter():
    method = assemble(
        "()I",
        ("new", "absent/Thing"),
        ("checkcast", "absent/Other"),
        ("invokevirtual", MemberRef("absent/Thing", "next", "()Labsent/Thing;")),
        ("getfield", MemberRef("absent/Thing", "size", "I")),
        "ireturn",
    )
    callees = [symbol.target.name for _, symbol in compiled(method).code.relocations]
    assert callees == ["m$new$0", "m$checkcast$1", "m$invokevirtual$2", "m$getfield$3"]


def test_a_loop_with_no_exit_compiles():
    assert compiled(assemble("()V", ("goto", 0))).code.code == b"\xeb\xfe"


def test_the_node_limit():
    steps = [step for n in range(100) for step in (number(n), "ixor", ("iload", 0), "imul")]
    with pytest.raises(Bailout, match="more than 100 nodes"):
        compiled(assemble("(I)I", ("iload", 0), *steps, "ireturn"), "-XX:MaxNodeLimit=100")


def tangle(seed):
    """Blocks that jump anywhere, until local 0 runs out. Locals 1 and 2 record the way that they went."""
    chance, count, size = random.Random(seed), 6, 15
    steps = [number(0), ("istore", 2)]
    for block in range(count):
        mixed, other = chance.sample([1, 2], 2)
        steps += [("iinc", (0, -1)), ("iload", 0), ("iflt", 2 + count * size)]
        steps += [
            ("iload", mixed),
            number(31 + 2 * block),
            "imul",
            ("iload", other),
            "iadd",
            ("istore", mixed),
        ]
        steps += [("iload", 0), ("iload", mixed), "ixor", number(1 << block % 3), "iand"]
        steps += [("ifeq", 2 + size * chance.randrange(count))]
    return assemble("(II)I", *steps, ("iload", 1), ("iload", 2), "isub", "ireturn")


@needs_x86
@pytest.mark.parametrize("treatment", ["keep", "split", "dispatch"])
def test_tangled_loops_compute_what_the_interpreter_does(treatment):
    flags = "-XX:CompileThreshold=0", f"-XX:IrreducibleLoops={treatment}", "-XX:MaxSplitGrowth=50"
    vm = Session([PROGRAMS.path], "programs/Sieve", *flags).vm
    interpreter = Session([PROGRAMS.path], "programs/Sieve", "-XX:CompileCommand=exclude,*::*").vm
    irreducible = []
    vm.tier.after_phase = lambda done: irreducible.append(done.mach and done.mach.flow.loops.irreducible)
    for method in map(tangle, range(25)):
        for arguments in ([40, 1], [25, -7], [60, 12345]):
            assert vm.call(method, arguments) == interpreter.call(method, arguments)
    assert (len(vm.tier.cache.installed), any(irreducible)) == (25, treatment == "keep")


def test_irreducible_loops_past_what_is_allowed():
    method = next(method for method in map(tangle, range(25)) if compiled(method).mach.flow.loops.irreducible)
    assert compiled(
        method, "-XX:IrreducibleLoops=split", "-XX:MaxSplitGrowth=0.01"
    ).mach.flow.loops.irreducible
    with pytest.raises(Bailout, match="irreducible"):
        compiled(method, "-XX:IrreducibleLoops=bailout")

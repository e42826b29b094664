"""`lab jit test`, and IR tests as cases of `lab compare`."""

import json
import os
import shutil
from pathlib import Path

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.irtest import ANNOTATIONS
from lab.compiler.irtest.discovery import find_tests
from lab.errors import LabError
from lab.service.ops import startup
from scripts.build_jars import SUITE, build
from tests.java import compile_java, tool
from tests.needs import require
from tests.scripted.fixtures import ScriptedLab, only_sqlite

pytestmark = [only_sqlite, pytest.mark.usefixtures("lab_environment")]

ALGEBRA = "irtest/suite/jitlab/suite/Algebra.java"
PRODUCTS = "jitlab/suite/*.products*"
SHIFTS = '{IRNode.LSHIFT_I, "1"}'
NEW_TEST = """@Test @Arguments(values = Argument.NUMBER_42) @IR(failOn = IRNode.MUL)
    static int productsOfThreeGo(int x) { return x * 3; }

    @Run("""
USERS = """import jitlab.irtest.*;
class Mine {
    @interface Test {}
    @Test void ofAnotherFramework() { throw new Error(); }

    @jitlab.irtest.Test @IR(failOn = IRNode.ALLOC_ARRAY)
    int local() { return new int[] {1, 2}[1]; }
}"""


def compare(command, tmp_path, diff):
    """The exit code and the report's text, for the tests whose names start with `products`."""
    (tmp_path / "pasted.diff").write_text(diff)
    code, out, err = command("compare", "--diff", tmp_path / "pasted.diff", "--method", PRODUCTS)
    return code, " ".join((out + err).split())


def test_exit_codes(command):
    code, out, _ = command("jit", "test", "--annotations")
    assert (code, Path(out.strip())) == (0, ANNOTATIONS)
    classes = compile_java(USERS, classpath=[ANNOTATIONS])
    code, out, _ = command("jit", "test", classes)
    assert (code, out.split()[:2], out.splitlines()[-1]) == (0, ["passed", "Mine.local()I"], "1 passed")

    code, out, _ = command("jit", "test", classes, "-XX:-DoEscapeAnalysis")
    assert code == 1
    assert "expected 0 of IRNode.ALLOC_ARRAY, found 1" in out
    assert "allocationKlass:[I" in out

    malformed = compile_java(USERS.replace("ALLOC_ARRAY", "ALLOC_OF"), classpath=[ANNOTATIONS])
    code, out, _ = command("jit", "test", malformed)
    assert (code, out.splitlines()[-1]) == (2, "1 malformed")
    assert command("jit", "test", ANNOTATIONS)[::2] == (2, "Error: no method has @jitlab.irtest.Test\n")
    assert command("jit", "test", classes, "--method", "x")[::2] == (2, "Error: no test matches 'x'\n")


def test_a_damaged_class_is_never_a_pass(command, tmp_path):
    shutil.copytree(compile_java(USERS, classpath=[ANNOTATIONS]), tmp_path / "classes")
    (tmp_path / "classes/Cut.class").write_bytes((tmp_path / "classes/Mine.class").read_bytes()[:50])
    code, _, err = command("jit", "test", tmp_path / "classes")
    assert code == 2
    assert "Cut.class may hold tests" in err


def test_the_dump_of_a_test_is_made_after_its_warm_up(command):
    arguments = "jit", "dump", SUITE.path, "--phase", "AFTER_PARSING", "--method"
    assert "unstable_if" in command(*arguments, "*.aBranchNeverTakenIsPruned*@test")[1]
    assert "unstable_if" not in command(*arguments, "*.aBranchNeverTakenIsPruned*")[1]


def test_a_patch_that_breaks_a_test_is_flagged_unless_its_text_diff_updates_the_rule(
    command, real_checkout, tmp_path
):
    require(shutil.which("javac", path=os.defpath), "a worker looks for javac in /bin and /usr/bin")
    edit = "if distance := _log2(self.inputs[1].type.constant):", "if distance := None:", "ir/integers.py"
    code, text = compare(command, tmp_path, real_checkout.diff(*edit))
    assert code == 1
    assert "productsBecomeOneShift(I)I@test" in text

    real_checkout.edit(*edit)
    rule = f"failOn = IRNode.MUL, counts = {SHIFTS}"
    code, text = compare(command, tmp_path, real_checkout.diff(rule, 'counts = {IRNode.MUL, "1"}', ALGEBRA))
    assert code == 0, text

    code, text = compare(command, tmp_path, real_checkout.diff("@Run(", NEW_TEST, ALGEBRA))
    assert code == 1
    assert "productsOfThreeGo(I)I@test" in text


def failures(**request):
    """Of a job that this process works on, so that it can be denied a JDK."""
    startup.prepare()
    return str(ScriptedLab().compare(**request))


def test_a_worker_without_a_jdk_needs_the_jar_in_the_diff(real_checkout, monkeypatch):
    tool("javac")
    folder = real_checkout.root / "lab/compiler/irtest"
    real_checkout.edit("@Run(", NEW_TEST, ALGEBRA)
    text_only = real_checkout.git("diff")
    build(SUITE._replace(path=folder / "suite.jar", sources=folder / "suite"))

    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **options: name != "javac" and which(name, **options))
    report = failures(diff=real_checkout.git("diff", "--binary"), method=PRODUCTS)
    assert "productsOfThreeGo(I)I@test" in report
    assert "expected 0 of IRNode.MUL, found 1" in report
    assert "this worker has no javac" in failures(diff=text_only, method=PRODUCTS)
    with pytest.raises(LabError, match="git diff --binary"):
        failures(diff=real_checkout.git("diff"))


def test_tests_that_do_not_compile_fail(real_checkout):
    require(shutil.which("javac", path=os.defpath), "a worker looks for javac in /bin and /usr/bin")
    report = failures(diff=real_checkout.diff("IRNode.LSHIFT_I", "IRNode.ROTATE", ALGEBRA), method=PRODUCTS)
    assert "cannot find symbol" in report


def test_a_corpus_brings_tests_of_its_own(command, real_checkout):
    assert command("corpus", "add", "mine", compile_java(USERS, classpath=[ANNOTATIONS]))[1].startswith(
        "mine v1: 4 cases"
    )
    code, out, _ = command("compare", "--corpus", "mine", "--flag=-XX:-DoEscapeAnalysis", "--format", "json")
    assert (code, json.loads(out)["cases"]["failed"]) == (1, 1)
    assert "expected 0 of IRNode.ALLOC_ARRAY, found 1" in out


@pytest.mark.slow
def test_all_the_compilers_tests_pass_within_a_subjects_limits(command, real_checkout):
    code, out, _ = command("compare", "--method", "jitlab/suite/*", "--flag=-XX:+UseZGC", "--format", "json")
    assert (code, json.loads(out)["cases"]["compared"]) == (
        0,
        len(list(find_tests([ClassPath([SUITE.path])]))),
    )

"""Programs on a JDK's own class library. `make bench ARGS=everyday` runs all the everyday ones."""

import io
import subprocess
import zipfile
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.reader import read_class
from lab.compiler.classfile.structures import PRIVATE
from lab.compiler.driver.machine import Machine
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm import AMENDMENTS, class_library
from lab.compiler.vm.jdk.vm import JdkVM
from scripts.build_jars import EVERYDAY
from tests.java import QUICK_START, compile_java, run_main
from tests.jdks import default_jdk, jdk25, run_on_java

SOURCES = Path(__file__).with_name("java")
library_of = cache(lambda jdk: class_library(jdk().home))


def run(jdk, path, main, *args, compiles=True):
    """The outcome, and the counts."""
    streams = io.StringIO(), io.StringIO()
    machine = Machine(
        [ClassPath([path])],
        Flags([]),
        *streams,
        library=library_of(jdk),
        interpret_only=not compiles,
        counting=True,
    )
    with closing(machine.vm):
        return run_main(machine.vm, main, *args), machine.statistics()


@pytest.fixture(scope="module")
def supplied():
    return compile_java((SOURCES / "Supplied.java").read_text())


@pytest.fixture(scope="module")
def hierarchy(supplied):
    return Hierarchy(library_of(default_jdk), ClassPath([supplied]))


@pytest.mark.parametrize(
    ("jdk", "name"), [(default_jdk, "Counters"), (default_jdk, "Mistakes"), (jdk25, "Orders")]
)
def test_an_everyday_program_prints_what_java_did(jdk, name):
    outcome, counts = run(jdk, EVERYDAY.path, f"everyday.{name}")
    assert outcome == (0, (EVERYDAY.sources / f"{name}.expected").read_text("utf-8"), "")
    assert counts["compiled_methods"] > 20


@pytest.mark.parametrize("jdk", [default_jdk, jdk25])
def test_what_the_vm_supplies_is_as_on_hotspot(jdk, supplied):
    assert run(jdk, supplied, "Supplied")[0] == run_on_java(jdk(), [supplied], "Supplied")


def test_handles_proxies_and_serialized_lambdas_are_as_on_hotspot():
    classes = compile_java((SOURCES / "Dynamic.java").read_text())
    assert run(jdk25, classes, "Dynamic", compiles=False)[0] == run_on_java(jdk25(), [classes], "Dynamic")


def test_what_hotspot_refuses_is_refused_in_compiled_code_too():
    classes = compile_java((SOURCES / "Refusals.java").read_text())
    assert run(default_jdk, classes, "Refusals")[0] == run_on_java(default_jdk(), [classes], "Refusals")


def test_switches_on_patterns_memory_segments_and_a_main_that_is_not_static(tmp_path):
    javac = [jdk25().home / "bin/javac", *(f"-J{flag}" for flag in QUICK_START)]
    subprocess.run([*javac, "-d", tmp_path, SOURCES / "Patterns.java"], check=True)
    assert run(jdk25, tmp_path, "Patterns")[0] == run_on_java(jdk25(), [tmp_path], "Patterns")


def test_two_runs_are_the_same_and_starting_the_library_is_not_counted(supplied):
    assert run(default_jdk, supplied, "Supplied", "chance") == run(
        default_jdk, supplied, "Supplied", "chance"
    )
    outcome, counts = run(default_jdk, supplied, "Supplied", "quiet")
    assert (outcome.stdout, counts["compiled_methods"]) == ("Hello\n", 0)
    assert counts["allocated_bytes"] < 2000


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("thread", 'to start the thread "worker", .* reached from Supplied.main'),
        ("native", r"^Supplied.main\S+ needs the native method Supplied.absent\(\)V"),
        ("file", "FileInputStream.open0 for notes.txt, .* reached from Supplied.main"),
        ("wait", "needs another thread to wake it"),
    ],
)
def test_what_cannot_be_done_stops_the_program(hierarchy, what, message):
    vm = JdkVM(hierarchy, Flags([]), io.StringIO(), io.StringIO())
    with closing(vm), pytest.raises(InputError, match=message):
        vm.run_main("Supplied", [what])


def test_every_amended_method_is_in_one_of_the_jdks():
    """A mistyped one would be added beside the method that it should replace."""

    def methods(data):
        return read_class(data, lambda text: text.replace("Amended", "")).methods if data else {}

    with zipfile.ZipFile(AMENDMENTS) as jar:
        for name in (name for name in jar.namelist() if name.endswith("Amended.class")):
            originals = (
                library_of(jdk).resource(name.replace("Amended", "")) for jdk in (default_jdk, jdk25)
            )
            known = {key for data in originals for key in methods(data)} | {("<init>", "()V")}
            amended = {key for key, it in methods(jar.read(name)).items() if not it.access & PRIVATE}
            assert amended <= known, name

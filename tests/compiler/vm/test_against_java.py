from pathlib import Path

import pytest

from tests.java import compile_java, new_vm, run_java, run_main, system_jar

SOURCES = Path(__file__).with_name("java")


@pytest.mark.parametrize(
    ("name", "jars"), [("Numbers", []), ("Language", []), ("Libraries", ["guava", "commons-codec"])]
)
def test_the_interpreter_prints_what_java_prints(name, jars):
    libraries = [system_jar(jar) for jar in jars]
    source = (SOURCES / f"{name}.java").read_text(encoding="utf-8")
    paths = [compile_java(source, classpath=libraries), *libraries]
    vm = new_vm(paths)
    ours, theirs = run_main(vm, name), run_java(paths, name)
    assert (ours.exit_code, ours.stderr) == (theirs.exit_code, theirs.stderr) == (0, "")
    assert ours.stdout.splitlines() == theirs.stdout.splitlines()
    assert vm.heap.held_locks == 0

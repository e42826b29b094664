import io
import re
from pathlib import Path

import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.explanation import explain
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.flags import Flags
from lab.compiler.model.context import Context
from lab.compiler.model.profiles import Profiles
from lab.compiler.vm.compiled.processor import can_run_compiled_code
from tests.java import compile_java, new_hierarchy
from tests.needs import require

_ALWAYS = ("-XX:VerifyIterativeGVN=1111", "-XX:CompileCommand=dontinline,*::call")


@pytest.fixture(scope="session")
def classes():
    sources = sorted(Path(__file__).with_name("java").glob("*.java"))
    return compile_java(*(source.read_text(encoding="utf-8") for source in sources))


@pytest.fixture(scope="session")
def explained(classes):
    hierarchy = new_hierarchy([classes])

    def compile_method(name, *flags, owner="Accesses"):
        (method,) = [m for m in hierarchy.require(owner).file.methods.values() if m.name == name]
        return explain(Compilation(Context(hierarchy, Profiles(), Flags([*_ALWAYS, *flags])), method))

    return compile_method


@pytest.fixture(scope="session")
def barriers(explained):
    """The name and the words of each access that a test is about, in order."""

    def read_dump(name, *flags, phase="FINAL_CODE", **where):
        about = (
            r"^\d+ (\w+) === .*\]\] (?:Accesses\.[fn]|\[L|VarHandle|\S+\.referent) (?:.*barrier\((.*?)\))?"
        )
        dump = explained(name, "-XX:-UnrollLoops", *flags, **where).phases[phase]
        return [" ".join(found).strip() for found in re.findall(about, dump, re.MULTILINE)]

    return read_dump


@pytest.fixture
def new_machine():
    require(can_run_compiled_code(), "needs an x86-64 processor")

    def make(path, *flags, **options):
        flags = Flags([*_ALWAYS, *flags])
        return Machine([ClassPath([path])], flags, io.StringIO(), io.StringIO(), **options)

    return make

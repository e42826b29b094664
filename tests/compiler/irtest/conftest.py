import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.flags import Flags
from lab.compiler.irtest import ANNOTATIONS
from lab.compiler.irtest.discovery import find_tests
from lab.compiler.irtest.runner import run_test
from tests.java import compile_java


@pytest.fixture(scope="session")
def results_of():
    """Compiles Java sources, and runs their tests. The results are by the method's name."""

    def run(*sources, flags=()):
        classes = ClassPath([compile_java(*sources, classpath=[ANNOTATIONS])])
        return {test.method.name: run_test(test, Flags(flags)) for test in find_tests([classes])}

    return run

"""The search for jump tables. The IR suite's Lowering.java has which switches get one."""

from unittest.mock import patch

from lab.compiler.opt import jump_tables
from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java

pytestmark = needs_x86


def chain(length):
    tests = "".join(f"if (k < {100 * step}) return {step};" for step in range(length))
    return f"static int of{length}(int k) {{ {tests} return -1; }}"


def test_a_chain_of_tests_twice_as_long_is_about_twice_the_work():
    classes = compile_java(f"class Chains {{ {chain(80)} {chain(160)} }}")
    vm = Session([classes], "Chains", "-XX:VerifyIterativeGVN=0")

    def tests_read(name):
        with patch.object(jump_tables, "_ways_from", wraps=jump_tables._ways_from) as reads:
            vm.compile(name)
        return reads.call_count

    assert tests_read("of160") < 2.5 * tests_read("of80")

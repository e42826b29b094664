from pathlib import Path

import pytest

from lab.compiler.backend.disassembly import disassemble
from lab.compiler.classfile.classpath import ClassPath
from scripts.build_jars import PROGRAMS
from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java, run_java, system_jar

pytestmark = needs_x86

NAMES = sorted(f"programs/{source.stem}" for source in PROGRAMS.sources.glob("*.java"))
EAGER = ("-XX:CompileThreshold=1", "-XX:BackEdgeThreshold=10")


def run_bundled(name, *flags):
    vm = Session([PROGRAMS.path], name, *flags)
    assert vm.run() == ClassPath([PROGRAMS.path]).resource(f"{name}.expected").decode()
    return vm


@pytest.mark.parametrize("stress", "-+")
@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_program_prints_what_java_prints(name, stress):
    vm = run_bundled(name, f"-XX:{stress}StressPrunedExceptionHandlers")
    assert vm.machine.statistics()["instructions"] > 10_000


@pytest.mark.parametrize(
    ("treatment", "irreducible"), [("keep", True), ("split", False), ("dispatch", False)]
)
def test_irreducible_loops_run_however_they_are_treated(treatment, irreducible):
    vm = Session([PROGRAMS.path], "programs/Sieve", f"-XX:IrreducibleLoops={treatment}")
    found = []
    vm.tier.after_phase = lambda done: found.append(done.mach and done.mach.flow.loops.irreducible)
    assert vm.run() == (PROGRAMS.sources / "Sieve.expected").read_text()
    assert any(found) == irreducible


def test_counts_are_the_same_in_every_run_and_follow_the_work():
    first, second = (run_bundled("programs/Hashes") for _ in range(2))
    assert first.machine.statistics() == second.machine.statistics()
    assert first.tier.observed() == second.tier.observed()

    vm = Session([PROGRAMS.path], "programs/Sieve")
    vm.make_hot("mix", 1, 0, 2)
    before = vm.tier.instructions()
    vm.call("mix", 1, 0, 2, times=10)
    listing = disassemble(vm.compile("mix").code)
    assert vm.tier.instructions() - before == 10 * len(listing.splitlines())


@pytest.mark.parametrize(
    ("name", "jars"), [("Numbers", []), ("Language", []), ("Libraries", ["guava", "commons-codec"])]
)
def test_compiled_code_agrees_with_java(name, jars):
    libraries = [system_jar(jar) for jar in jars]
    source = Path(__file__).parents[1].joinpath("java", f"{name}.java").read_text(encoding="utf-8")
    paths = [compile_java(source, classpath=libraries), *libraries]
    vm = Session(paths, name, *EAGER)
    assert vm.run().splitlines() == run_java(paths, name).stdout.splitlines()
    compiled = {code.method.owner.rpartition("/")[2] for code in vm.tier.cache.installed}
    assert compiled >= ({"IntMath", "LongMath", "MurmurHash3"} if jars else {name})

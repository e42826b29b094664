"""Runs programs of checks in this process, and on the real JVM."""

import io
import tempfile
from pathlib import Path
from typing import NamedTuple

from lab.checks import suite
from lab.checks.driver import mains
from lab.checks.java.classes import Class, static_method
from lab.checks.java.places import Local
from lab.checks.java.types import STRING, VOID, array_of, class_name, class_type
from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.machine import Machine
from lab.compiler.flags import Flags
from tests.java import run_java, run_main


class Run(NamedTuple):
    lines: list[str]
    kernels: set[str]
    entered: set[str]
    """The kernels whose code was entered at its start."""
    loops_entered: set[tuple[str, int]]
    trap_reasons: set[str]


def on_the_jit(program, *flags, prepare=lambda machine: None):
    driver = mains.summary(program)
    with tempfile.TemporaryDirectory() as folder:
        paths = [ClassPath([_written(folder, suite.jar([program], [driver]))])]
        flags = Flags(["-XX:VerifyIterativeGVN=1111", *flags])
        machine = Machine(paths, flags, io.StringIO(), io.StringIO(), counting=True)
        prepare(machine)
        exit_code, output, errors = run_main(machine.vm, class_name(driver.type))
    assert (exit_code, errors, machine.vm.heap.held_locks) == (0, "", 0), program.name
    kernels, tier = {method.id for method in program.methods.values()}, machine.tier
    ran = (
        [(it.method.id, it.osr_bci) for it in tier.cache.installed if any(tier.cache.counts(it))]
        if tier
        else []
    )
    return Run(
        output.splitlines(),
        kernels,
        {method for method, bci in ran if bci is None} & kernels,
        {(method, bci) for method, bci in ran if bci is not None and method in kernels},
        {trap.reason for trap in tier.deoptimizations} if tier else set(),
    )


def on_java(programs):
    """The lines of each. One launch serves them all, and its verifier reads every class."""
    drivers, arguments = [*map(mains.summary, programs)], Local(array_of(STRING), "arguments")
    calls = [driver.methods[0].signature(arguments) for driver in drivers]
    main = Class(class_type("All"), [static_method(class_type("All"), "main", [arguments], VOID, calls)])
    with tempfile.TemporaryDirectory() as folder:
        real = run_java([_written(folder, suite.jar(programs, [*drivers, main]))], "All", options=["-Xint"])
    assert real.exit_code == 0, real.stderr
    lines = iter(real.stdout.splitlines())
    return [[next(lines) for _ in program.methods] for program in programs]


def _written(folder, jar):
    path = Path(folder, "checks.jar")
    path.write_bytes(jar)
    return path

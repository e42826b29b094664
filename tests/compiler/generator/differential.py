"""Runs generated programs on the real JVM and on ours, and reports where they differ."""

import multiprocessing
import signal
import traceback
from itertools import zip_longest
from typing import NamedTuple

from tests.compiler.generator.programs import class_name, program
from tests.java import compile_java, new_hierarchy, run_java, run_main

_END = "end of program"


class Mismatch(NamedTuple):
    seed: int
    mode: str
    detail: str

    def __str__(self):
        return f"seed {self.seed}, {self.mode}: {self.detail}"


def mismatches(seeds, modes, apart=False):
    """One launch of javac and one of java serve all the seeds. `apart` gives each run its own process."""
    compare = _difference_apart if apart else _difference
    calls = "".join(f'{class_name(seed)}.main(args); System.out.println("{_END}");' for seed in seeds)
    driver = f"class Driver {{ public static void main(String[] args) {{ {calls} }} }}"
    classes = compile_java(driver, *map(program, seeds))
    real = run_java([classes], "Driver", options=["-Xint"])
    assert real.exit_code == 0, real.stderr
    hierarchy = new_hierarchy([classes])
    for seed, expected in zip(seeds, real.stdout.split(f"{_END}\n")[:-1], strict=True):
        for mode in modes:
            if detail := compare(mode, hierarchy, seed, expected):
                yield Mismatch(seed, mode.name, detail)


def _difference_apart(*arguments):
    """A wild load must find no other VM's heap, and when it kills the process the seed must be named."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(_difference(*arguments)))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        return f"killed by {signal.Signals(-child.exitcode).name}"
    finally:
        child.join()


def _difference(mode, hierarchy, seed, expected):
    vm = mode.new_vm(hierarchy)
    try:
        outcome = run_main(vm, class_name(seed))
    except Exception:
        return traceback.format_exc()
    if outcome.exit_code:
        return f"exit code {outcome.exit_code}: {outcome.stderr}"
    for theirs, ours in zip_longest(expected.splitlines(), outcome.stdout.splitlines()):
        if theirs != ours:
            return f"java printed {theirs!r}, and we printed {ours!r}"
    return f"{vm.heap.held_locks} locks are still held" if vm.heap.held_locks else None

"""One side of a pair: `side.py CLASSES FLAG…` compiles each kernel, and then times those that it is sent.

It imports only the compiler, which PYTHONPATH chooses.
"""

import json
import sys
from pathlib import Path
from time import process_time

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.cases import flow_with_code
from lab.compiler.driver.machine import Machine
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags

TURNS = 300_000
WARMING = 600  # Turns of one call, after which the kernel and its callees have profiles.


def main(classes: str, *flags: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # Some flags print.
    machine = Machine([ClassPath([Path(classes)])], Flags(flags), sys.stderr, sys.stderr)
    vm, tier, compiled = machine.vm, machine.tier, {}
    assert tier, "This needs x86-64."
    methods = vm.hierarchy.require("Kernels").file.methods.values()
    kernels = {method.name: method for method in methods if not method.name.startswith("<")}
    tier.after_phase = lambda it: compiled.update({(it.method, it.osr_bci): it})
    reports = {}
    for name, method in kernels.items():
        vm.call(method, [WARMING])
        vm.routine(method).invocations = sys.maxsize
        for turns in (WARMING, WARMING, TURNS):
            result = vm.call(method, [turns]) if tier.code_for(method) else None
        if result is not None:
            its = compiled[method, None]
            reports[name] = {"result": result, "bytecode_size": its.parsed.bytecode_size}
            reports[name] |= {
                "flow": flow_with_code(its),
                "size": len(its.code.code),
                "hash": its.code_hash(),
            }
    print(json.dumps(reports), file=replies, flush=True)
    for line in sys.stdin:
        started = process_time()
        vm.call(kernels[line.strip()], [TURNS])
        print(process_time() - started, file=replies, flush=True)


try:
    main(*sys.argv[1:])
except InputError as refusal:
    sys.exit(f"  {refusal}")

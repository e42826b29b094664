"""Shows that faults are real: `python -m benchmarks.mutants.witnesses [SET | SET/NAME]...`."""

import compileall
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from benchmarks.mutants.faults import ROOT, BadFault, Fault, chosen
from tests.java import compile_java, run_java

_SECONDS = 120
_WHEN_TO_COMPILE = re.compile(r"-XX:(CompileCommand|\w+Threshold|ProfileMaturity)=.+")


def real(faults: Sequence[Fault]) -> Iterator[tuple[Fault, str | BadFault]]:
    """Each with how its witness goes wrong, or with why that proves nothing."""
    if not faults:
        return
    mains = [f"Witness{number}" for number in range(len(faults))]
    sources = (f"public class {main} {{\n{it.witness}}}" for main, it in zip(mains, faults, strict=True))
    classes = compile_java(*sources)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "lab/compiler", Path(folder, "lab/compiler"))
        Path(folder, "lab/__init__.py").touch()
        compileall.compile_dir(folder, quiet=1)  # A run then compiles only the module that was changed.
        for main, fault in zip(mains, faults, strict=True):
            try:
                yield fault, _difference(fault, Path(folder), classes, main)
            except BadFault as flaw:
                yield fault, flaw


def _difference(fault: Fault, copy: Path, classes: Path, main: str) -> str:
    if not all(map(_WHEN_TO_COMPILE.fullmatch, fault.flags)):
        raise BadFault("its flags may only say what to compile, and when")
    java = run_java([classes], main)
    if java.exit_code:
        raise BadFault(f"it fails on java: {java.stderr}")
    right = java.stdout.splitlines()
    if (unchanged := _lines(copy, classes, main, fault.flags)) != right:
        raise BadFault(f"the unchanged JIT {_first_difference(unchanged, right)}")
    (copy / fault.path).write_text(fault.faulty_source(), encoding="utf-8")
    try:
        faulty = _lines(copy, classes, main, fault.flags)
    finally:
        shutil.copy2(ROOT / fault.path, copy / fault.path)
    if faulty == right:
        raise BadFault("it prints the same under the fault")
    return _first_difference(faulty, right)


def _lines(copy: Path, classes: Path, main: str, flags: Sequence[str]) -> list[str]:
    flags = ["-XX:VerifyIterativeGVN=0", *flags]
    requests = [
        {"type": "open", "classes": [str(classes)], "programs": [main], "flags": flags},
        {"type": "measure", "case": main},
    ]
    command, text = [sys.executable, "-B", "-m", "lab.compiler.subject"], "\n".join(map(json.dumps, requests))
    try:
        done = subprocess.run(command, input=text, cwd=copy, capture_output=True, text=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise BadFault(f"it did not end in {_SECONDS} s") from None
    if done.returncode < 0:
        return [f"({signal.Signals(-done.returncode).name})"]
    reply = {"reason": done.stderr} if done.returncode else json.loads(done.stdout.splitlines()[-1])
    if reply.get("status") != "ok":
        raise BadFault(f"the JIT stopped with an error, which is no miscompile: {reply['reason']}")
    return reply["output"].splitlines()


def _first_difference(found: list[str], right: list[str]) -> str:
    return next(f"gave {a!r} for java's {b!r}" for a, b in zip_longest(found, right) if a != b)


def main(words: Sequence[str]) -> int:
    faults, flawed = chosen(words), 0
    for fault, outcome in real(faults):
        flawed += (is_flawed := isinstance(outcome, BadFault))
        print(f"{fault.set}/{fault.name}: {'NOT PROVED' if is_flawed else 'real'}: {outcome}", flush=True)
    print(f"{len(faults) - flawed} of {len(faults)} faults are proved real.")
    return 1 if flawed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

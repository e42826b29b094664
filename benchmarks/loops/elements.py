"""The instructions that compiled loops execute for each element, beside the release's."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.counts import RELEASE
from benchmarks.harness import row
from lab.subjects.kinds import jit

TARGETS = {"sum": 5, "dot": 7}
LENGTH, WARM_UP, CALLS = 1000, 300, 100


def instructions_an_element(scratch: Path) -> None:
    subprocess.run(["javac", "-d", scratch / "classes", Path(__file__).with_name("Kernels.java")], check=True)
    own, release = jit.checkout(RELEASE).root, scratch / "release"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", own, release], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", RELEASE], cwd=release, check=True)
    for kernel, target in TARGETS.items():
        new, old = (_measured(root, scratch, kernel) for root in (own, release))
        row(f"A {kernel} of {LENGTH:,} ints", new, "an element", most=target, beside=f"{RELEASE}: {old:.3g}")


def _measured(root: Path, scratch: Path, kernel: str) -> float:
    """Two runs differ only in calls of the compiled kernel. What a call costs besides its loop counts too."""
    counts = []
    for calls in (WARM_UP, WARM_UP + CALLS):
        arguments = ["-cp", scratch / "classes", "Kernels", kernel, str(calls), str(LENGTH)]
        expected = subprocess.check_output(["java", *arguments])
        options = ["--stats", scratch / "stats.json", f"-XX:CompileCommand=compileonly,Kernels::{kernel}"]
        command = [sys.executable, "-m", "lab.cli", "jit", "run", *options, *arguments]
        printed = subprocess.check_output(command, cwd=root, env=os.environ | {"PYTHONPATH": str(root)})
        assert printed == expected, f"{root} miscompiles {kernel}"
        counts.append(json.loads((scratch / "stats.json").read_text())["instructions"])
    return (counts[1] - counts[0]) / (CALLS * LENGTH)

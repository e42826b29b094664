"""The share of real methods that the `calls` check reaches. STRIDE=10 tries every tenth."""

import os
from collections import Counter
from pathlib import Path
from time import process_time

from benchmarks.compiler import java_base_classes
from benchmarks.harness import row
from lab.checks import calls, modes
from lab.compiler.subject import Subject
from tests.java import system_jar
from tests.jdks import default_jdk


def real_methods(scratch: Path) -> None:
    stride = int(os.environ.get("STRIDE", "1"))
    java_base = java_base_classes(scratch)
    corpora = [
        ("commons-lang3", system_jar("commons-lang3"), None),
        ("guava", system_jar("guava"), None),
        ("java.base", java_base, None),
        ("java.base, with --jdk", java_base, default_jdk().home),
    ]
    reached = {name: _reached(name, path, jdk, stride) for name, path, jdk in corpora}
    without_a_jdk = sum(reached[name] for name, _, jdk in corpora if not jdk)
    row("Methods checked without --jdk", without_a_jdk, "methods", least=5000 // stride)


def _reached(name: str, path: Path, jdk: Path | None, stride: int) -> int:
    started, subject, outcomes = process_time(), Subject(), Counter[str]()
    subject.answer({"type": "open", "classes": [path], "library": jdk, "flags": modes.CALLS.flags})
    methods = [each["case"] for each in subject.answer({"type": "list"})["cases"] if each["kind"] == "method"]
    for method in methods[::stride]:
        outcomes[outcome := _outcome(subject, method)] += 1
        if outcome == "failed":
            print(f"  {method} failed", flush=True)
    share, seconds = outcomes["checked"] / outcomes.total(), process_time() - started
    print(f"{name}, {len(methods):,} methods: {share:.0%}, {dict(outcomes)}, {seconds:.0f} CPU s", flush=True)
    return outcomes["checked"]


def _outcome(subject: Subject, method: str) -> str:
    invented = subject.answer({"type": "invent", "case": method})
    if not invented.get("calls"):
        return "not callable"
    made = subject.answer({"type": "call", "case": method, "calls": invented["calls"]})
    if made["type"] == "error":
        return "failed"
    trial = calls.compare(
        calls.Calls(invented["calls"], invented["outcomes"]), made["outcomes"], made["entered"]
    )
    return "failed" if trial.has_failed else "not compiled" if trial.unchecked else "checked"

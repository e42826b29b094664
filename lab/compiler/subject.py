"""The built-in JIT as a subject: `python -m lab.compiler.subject` speaks the protocol of docs/protocol.md."""

from __future__ import annotations

import hashlib
import json
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lab.compiler.classfile.classpath import Skipped
from lab.compiler.driver.cases import MEASURING_FLAGS, Cases, Report, fingerprint
from lab.compiler.driver.python_gc import defer_collections
from lab.compiler.driver.tracing import lines_executed
from lab.compiler.errors import Bailout, InputError
from lab.compiler.flags import Flags
from lab.compiler.irtest import SUFFIX
from lab.compiler.model.profiles import Profiles

if TYPE_CHECKING:
    from lab.compiler.calls.caller import Caller
    from lab.compiler.driver.programs import Programs
    from lab.compiler.irtest.catalog import Catalog

PROTOCOL = 1
CAPABILITIES = ["arguments", "call", "count", "estimated_cost", "explain_programs", "library", "run_time"]


def source_hash() -> str:
    root = Path(__file__).parent
    files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    digest = hashlib.sha256()
    for name in sorted(name for name in files if "__pycache__" not in name.split("/")):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()


class Subject:
    corpus: Corpus | None = None

    def answer(self, request: Report) -> Report:
        try:
            if request["type"] == "open":
                self.corpus = Corpus(request)
                return {"type": "ready"}
            if request["type"] not in _HANDLERS:
                raise InputError(f"unknown request {request['type']!r}")
            if not self.corpus:
                raise InputError("the first request must be `open`")
            reply, handler = _HANDLERS[request["type"]]
            return {"type": reply} | handler(self.corpus, request)
        except (InputError, Bailout) as error:
            return {"type": "error", "reason": str(error)}
        except Exception:
            return {"type": "error", "reason": traceback.format_exc()}


class Corpus:
    """What `open` named.

    Whatever needs the VM is loaded late. Most processes only compile, and under valgrind they start slowly.
    """

    def __init__(self, request: Report) -> None:
        def paths(key: str) -> list[Path]:
            return [Path(path) for path in request.get(key) or ()]

        recorded = request.get("recorded_profile")
        profiles = Profiles.load(Path(recorded) if recorded else None, paths("fresh_profiles"))
        self.flags = Flags([*MEASURING_FLAGS, *request.get("flags", ())])
        library = Path(request["library"]) if request.get("library") else None
        self.cases = Cases(paths("classes"), paths("classpath"), self.flags, profiles, library)
        self.mains: list[str] = request.get("programs") or []
        self.arguments: dict[str, list[str]] = request.get("arguments") or {}
        hierarchy = self.cases.context.hierarchy
        for main in self.mains:
            hierarchy.main_method(hierarchy.require(main))

    @cached_property
    def programs(self) -> Programs:
        from lab.compiler.driver.programs import Programs

        return Programs(self.cases, self.arguments)

    @cached_property
    def tests(self) -> Catalog:
        from lab.compiler.irtest.catalog import Catalog

        return Catalog(self.cases.class_paths, self.flags)

    @cached_property
    def caller(self) -> Caller:
        from lab.compiler.calls.caller import Caller

        return Caller(self.cases.class_paths, self.flags, self.cases.library)

    def list_cases(self, request: Report) -> Report:
        listed, skipped, annotated = [], [], []
        for case in self.cases.all(osr=request.get("osr", False)):
            if isinstance(case, Skipped):
                skipped.append(case._asdict())
            elif code := case.method.code:
                annotated += [case.method.owner] if case.method.annotations else []
                kind = "method" if case.osr_bci is None else "osr"
                listed.append(
                    {"case": case.name, "kind": kind, "size": code.size, "fingerprint": fingerprint(code)}
                )
        # A program may run any method of the corpus.
        everything = hashlib.sha256(json.dumps([row for row in listed if row["kind"] == "method"]).encode())
        for name in self.mains:
            given = " ".join([everything.hexdigest()[:16], *self.arguments.get(name, ())])
            listed.append({"case": name, "kind": "program", "size": 0, "fingerprint": given})
        listed += self.tests.of_classes(annotated)
        listed += self.tests.of_compiler() if request.get("own_tests") else []
        return {"cases": listed, "skipped": skipped}

    def profile(self, request: Report) -> Report:
        return self.programs.profile(request["program"], Path(request["save"]))

    def measure(self, request: Report) -> Report:
        name = request["case"]
        if name.endswith(SUFFIX):
            return self.tests.measure(name)
        if name in self.mains:
            return self.programs.measure(name)
        return self.cases.measure(self.cases.named(name))

    def count(self, request: Report) -> Report:
        compilations = (self.cases.compilation(self.cases.named(name)) for name in request["cases"])
        return {"work": lines_executed(compilations)}

    def explain(self, request: Report) -> Report:
        from lab.compiler.driver.explanation import explain

        name = request["case"]
        if name.endswith(SUFFIX):
            return self.tests.explain(name).report()
        if name in self.mains:
            return self.programs.explain(name, request.get("method"), request.get("compilation"))
        return explain(self.cases.compilation(self.cases.named(name))).report()

    def invent(self, request: Report) -> Report:
        return self.caller.invent(self.cases.named(request["case"]).method, request.get("calls"))

    def call(self, request: Report) -> Report:
        return self.caller.call(self.cases.named(request["case"]).method, request["calls"])


_HANDLERS: dict[str, tuple[str, Callable[[Corpus, Report], Report]]] = {
    "list": ("cases", Corpus.list_cases),
    "profile": ("profiled", Corpus.profile),
    "measure": ("result", Corpus.measure),
    "count": ("counted", Corpus.count),
    "explain": ("explanation", Corpus.explain),
    "invent": ("invented", Corpus.invent),
    "call": ("called", Corpus.call),
}
"""For each request: the type of its reply, and what makes the rest."""


def main() -> None:
    defer_collections()
    # A print that someone adds while debugging goes to the log, and not into the protocol.
    replies, sys.stdout = sys.stdout, sys.stderr
    subject = Subject()
    hello = {"type": "hello", "protocol": PROTOCOL, "source_hash": source_hash()}
    print(json.dumps(hello | {"capabilities": CAPABILITIES}), file=replies, flush=True)
    for line in sys.stdin.buffer:
        print(json.dumps(subject.answer(json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()

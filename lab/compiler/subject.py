"""The built-in JIT as a subject: `python -m lab.compiler.subject` speaks the protocol of docs/subjects.md."""

import hashlib
import io
import json
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import process_time

from lab.compiler.calls.caller import Caller
from lab.compiler.classfile.classpath import Skipped
from lab.compiler.driver.cases import MEASURING_FLAGS, Cases, Report, failure, fingerprint, flow_of
from lab.compiler.driver.explanation import Explanation, explain
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.python_gc import collect_if_due, defer_collections
from lab.compiler.driver.tracing import lines_executed
from lab.compiler.errors import Bailout, InputError
from lab.compiler.flags import Flags
from lab.compiler.frontend.decisions import rows_of
from lab.compiler.irtest.catalog import Catalog
from lab.compiler.irtest.discovery import SUFFIX
from lab.compiler.irtest.runner import warmed_up
from lab.compiler.model.profiles import Profiles
from lab.compiler.vm.vm import main_method

PROTOCOL = 1
CAPABILITIES = ["arguments", "call", "count", "explain_programs", "library"]


def source_hash() -> str:
    root = Path(__file__).parent
    files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    digest = hashlib.sha256()
    for name in sorted(name for name in files if "__pycache__" not in name.split("/")):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()


class Subject:
    cases: Cases
    tests: Catalog
    caller: Caller
    programs: list[str]
    arguments: dict[str, list[str]]

    def answer(self, request: Report) -> Report:
        handlers: dict[str, Callable[[Report], Report]] = {
            "open": self.open,
            "list": self.list_cases,
            "profile": self.profile,
            "measure": self.measure,
            "count": self.count,
            "explain": self.explain,
            "invent": self.invent,
            "call": self.call,
        }
        try:
            if request["type"] not in handlers:
                raise InputError(f"unknown request {request['type']!r}")
            if request["type"] != "open" and not hasattr(self, "cases"):
                raise InputError("the first request must be `open`")
            return handlers[request["type"]](request)
        except (InputError, Bailout) as error:
            return {"type": "error", "reason": str(error)}
        except Exception:
            return {"type": "error", "reason": traceback.format_exc()}

    def open(self, request: Report) -> Report:
        def paths(key: str) -> list[Path]:
            return [Path(path) for path in request.get(key) or ()]

        recorded = request.get("recorded_profile")
        profiles = Profiles.load(Path(recorded) if recorded else None, paths("fresh_profiles"))
        flags = Flags([*MEASURING_FLAGS, *request.get("flags", ())])
        library = Path(request["library"]) if request.get("library") else None
        self.cases = Cases(paths("classes"), paths("classpath"), flags, profiles, library)
        self.tests = Catalog(self.cases.class_paths, flags)
        self.caller = Caller(self.cases.class_paths, flags, self.cases.library)
        self.programs = request.get("programs") or []
        self.arguments = request.get("arguments") or {}
        hierarchy = self.cases.context.hierarchy
        for program in self.programs:
            main_method(hierarchy, hierarchy.require(program))
        return {"type": "ready"}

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
        for name in self.programs:
            given = " ".join([everything.hexdigest()[:16], *self.arguments.get(name, ())])
            listed.append({"case": name, "kind": "program", "size": 0, "fingerprint": given})
        listed += self.tests.of_classes(annotated)
        listed += self.tests.of_compiler() if request.get("own_tests") else []
        return {"type": "cases", "cases": listed, "skipped": skipped}

    def profile(self, request: Report) -> Report:
        machine = self._machine(interpret_only=True)
        with closing(machine.vm):
            result = _run(machine, request["program"], self.arguments.get(request["program"], []))
        if result["status"] == "ok":
            machine.vm.profiles.save(Path(request["save"]))
        return {"type": "profiled", "status": result["status"], "reason": result["reason"]}

    def measure(self, request: Report) -> Report:
        name = request["case"]
        if name.endswith(SUFFIX):
            return {"type": "result"} | self.tests.measure(name)
        if name not in self.programs:
            return {"type": "result"} | self.cases.measure(self.cases.named(name))
        machine = self._machine(interpret_only=False)
        with closing(machine.vm):
            started = process_time()
            result = _run(machine, name, self.arguments.get(name, []))
            if machine.tier and result["status"] == "ok":
                statistics = machine.statistics() | {
                    "run_time": process_time() - started - machine.tier.seconds_compiling,
                    "interpreted": machine.vm.profiles.steps() + machine.tier.stack.requests,
                }
                del statistics["compiled_methods"]
                result |= {"metrics": statistics, "observed": machine.tier.observed()}
        return {"type": "result"} | result

    def count(self, request: Report) -> Report:
        compilations = (self.cases.compilation(self.cases.named(name)) for name in request["cases"])
        return {"type": "counted", "work": lines_executed(compilations)}

    def explain(self, request: Report) -> Report:
        name = request["case"]
        if name in self.programs:
            reply = self._explain_program(name, request.get("method"), request.get("compilation"))
        elif name.endswith(SUFFIX):
            reply = _described(explain(warmed_up(self.tests.named(name), self.cases.context.flags)))
        else:
            reply = _described(explain(self.cases.compilation(self.cases.named(name))))
        return {"type": "explanation"} | reply

    def _explain_program(self, program: str, method: str | None, number: int | None) -> Report:
        from lab.compiler.driver.breakdown import Breakdown  # Measuring need not load it.

        machine = self._machine(interpret_only=False)
        with closing(machine.vm):
            breakdown = Breakdown(machine, method)
            machine.vm.run_main(program, self.arguments.get(program, []))
            totals = {"metrics": machine.statistics()}
            if not method:
                return totals | breakdown.report()
            number, shown = breakdown.compilation(number)
            return totals | {"compilation": number} | _described(shown)

    def invent(self, request: Report) -> Report:
        method = self.cases.named(request["case"]).method
        return {"type": "invented"} | self.caller.invent(method, request.get("calls"))

    def call(self, request: Report) -> Report:
        return {"type": "called"} | self.caller.call(
            self.cases.named(request["case"]).method, request["calls"]
        )

    def _machine(self, interpret_only: bool) -> Machine:
        collect_if_due()
        paths, flags = self.cases.class_paths, self.cases.context.flags
        return Machine(
            paths,
            flags,
            io.StringIO(),
            sys.stderr,
            library=self.cases.library,
            interpret_only=interpret_only,
            counting=True,
        )


def _described(shown: Explanation) -> Report:
    return {
        "phases": [{"name": name, "text": text} for name, text in shown.phases.items()],
        "disassembly": shown.disassembly,
        "flow": flow_of(shown.compilation),
        "inlining": [row._asdict() for row in rows_of(shown.compilation.parsed.decisions)],
    }


def _run(machine: Machine, program: str, arguments: list[str]) -> Report:
    output = machine.vm.stdout
    assert isinstance(output, io.StringIO)
    try:
        exit_code = machine.vm.run_main(program, arguments)
    except InputError as error:
        return failure(program, "crash", str(error))
    except Exception:
        return failure(program, "crash", traceback.format_exc())
    result: Report = {"case": program, "status": "ok", "reason": None, "metrics": {}}
    return result | {"output": output.getvalue(), "exit_code": exit_code}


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

"""HotSpot's C2 as a subject: `python -m lab.subjects.hotspot.subject JAVA` speaks docs/protocol.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.errors import LabError
from lab.subjects.hotspot import compilation_log, warmth
from lab.subjects.hotspot.compilation_log import Compiled

Message = dict[str, Any]

RUNS = 5
"""Of each program. A few methods come out differently each time, and these samples show which."""

METRICS = [
    {"name": "code_size", "title": "code size", "unit": "bytes", "kind": "noisy", "case_minimum": 64},
    {"name": "handlers_pruned", "title": "pruned handlers", "unit": "handlers", "kind": "noisy",
     "better": "higher", "run_tolerance": 0.05},
    {"name": "allocations_eliminated", "title": "eliminated allocations", "unit": "allocations",
     "kind": "noisy", "better": "higher", "run_tolerance": 0.05},
    {"name": "compile_time", "title": "compile time", "unit": "seconds", "kind": "timed"},
    {"name": "run_time", "title": "run time", "unit": "seconds", "kind": "timed", "judged_by": "pairs",
     "run_tolerance": 0.03, "case_minimum": 0.0001, "shortest": 0.0001},
]  # fmt: skip

# A patch's own flags come after these.
_FLAGS = (
    "-XX:+UnlockDiagnosticVMOptions",
    # The program waits for each compilation, so the same methods are compiled from the same profiles.
    "-Xbatch",
    "-XX:-TieredCompilation",
    "-XX:CompileThreshold=2000",
    # Neither the collector nor the heap may depend on the worker, and all must fit LAB_SUBJECT_MEGABYTES.
    "-XX:+AlwaysActAsServerClassMachine",
    "-Xmx1g",
    "-XX:CompressedClassSpaceSize=256m",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
)
# Those of java's options whose value may be a word of its own, less those that choose what to run.
_WITH_VALUE = (
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-native-access",
    "--limit-modules",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
    "-p",
)
_VARIABLES = {**os.environ, "MALLOC_ARENA_MAX": "2"}  # Each arena reserves 64 MB of address space.
_CRASHED = "A fatal error has been detected"


class HotSpot:
    def __init__(self, java: str) -> None:
        self._java = java
        self._options: list[str] = []
        self._programs: dict[str, list[str]] = {}  # Each one's main class and arguments.

    def answer(self, request: Message) -> Message:
        try:
            match request["type"]:
                case "open":
                    return self._open(request)
                case "list":
                    cases = [{"case": name, "kind": "program", "has_parts": True} for name in self._programs]
                    return {"type": "cases", "cases": cases}
                case "measure" if request.get("timing"):
                    metrics = self._time(request["case"])
                    return {"type": "result", "case": request["case"], "status": "ok", "metrics": metrics}
                case "measure":
                    return {"type": "result", "case": request["case"]} | self._measure(request["case"])
                case "explain":
                    return {"type": "explanation"} | self._explain(request["case"], request.get("part") or "")
            raise LabError(f"HotSpot cannot answer {request['type']!r}")
        except LabError as error:
            return {"type": "error", "reason": str(error)}

    def _open(self, request: Message) -> Message:
        flags = options(request.get("flags") or [])
        class_path = os.pathsep.join([*request["classes"], *(request.get("classpath") or [])])
        self._options = [*_FLAGS, *flags, "-cp", os.pathsep.join([class_path, str(warmth.JAR)])]
        arguments = request.get("arguments") or {}
        self._programs = {name: [name, *arguments.get(name, ())] for name in request.get("programs") or ()}
        if (started := self._run("-version")).returncode:
            raise LabError(f"java does not start: {(started.stderr + started.stdout).strip()}")
        return {"type": "ready"}

    def _measure(self, program: str) -> Message:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                log = Path(folder, "compilations.xml")
                done = self._run(
                    "-XX:+LogCompilation", f"-XX:LogFile={log}", *self._command(program), folder=folder
                )
                if done.returncode < 0 or (done.returncode and _CRASHED in done.stdout + done.stderr):
                    reason = f"the JVM crashed\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
                    return {"status": "crash", "reason": reason}
                if done.returncode and done.stderr.startswith("Error: "):  # The launcher found no `main`.
                    return {"status": "crash", "reason": done.stderr.strip()}
                runs.append(compilation_log.read(log))
        every_time = [case for case in runs[0] if all(case in run for run in runs)]
        parts = [_part(case, [run[case] for run in runs]) for case in every_time]
        result = {"status": "ok", "output": done.stdout, "exit_code": done.returncode, "parts": parts}
        return result | {"metrics": self._time(program)}

    def _explain(self, program: str, case: str) -> Message:
        from lab.subjects.hotspot import decisions, machine_code

        owner, _, name = case.partition("(")[0].rpartition(".")
        printing = "-XX:CompileCommand=quiet", f"-XX:CompileCommand=print,{owner.replace('/', '.')}::{name}"
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "compilations.xml")
            done = self._run(
                "-XX:+LogCompilation", f"-XX:LogFile={log}", *printing, *self._command(program), folder=folder
            )
            number, task = compilation_log.last_compilation(log, case)
        return {
            "disassembly": machine_code.listing(done.stderr, number),
            "decisions": decisions.of_task(task),
        }

    def _time(self, program: str) -> dict[str, float]:
        return warmth.metrics([self._java, *self._options], self._command(program), _VARIABLES)

    def _command(self, program: str) -> list[str]:
        return self._programs.get(program, [program])

    def _run(self, *arguments: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self._java, *self._options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=folder,
            env=_VARIABLES,
        )


def options(flags: Sequence[str]) -> list[str]:
    """One word each, so that none can be taken for the main class. A value may be the next flag."""
    found = []
    remaining = iter(flags)
    for flag in remaining:
        name, _, value = flag.partition(" ")
        if name in _WITH_VALUE:
            if not (value := value.strip() or next(remaining, "")) or value.startswith("-"):
                raise LabError(f"{name} needs a value")
            flag = f"{'--module-path' if name == '-p' else name}={value}"
        elif not flag.startswith("-"):
            raise LabError(f"{flag!r} is not a flag of java")
        found.append(flag)
    return found


def _part(case: str, runs: list[Compiled]) -> Message:
    compiled = [run.metrics for run in runs if not run.failure]
    if not compiled:
        return {"case": case, "status": "bailout", "reason": runs[0].failure}
    return {
        "case": case,
        "status": "ok",
        "metrics": {name: [m[name] for m in compiled] for name in compiled[0]},
    }


def main() -> None:
    subject = HotSpot(shutil.which(sys.argv[1]) or sys.exit(f"There is no program {sys.argv[1]}."))
    hello = {
        "type": "hello",
        "protocol": 1,
        "metrics": METRICS,
        "capabilities": ["arguments", "explain", "library", "timing"],
    }
    print(json.dumps(hello), flush=True)
    for line in sys.stdin:
        print(json.dumps(subject.answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()

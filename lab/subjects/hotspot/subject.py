"""HotSpot's C2 as a subject: `python -m lab.subjects.hotspot.subject JAVA` speaks docs/subjects.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from lab.errors import LabError
from lab.subjects.hotspot import compilation_log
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
_CRASHED = "A fatal error has been detected"


class HotSpot:
    def __init__(self, java: str) -> None:
        self._java = java
        self._options: list[str] = []
        self._programs: list[str] = []

    def answer(self, request: Message) -> Message:
        try:
            match request["type"]:
                case "open":
                    return self._open(request)
                case "list":
                    cases = [{"case": name, "kind": "program", "has_parts": True} for name in self._programs]
                    return {"type": "cases", "cases": cases}
                case "measure":
                    return {"type": "result", "case": request["case"]} | self._measure(request["case"])
            raise LabError(f"HotSpot cannot answer {request['type']!r}")
        except LabError as error:
            return {"type": "error", "reason": str(error)}

    def _open(self, request: Message) -> Message:
        flags = request.get("flags") or []
        if stray := [flag for flag in flags if not flag.startswith("-")]:
            raise LabError(f"{stray[0]!r} is not a flag of java")
        class_path = os.pathsep.join([*request["classes"], *(request.get("classpath") or [])])
        self._options = [*_FLAGS, *flags, "-cp", class_path]
        self._programs = request.get("programs") or []
        if (started := self._run("-version")).returncode:
            raise LabError(f"java does not start: {(started.stderr + started.stdout).strip()}")
        return {"type": "ready"}

    def _measure(self, program: str) -> Message:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                log = Path(folder, "compilations.xml")
                done = self._run("-XX:+LogCompilation", f"-XX:LogFile={log}", program, folder=folder)
                if done.returncode < 0 or (done.returncode and _CRASHED in done.stdout + done.stderr):
                    reason = f"the JVM crashed\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
                    return {"status": "crash", "reason": reason}
                if done.returncode and done.stderr.startswith("Error: "):  # The launcher found no `main`.
                    return {"status": "crash", "reason": done.stderr.strip()}
                runs.append(compilation_log.read(log))
        every_time = [case for case in runs[0] if all(case in run for run in runs)]
        parts = [_part(case, [run[case] for run in runs]) for case in every_time]
        return {"status": "ok", "output": done.stdout, "exit_code": done.returncode, "parts": parts}

    def _run(self, *arguments: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self._java, *self._options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=folder,
            env={**os.environ, "MALLOC_ARENA_MAX": "2"},  # Each arena reserves 64 MB of address space.
        )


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
    print(json.dumps({"type": "hello", "protocol": 1, "metrics": METRICS}), flush=True)
    for line in sys.stdin:
        print(json.dumps(subject.answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()

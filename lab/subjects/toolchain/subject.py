"""Speaks docs/protocol.md for a compiler's commands: `python -m lab.subjects.toolchain.subject SETTINGS`."""

import json
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lab.errors import LabError
from lab.subjects.sandbox.counters import COUNTERS
from lab.subjects.toolchain import cases
from lab.subjects.toolchain.commands import Commands, Settings

Message = dict[str, Any]

METRICS = [
    {"name": "code_size", "title": "code size", "unit": "bytes", "case_minimum": 16},
    # A function that is inlined or renamed has no size on the other side, but still counts here.
    {"name": "text_size", "title": "code of a file", "unit": "bytes", "case_minimum": 64},
    {"name": "data_size", "title": "data of a file", "unit": "bytes", "case_minimum": 64},
    {"name": "compile_time", "title": "compile time", "unit": "seconds", "kind": "timed",
     "run_tolerance": 0.03, "case_minimum": 0.001, "judged_by": "count"},
    {"name": "run_time", "title": "run time", "unit": "seconds", "kind": "timed",
     "run_tolerance": 0.03, "case_minimum": 0.001, "judged_by": "pairs", "shortest": 0.02},
]  # fmt: skip

# Starting a compiler takes about as long as compiling this much source.
_START_BYTES = 2000


class Corpus:
    """What one `open` chose."""

    def __init__(self, settings: Settings, request: Message) -> None:
        folders = [Path(each).absolute() for each in request.get("classes") or []]
        if len(folders) != 1 or not folders[0].is_dir():
            raise LabError("this compiler needs a corpus of files: add one with `lab corpus add --files`")
        self._folder = folders[0]
        files = cases.sources(self._folder, settings.sources)
        if not files:
            raise LabError(f"no file of the corpus matches `sources`: {', '.join(settings.sources)}")
        self._programs = cases.programs(self._folder, files, settings.programs) if settings.link else {}
        self._sources = {file: file for file in files} | self._programs
        self.commands = Commands(settings, self._folder, request.get("flags") or [])

    def listed(self) -> list[Message]:
        found = []
        for case, source in self._sources.items():
            content = (self._folder / source).read_bytes()
            kind = {"kind": "program"} if case in self._programs else {"kind": "file", "has_parts": True}
            size, fingerprint = _START_BYTES + len(content), sha256(content).hexdigest()
            found.append({"case": case, "size": size, "fingerprint": fingerprint, **kind})
        return found

    def measure(self, case: str, *, for_timing: bool) -> Message:
        source = self._source(case)
        try:
            if case in self._programs:
                return {"status": "ok"} | self._run(source, for_timing=for_timing)
            if for_timing:
                return {"status": "ok", "metrics": {"compile_time": self.commands.compile(source)[1]}}
            return {"status": "ok"} | self._compile(source)
        except LabError as error:
            return {"status": "crash", "reason": str(error)}

    def count(self, cases: list[str], counter: str) -> Message:
        """Of the compiler's command alone. Reading its object file would take many times as much."""
        with TemporaryDirectory() as folder, COUNTERS[counter](Path(folder)) as tally:
            for case in cases:
                self.commands.compile(self._source(case), tally.prefix)
        return {"instructions": tally.instructions, "work": tally.work}

    def disassembly(self, case: str, part: str | None) -> str:
        from lab.subjects.toolchain.code import read

        functions = read(self.commands.compile(self._source(case))[0]).functions
        if not part:
            return "\n".join(f"{name}:\n{each.listing}" for name, each in functions.items())
        if part not in functions:
            raise LabError(f"the code of {case} has no function {part}")
        return functions[part].listing

    def _source(self, case: str) -> str:
        if case not in self._sources:
            raise LabError(f"the corpus has no case {case}")
        return self._sources[case]

    def _compile(self, source: str) -> Message:
        # Importing pyelftools and capstone takes longer than all the rest of a start.
        from lab.subjects.toolchain.code import read

        path, seconds = self.commands.compile(source)
        code = read(path)
        parts = [
            {"case": name, "status": "ok", "code_hash": each.hash, "metrics": {"code_size": each.size}}
            for name, each in code.functions.items()
        ]
        metrics = {"text_size": code.text_size, "data_size": code.data_size, "compile_time": seconds}
        return {"code_hash": code.hash, "metrics": metrics, "parts": parts}

    def _run(self, source: str, *, for_timing: bool) -> Message:
        done = self.commands.run(source, cases.arguments(self._folder, source))
        result = {"output": done.output, "exit_code": done.code, "metrics": {"run_time": done.seconds}}
        return result if for_timing else result | {"code_hash": self.commands.program_hash()}


class Toolchain:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._corpus: Corpus | None = None

    def answer(self, request: Message) -> Message:
        try:
            match request:
                case {"type": "open"}:
                    self.close()
                    self._corpus = Corpus(self._settings, request)
                    return {"type": "ready"}
                case {"type": "list"}:
                    return {"type": "cases", "cases": self._opened().listed()}
                case {"type": "measure", "case": case}:
                    result = self._opened().measure(case, for_timing=bool(request.get("timing")))
                    return {"type": "result", "case": case} | result
                case {"type": "count", "cases": sample, "counter": counter}:
                    return {"type": "counted"} | self._opened().count(sample, counter)
                case {"type": "explain", "case": case}:
                    text = self._opened().disassembly(case, request.get("part"))
                    return {"type": "explanation", "phases": [], "disassembly": text}
            raise LabError(f"this compiler cannot answer {request.get('type')!r}")
        except LabError as error:
            return {"type": "error", "reason": str(error)}

    def close(self) -> None:
        if self._corpus:
            self._corpus.commands.close()
        self._corpus = None

    def _opened(self) -> Corpus:
        if not self._corpus:
            raise LabError("no corpus is open")
        return self._corpus


def main() -> None:
    try:
        settings = Settings(**json.loads(sys.argv[1]))
    except (IndexError, TypeError, ValueError) as error:
        sys.exit(f"The argument must be a JSON object with build, sources and compile: {error}.")
    if not Path(settings.build).is_absolute() or not Path(settings.build).is_dir():
        sys.exit(f"The build {settings.build} is not the absolute path of a folder.")
    subject = Toolchain(settings)
    hello = {
        "type": "hello",
        "protocol": 1,
        "metrics": METRICS,
        "capabilities": ["explain", "count", "timing"],
    }
    print(json.dumps(hello), flush=True)
    for line in sys.stdin:
        print(json.dumps(subject.answer(json.loads(line))), flush=True)
    subject.close()


if __name__ == "__main__":
    main()

"""A "class file" here is JSON: each method's name and descriptor, and the size of its bytecode."""

import json
import os
import random
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from hashlib import sha256
from pathlib import Path

from . import tuning

HERE = Path(__file__).parent
# Blocks 1 and 2 are a cycle with two entries. Each runs once, on average.
IRREDUCIBLE = [[0, 1, 0.5], [0, 2, 0.5], [1, 2, 0.5], [2, 1, 0.5]]


def source_hash():
    paths = [path for path in HERE.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    files = sorted((path.relative_to(HERE).as_posix(), path.read_bytes()) for path in paths)
    return sha256(b"".join(name.encode() + b"\0" + sha256(data).digest() for name, data in files)).hexdigest()


def class_files(path):
    if path.endswith(".class"):
        return {Path(path).name: Path(path).read_bytes()}
    with zipfile.ZipFile(path) as jar:
        return {name: jar.read(name) for name in jar.namelist() if name.endswith(".class")}


def misbehave(how):
    match how:
        case "exit":
            sys.exit("the last words")
        case "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "hang":
            time.sleep(600)
        case "dawdle":
            time.sleep(3)
        case "pause":
            Path("pausing").touch()
            time.sleep(0.2)
            Path("pausing").unlink()
        case "garbage":
            print("debugging, left in")
        case "flood":
            while True:
                sys.stdout.write("x" * 2**20)
        case "chatter":
            sys.stderr.write("x" * 2**22)
        case "eat":
            bytearray(2**31)
        case "fork":
            subprocess.run(["true"])
        case "loop":
            while True:
                pass
        case "suicide":
            os.kill(os.getpid(), signal.SIGKILL)
        case "environment":
            return {"status": "bailout", "reason": json.dumps(dict(os.environ))}
        case "verbose":
            return {"output": "x" * 2**22}
        case "disk":
            return {"status": "crash", "reason": "OSError: [Errno 28] No space left on device"}
        case "nan":
            return {"metrics": {"code_size": float("nan")}}
        case "endless":
            return {"flow": {"edges": [[0, 0, 1.0]], "estimates": [1.0]}}
        case "confuse":
            return {"case": "another"}
        case "bailout" | "crash" | "failed":
            return {"status": how, "reason": "as asked \0 \ud800"}
    return {}


class Compiler:
    def open(self, classes, programs=(), flags=(), fresh_profiles=(), **_):
        self.programs, self.flags, self.sizes, self.skipped = programs, flags, {}, []
        self.profiled = [Path(path).read_text() for path in fresh_profiles]
        self.pruning = tomllib.loads((HERE / "flags.toml").read_text())["ProfileExceptionHandlers"]["default"]
        self.pruning &= "-XX:-ProfileExceptionHandlers" not in flags
        for path in classes:
            for name, data in class_files(path).items():
                try:
                    self.sizes |= {f"{name[:-6]}.{method}": size for method, size in json.loads(data).items()}
                except ValueError:
                    self.skipped.append({"file": name, "reason": "truncated"})
        if missing := [program for program in programs if f"{program}.main()V" not in self.sizes]:
            return {"type": "error", "reason": f"{missing[0]} has no main method"}
        return {"type": "ready"}

    def list(self, osr, **_):
        cases = [{"case": case, "kind": "method", "size": size} for case, size in self.sizes.items()]
        cases += [{"case": f"{case}@0", "kind": "osr"} for case in self.sizes if osr and "loop" in case]
        cases += [{"case": program, "kind": "program"} for program in self.programs]
        return {"type": "cases", "cases": cases, "skipped": self.skipped}

    def profile(self, program, save):
        if self.faults(program) == ["unprofiled"]:
            return {"type": "profiled", "status": "crash", "reason": "no such native method"}
        Path(save).write_text(program)
        return {"type": "profiled", "status": "ok"}

    def measure(self, case):
        result = self.run() if case in self.programs else self.compile(case)
        for how in self.faults(case):
            result |= misbehave(how)
        return {"type": "result", "case": case, "status": "ok", **result}

    def explain(self, case):
        result = self.compile(case)
        size = result["metrics"]["code_size"]
        texts = {"AFTER_PARSING": "0 Start === [[ ]]", "MATCHING": f"0 Start === [[ ]] {size}"}
        phases = [{"name": name, "text": text} for name, text in texts.items()]
        code = f"0000  sub rsp, {size} ; {case}\n0004  ret\n"
        return {"type": "explanation", "phases": phases, "disassembly": code, "flow": result["flow"]}

    def invent(self, case):
        calls = [] if "main" in case else [[1]]
        return {"type": "invented", "calls": calls, "outcomes": [{"returned": tuning.ANSWER} for _ in calls]}

    def call(self, case, calls):
        for how in self.faults(f"call {case}"):
            misbehave(how)
        outcomes = [{"returned": tuning.ANSWER + (case in tuning.MISCOMPILED)} for _ in calls]
        return {"type": "called", "outcomes": outcomes, "entered": True}

    def faults(self, case):
        asked = [flag.partition("=")[2].split(",") for flag in self.flags if "Misbehave" in flag]
        return [how for how, where in asked if where in (case, "*")]

    def run(self):
        metrics = {"allocated_bytes": 0 if self.pruning else 24, "instructions": 1000, "deopts": 0}
        metrics["run_time"] = 0.1
        observed = [{"estimates": [1.0, 0.5], "counts": [100, 25]}]
        return {"output": f"{tuning.GREETING}\n", "exit_code": 0, "metrics": metrics, "observed": observed}

    def seconds(self, case, size):
        """Made up, with a little noise, so that no test depends on how busy the machine is."""
        return size * tuning.PACE * tuning.DRAGS.get(case, 1) * random.uniform(0.995, 1.005) / 1e6

    def compile(self, case):
        size = self.sizes[case.partition("@")[0]]
        metrics = {"code_size": size * tuning.EXPANSION, "irreducible": int("@" in case)}
        metrics |= {"bytecode_size": size, "verify_checks": size, "compile_time": self.seconds(case, size)}
        if "-XX:VerifyStrategy=naive" in self.flags:
            metrics["verify_checks"] *= size
        if "guarded" in case and self.profiled:
            metrics |= {"handlers_reached": 2, "handlers_pruned": int(self.pruning)}
            metrics["code_size"] += 0 if self.pruning else 100
        flow = {"edges": [], "estimates": [1.0]}
        if "@" in case:
            rough = "-XX:FrequencyEstimator=single-pass" in self.flags
            flow = {"edges": IRREDUCIBLE, "estimates": [1.0, 0.5, 0.75] if rough else [1.0, 1.0, 1.0]}
        return {"code_hash": f"{case} {metrics['code_size']}", "metrics": metrics, "flow": flow}


if __name__ == "__main__":
    hello = {"type": "hello", "protocol": 1, "source_hash": source_hash()}
    print(json.dumps(hello | {"capabilities": tuning.CAPABILITIES}), flush=True)
    compiler = Compiler()
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(compiler, request.pop("type"))(**request)), flush=True)

#!/usr/bin/env python3
"""A whole subject: the size of each function that gcc compiles from a folder of C files.

Run as `gcc_sizes.py GCC`. docs/subjects.md says how to register this, and docs/protocol.md has the messages.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

METRICS = [
    {"name": "function_size", "unit": "bytes", "case_minimum": 16},
    # A function that is inlined has no size of its own, but still counts here.
    {"name": "file_size", "title": "code of a file", "unit": "bytes", "case_minimum": 64},
]


def measure(source, folder, flags):
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output.o")
        command = [sys.argv[1], "-c", *flags, "-I.", f"./{source}", "-o", output]
        compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if compiled.returncode:
            return {"status": "crash", "reason": compiled.stderr}
        symbols = subprocess.check_output(["nm", "--portability", "--radix=d", output], text=True)
    functions = [row for row in map(str.split, symbols.splitlines()) if len(row) == 4 and row[1] in "tT"]
    parts = [
        {"case": name, "status": "ok", "metrics": {"function_size": int(size)}}
        for name, _, _, size in functions
    ]
    return {"status": "ok", "metrics": {"file_size": sum(int(row[3]) for row in functions)}, "parts": parts}


def programs():
    """gcc only drives these, so they are part of the build too."""
    asked = ([sys.argv[1], f"-print-prog-name={name}"] for name in ("cc1", "as"))
    names = [subprocess.check_output(command, text=True).strip() for command in asked]
    return [path for path in map(shutil.which, [*names, "nm"]) if path]


def say(**message):
    print(json.dumps(message), flush=True)


def main():
    say(type="hello", protocol=1, metrics=METRICS, files=programs())
    for request in map(json.loads, sys.stdin):
        if request["type"] == "open":
            folder, flags = Path(request["classes"][0]), request["flags"]
            say(type="ready")
        elif request["type"] == "list":
            sources = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.c"))
            say(type="cases", cases=[{"case": name, "kind": "file", "has_parts": True} for name in sources])
        elif request["type"] == "measure":
            say(type="result", case=request["case"], **measure(request["case"], folder, flags))
        else:
            say(type="error", reason=f"unknown request {request['type']}")


if __name__ == "__main__":
    main()

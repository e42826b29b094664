"""A JDK's class library as one file, which a corpus stores so that workers need no JDK."""

import subprocess
import sys
from pathlib import Path

from lab.errors import LabError
from lab.subjects.cache import cached
from lab.subjects.contents import identify
from lab.subjects.corpus.classpath import read_file
from lab.subjects.source.tree import Source

SUFFIX = ".library"


def read(path: Path) -> bytes:
    """`path` is a JDK's folder, or a library that was packed elsewhere."""
    if path.is_file():
        return read_file(path)
    if not (path / "lib/modules").is_file():
        raise LabError(f"{path} is not the folder of a JDK: it has no lib/modules.")
    stamps = [
        (str(it.resolve()), it.stat().st_size, it.stat().st_mtime_ns)
        for it in sorted(path.glob("lib/*"))
        if it.is_file()
    ]
    return cached(
        identify([Source.installed().hash, stamps]) + SUFFIX, lambda file: _pack(path, file)
    ).read_bytes()


def _pack(folder: Path, file: Path) -> None:
    command = [sys.executable, "-P", "-m", "lab.compiler.packing", str(folder), str(file)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise LabError(f"{done.stderr.strip()}.")

"""Compiles Java with the real javac, and runs it on the real JVM or on ours."""

import hashlib
import io
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.flags import Flags
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm import CORE_LIBRARY
from lab.compiler.vm.vm import VM
from tests.needs import require

CACHE = Path(__file__).parent.parent / ".javac_cache"
SYSTEM_JARS = Path("/usr/share/java")
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class Outcome(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


def tool(name):
    return require(shutil.which("javac") and shutil.which(name), "needs a JDK, 17 or later")


def system_jar(name):
    jar = SYSTEM_JARS / f"{name}.jar"
    require(jar.exists(), f"needs {jar}")
    return jar


def compile_java(*sources, classpath=(), options=("--release", "17")):
    """The folder of classes for these source texts. It is cached between runs, so leave it as it is."""
    javac = Path(tool("javac")).resolve()
    options = [*options, *(["-cp", _joined(classpath)] if classpath else [])]
    folder = CACHE / hashlib.sha256(repr((javac, options, sources)).encode()).hexdigest()[:24]
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            classes = Path(scratch, "classes")
            files = [_write_source(Path(scratch, str(n)), source) for n, source in enumerate(sources)]
            command = [javac, *(f"-J{flag}" for flag in QUICK_START), *options, "-encoding", "UTF-8"]
            done = subprocess.run([*command, "-d", classes, *files], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            try:
                classes.rename(folder)
            except OSError:
                assert folder.exists()  # Another test process was first.
    return folder


def _write_source(folder, source):
    public = re.search(r"^public (?:\w+ )*?(?:class|@?interface|enum|record) (\w+)", source, re.MULTILINE)
    folder.mkdir()
    file = folder / f"{public[1] if public else 'Source'}.java"
    file.write_text(source, encoding="utf-8")
    return file


def _joined(paths):
    return ":".join(map(str, paths))


def run_java(paths, main, *args, options=(), java=None):
    command = [
        java or tool("java"),
        *QUICK_START,
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
        *options,
    ]
    command += ["-cp", _joined(paths), main, *args]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    return Outcome(done.returncode, done.stdout, done.stderr)


def new_hierarchy(paths):
    return Hierarchy(ClassPath([CORE_LIBRARY]), ClassPath(paths))


def new_vm(paths, *flags):
    """A VM that only interprets, and writes to `vm.stdout.getvalue()`."""
    return VM(new_hierarchy(paths), Flags(flags), io.StringIO(), io.StringIO())


def run_main(vm, main, *args):
    return Outcome(vm.run_main(main, args), vm.stdout.getvalue(), vm.stderr.getvalue())

"""Compile a patch's own IR tests, where its diff changed their sources and left their jar as it was.

The subject cannot, since it may start no process. javac runs none of the patch's code, and is sandboxed too.
"""

import io
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

from lab.settings import settings
from lab.subjects.sandbox.confinement import Sandbox
from lab.subjects.sandbox.process import Process
from lab.subjects.source.archives import DAMAGE
from lab.subjects.source.tree import FOLDER, Source

PACKAGE = "jitlab/suite/"
UNBUILT = f"{PACKAGE}*@test"
"""The case that the subject lists, and fails, in place of tests that could not be compiled."""

_JAR, _SOURCES, _ANNOTATIONS = "irtest/suite.jar", "irtest/suite/", "irtest/annotations/"
_OUTPUT = "built-tests"

# The address space is capped, and a JVM reserves gigabytes unless it is told not to.
_JAVAC = (
    "javac -J-Xmx256m -J-XX:CompressedClassSpaceSize=64m -J-XX:ReservedCodeCacheSize=32m "
    "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -proc:none"
)
_SCRIPT = f'{_JAVAC} -d {_OUTPUT} "$@" >{_OUTPUT}/errors.txt 2>&1 && rm {_OUTPUT}/errors.txt; echo'


def build_own_tests(source: Source, root: Path) -> None:
    """`root` is where the source was written. Without javac this does nothing, and the subject says so."""
    if _JAR not in source.files or _jar_is_current(source) or not shutil.which("javac", path=os.defpath):
        return
    # The annotations too, since a diff may add an IRNode.
    names = [name for name in source.files if name.startswith((_SOURCES, _ANNOTATIONS))]
    files = sorted(f"{FOLDER}/{name}" for name in names if name.endswith(".java"))
    (root / _OUTPUT).mkdir()
    sandbox = Sandbox(root, settings().subject_megabytes)
    command = ["sh", "-c", _SCRIPT, "javac", *files]
    with closing(Process(command, {"MALLOC_ARENA_MAX": "2"}, sandbox)) as process:
        process.exchange(b"", settings().case_seconds)


def _jar_is_current(source: Source) -> bool:
    files = {
        name.removeprefix(_SOURCES): data
        for name, data in source.files.items()
        if name.startswith(_SOURCES) and name.endswith(".java")
    }
    try:
        with zipfile.ZipFile(io.BytesIO(source.files[_JAR])) as jar:
            sizes = {
                entry.filename: entry.file_size
                for entry in jar.infolist()
                if entry.filename.endswith(".java")
            }
            # Sizes first, so that a patch's jar cannot make the worker unpack more than the sources.
            return sizes == {name: len(data) for name, data in files.items()} and all(
                jar.read(name) == data for name, data in files.items()
            )
    except DAMAGE:
        return False

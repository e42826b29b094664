"""The compiler's own tests. They are part of its source, so a patch brings its own.

The jar holds the sources that it was built from. Where a diff has changed them and not the jar, the worker
compiles them before it starts the subject. If it could not, the old jar is never run in their place.
"""

import zipfile
from pathlib import Path

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.errors import InputError

SOURCES = Path(__file__).with_name("suite")
JAR = Path(__file__).with_name("suite.jar")
PACKAGE = "jitlab/suite/"

_BUILT_BY_WORKER = Path(__file__).parents[3] / "built-tests"


def load() -> ClassPath:
    if _jar_is_current():
        return ClassPath([JAR])
    if (errors := _BUILT_BY_WORKER / "errors.txt").exists():
        raise InputError(f"the tests do not compile:\n{errors.read_text('utf-8', 'replace')}")
    if not _BUILT_BY_WORKER.exists():
        raise InputError(
            f"the tests' sources have changed since {JAR.name} was built, and this worker has no javac. "
            "Run `python scripts/build_jars.py`, and make the diff with `git diff --binary`"
        )
    return ClassPath([_BUILT_BY_WORKER])


def _jar_is_current() -> bool:
    files = {file.relative_to(SOURCES).as_posix(): file.read_bytes() for file in SOURCES.rglob("*.java")}
    with zipfile.ZipFile(JAR) as jar:
        return files == {name: jar.read(name) for name in jar.namelist() if name.endswith(".java")}

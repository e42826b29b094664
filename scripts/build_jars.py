"""Rebuilds the committed jars from their Java sources. The same javac always gives the same bytes."""

import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from lab.compiler import irtest
from lab.compiler.irtest import own
from lab.compiler.vm import AMENDMENTS, CORE_LIBRARY
from lab.subjects.hotspot import warmth

ROOT = Path(__file__).resolve().parent.parent


class Jar(NamedTuple):
    path: Path
    sources: Path
    options: tuple[str, ...]


# With no JDK on its boot class path, javac proves that the core library refers only to itself.
CORE = Jar(
    CORE_LIBRARY, CORE_LIBRARY.with_suffix(""), ("-source", "8", "-target", "8", "-bootclasspath", ".")
)
PROGRAMS = Jar(ROOT / "lab/corpora/programs.jar", ROOT / "lab/corpora/programs", ("--release", "17"))
EVERYDAY = Jar(ROOT / "lab/corpora/everyday.jar", ROOT / "lab/corpora/everyday", ("--release", "17"))
ANNOTATIONS = Jar(irtest.ANNOTATIONS, irtest.ANNOTATIONS.with_suffix(""), ("--release", "8"))
SUITE = Jar(own.JAR, own.SOURCES, ("--release", "17", "-cp", str(ANNOTATIONS.path)))
WARM = Jar(warmth.JAR, warmth.JAR.with_suffix(""), ("--release", "8"))
_AMENDING = AMENDMENTS.with_suffix("")
JDK = Jar(AMENDMENTS, _AMENDING, ("--patch-module", f"java.base={_AMENDING}", "-XDstringConcat=inline"))
JARS = (CORE, JDK, PROGRAMS, EVERYDAY, ANNOTATIONS, SUITE, WARM)


def contents(jar: Jar, javac: str = "javac") -> dict[str, bytes]:
    """The classes, each program's expected output, and the IR tests' sources, which show what is stale."""
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted(jar.sources.rglob("*.java"))
        command = [javac, *jar.options, "-encoding", "UTF-8", "-proc:none", "-d", folder]
        subprocess.run([*command, *map(str, sources)], check=True, cwd=folder)
        files = {file.relative_to(folder): file for file in Path(folder).rglob("*.class")}
        files |= {file.relative_to(jar.sources.parent): file for file in jar.sources.glob("*.expected")}
        files |= {file.relative_to(jar.sources): file for file in sources if jar.path.name == SUITE.path.name}
        return {name.as_posix(): file.read_bytes() for name, file in files.items()}


def build(jar: Jar) -> None:
    files = contents(jar)
    # Stored, because compressed bytes depend on the version of zlib.
    with zipfile.ZipFile(jar.path, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data)


if __name__ == "__main__":
    for each in JARS:
        build(each)

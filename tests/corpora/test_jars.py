"""The committed jars are what their sources build."""

import zipfile

import pytest

from lab.compiler.classfile.reader import read_class
from scripts.build_jars import JARS, PROGRAMS, build, contents
from tests.java import compile_java, tool
from tests.needs import require


def meaning(name, data):
    """What a file says. The order of the constant pool and of attributes varies with javac's update."""
    if not name.endswith(".class"):
        return data
    file = read_class(data)
    methods = {
        key: (
            method.access,
            method.annotations,
            method.code and (method.code.instructions, method.code.handlers, method.code.lines),
        )
        for key, method in file.methods.items()
    }
    # As text, since a NaN constant is not equal to itself.
    return repr((file.access, file.superclass, file.interfaces, file.fields, sorted(methods.items())))


def javac_17():
    version = compile_java("class A {}", options=()).joinpath("A.class").read_bytes()[7] - 44
    require(version == 17, "the jars are built by javac 17")
    return tool("javac")


@pytest.mark.parametrize("jar", JARS, ids=lambda jar: jar.path.name)
def test_a_jar_matches_its_sources(jar):
    built = {name: meaning(name, data) for name, data in contents(jar, javac_17()).items()}
    with zipfile.ZipFile(jar.path) as archive:
        committed = {name: meaning(name, archive.read(name)) for name in archive.namelist()}
    stale = [name for name in built | committed if built.get(name) != committed.get(name)]
    assert not stale, "run `python scripts/build_jars.py`"


def test_a_jar_holds_nothing_of_when_it_was_built(tmp_path):
    tool("javac")
    (tmp_path / "A.java").write_text("class A {} class B {}")
    build(PROGRAMS._replace(path=tmp_path / "a.jar", sources=tmp_path))
    with zipfile.ZipFile(tmp_path / "a.jar") as archive:
        entries = [(entry.filename, entry.date_time[0], entry.compress_type) for entry in archive.infolist()]
    assert entries == [("A.class", 1980, zipfile.ZIP_STORED), ("B.class", 1980, zipfile.ZIP_STORED)]

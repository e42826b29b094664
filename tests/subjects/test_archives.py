import io
import os
import random
import zipfile
from contextlib import suppress

import pytest

from lab.compiler.classfile.classpath import ClassPath, Skipped
from lab.errors import LabError
from lab.subjects.corpus import classpath, files
from lab.subjects.source.archives import zipped
from lab.subjects.source.own_tests import build_own_tests
from lab.subjects.source.tree import Source

METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
CONTENT = b"int main() { return 0; }\n" * 20


def saved(tmp_path, data):
    (path := tmp_path / "upload.zip").write_bytes(data)
    return path


def packed(method, *names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), CONTENT, method)
    return buffer.getvalue()


def damaged(method, first, *others):
    """The first member's compressed bytes are spoiled."""
    data, start = packed(method, first, *others), 30 + len(first) + 4
    return data[:start] + b"\xff" * 16 + data[start + 16 :]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("read", "names"),
    [
        (files.read, ["a.c"]),
        (classpath.read_element, ["A.expected", "A.class"]),
        (classpath.read_element, ["BOOT-INF/lib/a.jar"]),
    ],
)
def test_a_damaged_member_is_refused(tmp_path, method, read, names):
    with pytest.raises(LabError, match=r"upload\.zip is not a"):
        read(saved(tmp_path, damaged(method, *names)))


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_class_is_skipped(tmp_path, method):
    [skipped] = ClassPath([saved(tmp_path, damaged(method, "A.class"))]).classes()
    assert isinstance(skipped, Skipped)
    assert "cannot be unpacked" in skipped.reason


@pytest.mark.parametrize("method", METHODS)
def test_a_patchs_damaged_jar_of_tests_is_only_out_of_date(tmp_path, method, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    source = Source({"irtest/suite.jar": damaged(method, "A.java"), "irtest/suite/A.java": CONTENT})
    build_own_tests(source, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_no_damage_gives_another_error_or_other_content(tmp_path, method):
    rng, whole = random.Random(method), packed(method, "a.c", "b/c.c")
    for _ in range(300):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        with (
            suppress(LabError),
            zipfile.ZipFile(io.BytesIO(files.read(saved(tmp_path, data))[0].data)) as kept,
        ):
            assert {kept.read(name) for name in kept.namelist()} == {CONTENT}


def test_names_are_read_as_unzip_reads_them(tmp_path):
    names = ["./", "./a.c", "a.c", "/b.c", "c//d.c", "e\\", "e\\f.c", "./.git/config", "g/.hidden"]
    _, found = files.read(saved(tmp_path, zipped((name, b"") for name in names)))
    assert found == ["a.c", "b.c", "c/d.c", "e/f.c"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["src", "./src/deep/b.c"], "'src' is both a file and a folder"),
        (["é" * 128], "a name may have 255 bytes"),
        (["folder/" * 200 + "a.c"], "and a path 768"),
        (["a.c", "../b.c"], r"has `\.\.`"),
        (["a.c", "./a.c"], "two different files called 'a.c'"),
    ],
)
def test_what_a_worker_could_not_unpack_is_refused(tmp_path, names, cause):
    with pytest.raises(LabError, match=cause):
        files.read(saved(tmp_path, zipped((name, name.encode()) for name in names)))


def test_a_folder_with_a_name_that_is_not_utf8_is_refused(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.c")).touch()
    except OSError:
        pytest.skip("this file system has only UTF-8 names")
    with pytest.raises(LabError, match="its name is not UTF-8"):
        files.read(tmp_path)


@pytest.mark.parametrize("top", ["BOOT-INF", "WEB-INF"])
def test_an_applications_libraries_are_found_packed_or_not(tmp_path, top):
    libraries = {name: zipped([(f"{name}.class", b"")]) for name in ("a.jar", "b.jar")}
    own = [
        (f"{top}/classes/p/App.class", b""),
        (f"{top}/classes/p/App.expected", b"done"),
        ("tools/c.jar", b""),
    ]
    data = zipped([*own, *((f"{top}/lib/{name}", jar) for name, jar in libraries.items())])
    files.unpack(data, tmp_path / "exploded")
    for path in (saved(tmp_path, data), tmp_path / "exploded"):
        element = classpath.read_element(path)
        assert {each.name: each.data for each in element.libraries} == libraries
        assert element.expected == {"p/App": "done"}


def test_libraries_count_towards_the_limit_together(tmp_path, monkeypatch):
    monkeypatch.setattr(classpath, "MAX_UNPACKED_BYTES", 2**20)
    library = zipped([("A.class", bytes(600_000))])
    with pytest.raises(LabError, match=r"upload\.zip unpacks to more"):
        classpath.read_element(saved(tmp_path, zipped((f"BOOT-INF/lib/{n}.jar", library) for n in "ab")))

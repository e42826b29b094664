import os
import shutil

import pytest

from lab.subjects.cache import cached
from lab.subjects.kinds import jit
from lab.subjects.source.tree import Source


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", str(tmp_path))


def test_a_write_that_fails_leaves_nothing_and_one_that_succeeds_is_kept():
    def half(path):
        path.write_text("ha")
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        cached("a", half)
    cached("a", lambda path: path.write_text("whole"))
    assert cached("a", half).read_text() == "whole"


def test_what_was_not_used_for_long_is_dropped():
    old, used = cached("old", os.mkdir), cached("used", os.mkdir)
    for path in (old, used):
        os.utime(path, (0, 0))
    cached("used", os.mkdir)
    cached("new", os.mkdir)
    assert (old.exists(), used.exists()) == (False, True)


def test_a_compiler_takes_bytecode_from_the_last_one_for_the_files_that_are_the_same():
    def bytecode(**texts):
        source = Source({f"{name}.py": text.encode() for name, text in texts.items()})
        [root] = jit.installed(source.hash, lambda: source).readable
        return {
            path.name.partition(".")[0]: path.stat().st_mtime_ns for path in root.rglob("compiler/*/*.pyc")
        }

    first, second = bytecode(same="x = 1", edited="x = 1"), bytecode(same="x = 1", edited="x = 2", new="")
    assert {name: made == first.get(name) for name, made in second.items()} == {
        "same": True,
        "edited": False,
        "new": False,
    }


def test_a_compiler_takes_no_bytecode_from_an_upload_that_looks_like_one():
    def installed(**texts):
        source = Source({f"{name}.py": text.encode() for name, text in texts.items()})
        return jit.installed(source.hash, lambda: source).readable[0]

    first = installed(same="x = 1")
    upload = cached("upload.files", lambda path: shutil.copytree(first, path))
    [bytecode] = upload.rglob("compiler/*/same.*.pyc")
    bytecode.write_bytes(bytecode.read_bytes() + b"not the lab's")
    os.utime(first, (upload.stat().st_mtime - 60,) * 2)

    [made] = installed(same="x = 1", new="").rglob("compiler/*/same.*.pyc")
    assert b"not the lab's" not in made.read_bytes()

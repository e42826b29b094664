import subprocess

import pytest

from lab.errors import LabError
from lab.subjects import diffs
from lab.subjects.source import Source

OLD = "one = 1\ntwo = 2\n\nthree = 3\n\n\nfour = 4\n"
NEW = OLD.replace("= 2", "= 22")
SOURCE = Source({"a.py": OLD.encode()})
HUNK = "@@ -1,5 +1,5 @@\n one = 1\n-two = 2\n+two = 22\n \n three = 3\n \n"
CLEAN = f"--- a/lab/compiler/a.py\n+++ b/lab/compiler/a.py\n{HUNK}"


def applied(text, source=SOURCE):
    return diffs.apply(source, diffs.normalize(text))


def creating(path, mode="100644", content="x"):
    header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n"
    return f"{header}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{content}\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\n")[:-1],
        CLEAN[:-1],
        CLEAN.strip(),
        CLEAN.replace("\n \n", "\n\n"),
        f"Try this:\n\n```diff\n{CLEAN}```\n",
    ],
)
def test_however_it_was_saved_or_pasted(saved):
    assert applied(saved) == (Source({"a.py": NEW.encode()}), [])


@pytest.mark.parametrize(
    "command",
    [
        "git diff HEAD~1",
        "git diff --no-prefix HEAD~1",
        "git show",
        "git format-patch -1 --stdout",
        "diff -u lab/compiler/a.py.orig lab/compiler/a.py",
        "diff -u ./lab/compiler/a.py.orig ./lab/compiler/a.py",
    ],
)
def test_whichever_tool_wrote_it(checkout, command):
    path = checkout.root / "lab/compiler/a.py"
    for text in (OLD, NEW):
        path.write_text(text)
        path.with_suffix(".py.orig").write_text(OLD)
        checkout.commit("A step")
    diff = subprocess.run(command.split(), cwd=checkout.root, capture_output=True, text=True).stdout
    assert applied(diff)[0].files == {"a.py": NEW.encode()}


def test_files_outside_the_compiler_are_skipped_and_new_ones_inside_are_made():
    source, skipped = applied(creating("lab/__init__.py") + creating("lab/compiler/opt/new.py"))
    assert (source.files["opt/new.py"], skipped) == (b"x\n", ["lab/__init__.py"])


def test_it_applies_when_the_temporary_folder_is_inside_a_repository(checkout, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(checkout.root))
    assert applied(creating("lab/compiler/new.py"))[0].files["new.py"] == b"x\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hello", "not a unified diff"),
        (CLEAN.replace("-two", "two"), "not a unified diff: corrupt patch"),
        (CLEAN.replace("one", "uno"), "does not apply"),
        (CLEAN.replace("a.py", "b.py"), "does not apply: lab/compiler/b.py: No such file"),
        (CLEAN.replace("= 22", "= 2"), "changes nothing"),
        (creating("README.md"), "changes nothing under lab/compiler, only README.md"),
        (creating("lab/compiler/link", "120000", "a.py"), "symbolic link"),
        (creating("lab/compiler/../../../escaped"), "invalid path"),
        pytest.param("x" * (diffs.MAX_DIFF_BYTES + 1), "limit of 8 MB", id="too large"),
    ],
)
def test_refusals(text, message, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(LabError, match=message):
        applied(text)
    assert not list(tmp_path.iterdir())

import subprocess

import pytest

from lab.errors import LabError
from lab.subjects.source import diffs
from lab.subjects.source.tree import Source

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
        CLEAN.replace("\n", "\r"),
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
        pytest.param(CLEAN.replace("22", "\ud800"), "not UTF-8", id="lone surrogate"),
        (creating("lab/compiler/a\x1b.py"), "cannot be the path"),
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


def output(checkout, *arguments):
    """With its line ends as they are."""
    return subprocess.check_output(["git", *arguments], cwd=checkout.root).decode()


def compiler_of(checkout):
    return Source.read(checkout.root / "lab/compiler")


@pytest.mark.parametrize(
    "options", ["", "-U0", "--no-prefix", "--attach", "--cover-letter --interdiff=HEAD~1"]
)
@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(["seq 30 > new.py", "mv new.py newer.py"], id="add, rename"),
        pytest.param(["sed -i.o '9a x' a.py; rm a.py.o", "mv a.py b.py"], id="edit, rename"),
        pytest.param(["echo x >> a.py", "rm a.py"], id="edit, delete"),
        pytest.param(["mv a.py b.py", "echo x > a.py", "echo y >> b.py"], id="rename, reuse the name"),
        pytest.param(["echo x >> ../../README.md", "echo x >> a.py"], id="outside, inside"),
        pytest.param(["mv a.py '../a[1].py'; echo x >> tuning.py"], id="out"),
        pytest.param(["mv a.py ../__init__.py"], id="out, to a file that the lab makes"),
        pytest.param(["mv a.py ../a.py", "echo x >> ../a.py", "mv ../a.py b.py"], id="out, edit, back"),
        pytest.param(["seq 99 > ../c.py", "mv ../c.py c.py"], id="add outside, in"),
        pytest.param([r"printf 'a\r\nb\r\n' > w.py", r"printf 'a\r\nc\r\nb\r\n' > w.py"], id="CRLF"),
        pytest.param([r"printf '\0\1' > x.jar", r"printf '\0\2' > x.jar"], id="binary"),
    ],
)
def test_a_series_gives_the_tree_of_its_last_commit(checkout, steps, options):
    def step(command):
        subprocess.run(command, shell=True, check=True, cwd=checkout.root / "lab/compiler")
        return checkout.commit("Größer\n\nFrom now on.")

    base, before = step("seq 30 > a.py"), compiler_of(checkout)
    for command in steps:
        step(command)
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    series = output(checkout, *identity, "format-patch", "--stdout", *options.split(), base)
    assert applied(series, before)[0] == compiler_of(checkout)
    assert applied(series.replace("\n", "\r\n"), before)[0] == compiler_of(checkout)


@pytest.mark.parametrize(
    ("hunk", "result"),
    [
        ("@@ -0,0 +1 @@\n+new\n", "new\na\nb\na\n"),
        ("@@ -2,0 +3 @@\n+new\n", "a\nb\nnew\na\n"),
        ("@@ -2,0 +3 @@\n+new\n  \n", "a\nb\nnew\na\n"),
        ("@@ -1 +1 @@\n-a\n+new\n", "new\nb\na\n"),
    ],
)
def test_a_hunk_without_context_lands_on_its_line(hunk, result):
    patched, _ = applied(CLEAN.replace(HUNK, hunk), Source({"a.py": b"a\nb\na\n"}))
    assert patched.files == {"a.py": result.encode()}


def test_a_hunk_for_the_end_of_a_file_that_has_since_grown_is_refused():
    appending = CLEAN.replace(HUNK, "@@ -2 +2,2 @@\n two = 2\n+last\n")
    with pytest.raises(LabError, match="does not apply"):
        applied(appending + creating("lab/compiler/new.py"))


@pytest.mark.parametrize("ends", [None, "\n", "\r\n"])
def test_each_file_keeps_its_line_ends(ends):
    diff = CLEAN + CLEAN.replace("a.py", "w.py").replace(HUNK, HUNK.replace("\n", "\r\n").replace("@\r", "@"))
    saved = diff.replace("\r\n", "\n").replace("\n", ends) if ends else diff

    def both(text):
        return Source({"a.py": text.encode(), "w.py": text.replace("\n", "\r\n").encode()})

    assert applied(saved, both(OLD))[0] == both(NEW)


def test_a_diff_may_change_only_line_ends():
    diff = CLEAN.replace(HUNK, "@@ -1 +1 @@\n-a\r\n+a\n")
    assert applied(diff, Source({"a.py": b"a\r\n"}))[0].files == {"a.py": b"a\n"}


def renaming(old, new):
    return f"diff --git a/{old} b/{new}\nsimilarity index 100%\nrename from {old}\nrename to {new}\n"


def series(*commits):
    return "".join(f"From {'0' * 40} Mon Sep 17 00:00:00 2001\nSubject: A step\n\n---\n{c}" for c in commits)


def test_a_file_that_moves_in_needs_its_content():
    with pytest.raises(LabError, match=r"lab/b.py: No such file.*--no-renames"):
        applied(renaming("lab/b.py", "lab/compiler/b.py"))


def test_a_series_cannot_put_a_link_in_the_place_of_the_compiler(tmp_path):
    (tmp_path / "other.py").touch()
    link = creating("lab/compiler/link", "120000", tmp_path) + "\\ No newline at end of file\n"
    move = renaming("lab/compiler/link", "lab/compiler") + "old mode 120000\nnew mode 120000\n"
    with pytest.raises(LabError, match="lab/compiler is a symbolic link"):
        applied(series(link, renaming("lab/compiler/a.py", "a.py"), move))


def test_a_series_has_a_limit():
    with pytest.raises(LabError, match="limit of 500 commits"):
        applied(series(*[CLEAN] * 501))

"""`lab compare` from end to end. It starts real Celery workers, on each database and its broker."""

import json
import shutil
import zipfile

import pytest

from lab.service.catalog.corpora import BUNDLED_JAR
from tests.compiler.sessions import needs_x86
from tests.scripted.fixtures import CASES, only_sqlite, write_jar


@pytest.fixture
def lab(scripted_lab, command):
    return command


@only_sqlite
def test_a_broken_import_fails_its_job_and_the_next_job_finds_its_regression(lab, checkout, tmp_path):
    (tmp_path / "broken.diff").write_text(checkout.diff("EXPANSION = 4", "import no_such_module"))
    code, out, _ = lab("compare", "--diff", tmp_path / "broken.diff")
    assert code == 2
    assert "Traceback (most recent call last)" in out
    assert "No module named 'no_such_module'" in out

    arguments = "compare", "--corpus", "programs", "--flag=-XX:-ProfileExceptionHandlers"
    code, out, err = lab(*arguments)
    assert code == 1
    assert out.startswith("Regression: pruning rate 50% → 0%; code size +3.89%")
    assert "Using the local lab" in err

    code, out, _ = lab(*arguments, "--format", "json")
    report = json.loads(out)
    assert (code, report["verdict"], report["cases"]["compared"], report["cases"]["failed"]) == (
        1,
        "regression",
        CASES,
        0,
    )
    assert {"base": 2568, "candidate": 2668, "verdict": "regression"}.items() <= report["metrics"][
        "code_size"
    ].items()

    code, out, _ = lab(*arguments, "--format", "markdown")
    assert code == 1
    assert "| code_size | lower | 2,568 bytes | 2,668 bytes | +3.89% | regression |" in out


def test_uncommitted_work_that_only_edits_a_comment_changes_nothing(lab, checkout):
    checkout.edit("# Bytes of", "# The bytes of")
    code, out, err = lab("compare", "--worktree")
    assert (code, out.splitlines()[0]) == (0, f"No exact difference in {CASES} cases.")
    assert "Warning" not in err, "Celery has one for root"


@only_sqlite
def test_bad_input_exits_with_2_and_one_message(lab, tmp_path):
    (tmp_path / "empty.diff").write_text("\n")
    (tmp_path / "wide.diff").write_text("--- a", encoding="utf-16")
    (tmp_path / "notes.jar").write_text("not a jar")
    for arguments, message in [
        (["compare", "--flag=-XX:-Round"], "Unknown flag Round. Did you mean Rounds?"),
        (["compare", "--worktree"], "has no uncommitted change"),
        (["compare", "--worktree", "--rev", "main"], "neither --diff nor --rev"),
        (["compare", "--diff", tmp_path / "absent.diff"], "No such file"),
        (["compare", "--diff", tmp_path / "empty.diff"], "is empty"),
        (["compare", "--diff", tmp_path / "wide.diff"], "is not UTF-8"),
        (["corpus", "add", "notes", tmp_path / "notes.jar"], "notes.jar is not a jar"),
    ]:
        code, out, err = lab(*arguments)
        [error] = [line for line in err.splitlines() if not line.startswith("Using")]
        assert (code, out) == (2, "")
        assert message in error


@only_sqlite
def test_corpus_add_warns_of_what_it_skipped(lab, tmp_path):
    first = write_jar(tmp_path / "a.jar", {"A.class": {"loop()V": 9}, "Bad.class": "{"})
    second = write_jar(tmp_path / "b.jar", {"B.class": {"main()V": 9}})
    code, out, err = lab("corpus", "add", "mine", f"{first}:{second}", "--main", "B", "--osr", "--nightly")
    assert (code, out) == (0, "mine v1: 4 cases, 1 program\n")
    assert "Skipped Bad.class: truncated" in err


@only_sqlite
@pytest.mark.slow
def test_the_real_compiler_on_the_bundled_programs(command, real_checkout, tmp_path):
    code, out, _ = command("compare", "--corpus", "programs", "--flag=-XX:-ProfileExceptionHandlers")
    headline = out.splitlines()[0]
    assert code == 1
    assert "pruning rate" in headline
    assert "code size" in headline
    assert "failed" not in headline

    real_checkout.edit("# The compiler's flags.", "# The flags of the compiler.", "flags.toml")
    code, out, _ = command("compare", "--worktree")
    assert code == 0
    assert out.startswith("No exact difference")

    with zipfile.ZipFile(BUNDLED_JAR) as jar:
        whole = jar.read(next(name for name in jar.namelist() if name.endswith(".class")))
    (tmp_path / "Cut.class").write_bytes(whole[:50])
    code, _, err = command("corpus", "add", "cut", tmp_path / "Cut.class")
    assert code == 2
    assert "Cut.class: truncated" in err

    with zipfile.ZipFile(shutil.copy(BUNDLED_JAR, tmp_path / "mixed.jar"), "a") as jar:
        jar.write(tmp_path / "Cut.class", "Cut.class")
    code, _, err = command("corpus", "add", "mixed", tmp_path / "mixed.jar")
    assert code == 0
    assert "Cut.class: truncated" in err


@needs_x86
@only_sqlite
def test_a_miscompile_is_a_failure_however_small_its_code(command, real_checkout, tmp_path):
    with zipfile.ZipFile(BUNDLED_JAR) as bundled:
        files = {
            name: bundled.read(name) for name in bundled.namelist() if name.startswith("programs/Hashes")
        }
    command("corpus", "add", "hashes", write_jar(tmp_path / "hashes.jar", files), "--main", "programs.Hashes")
    real_checkout.edit(
        "if self.distance() == 0 else", "if self.distance() in (0, 15, 16) else", "ir/integers.py"
    )

    code, out, _ = command("compare", "--worktree", "--corpus", "hashes", "--format", "json")
    report = json.loads(out)
    assert (code, report["verdict"], report["cases"]["failed"]) == (1, "regression", 1)
    assert (report["changes"][0]["case"], report["changes"][0]["status"]) == ("programs/Hashes", "wrong")
    assert report["metrics"]["code_size"]["candidate"] < report["metrics"]["code_size"]["base"]

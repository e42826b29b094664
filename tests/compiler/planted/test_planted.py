"""The diffs in this folder are patches to try the lab on: four miscompiles, and one correct rewrite."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lab import compiler
from tests.compiler.sessions import needs_x86
from tests.java import compile_java, run_java

HERE = Path(__file__).parent

WRONG_ANSWERS = {
    "arrays-are-invariant": {"stores true"},
    "float-equals-itself": {"equalsItself true"},
    "multiply-by-shifts": set(),
    "shift-sum-wraps": {"shiftTwice 256"},
    "times-31-is-33": {"times31 33"},
}


@pytest.fixture(params=sorted({diff.stem for diff in HERE.glob("*.diff")} | set(WRONG_ANSWERS)))
def name(request):
    return request.param


@pytest.fixture
def patched(name, tmp_path):
    """A folder from which `lab.compiler` imports with the diff applied."""
    # With its bytecode, so that Python compiles only what the diff changes.
    shutil.copytree(Path(compiler.__file__).parent, tmp_path / "lab/compiler")
    (tmp_path / "lab/__init__.py").touch()
    # Below the top of a checkout, git apply would change nothing and succeed.
    environment = os.environ | {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)}
    subprocess.run(["git", "apply", HERE / f"{name}.diff"], cwd=tmp_path, env=environment, check=True)
    return tmp_path


@pytest.fixture(scope="module")
def classes():
    return compile_java((HERE / "Witnesses.java").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def right_answers(classes):
    return set(run_java([classes], "Witnesses").stdout.splitlines())


def test_it_applies(patched):
    installed = Path(compiler.__file__).parent
    files = (patched / "lab/compiler/ir").glob("*.py")
    assert any(file.read_bytes() != (installed / "ir" / file.name).read_bytes() for file in files)


@needs_x86
def test_it_changes_its_own_witness_and_no_other(name, patched, classes, right_answers):
    requests = [
        {"type": "open", "classes": [str(classes)], "programs": ["Witnesses"]},
        {"type": "measure", "case": "Witnesses"},
    ]
    replies = subprocess.check_output(
        [sys.executable, "-m", "lab.compiler.subject"],
        input="".join(json.dumps(request) + "\n" for request in requests),
        cwd=patched,
        text=True,
    )
    answers = set(json.loads(replies.splitlines()[-1])["output"].splitlines())
    assert len(answers) == len(right_answers)
    assert answers - right_answers == WRONG_ANSWERS[name]

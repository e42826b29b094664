import shutil
import subprocess
import sys

import pytest

from tests.needs import require


@pytest.fixture(autouse=True)
def _gcc():
    require(sys.platform == "linux" and shutil.which("gcc") and shutil.which("nm"), "needs gcc, making ELF")


@pytest.fixture
def gcc(tmp_path):
    """Compiles a text, and returns the path of the object file."""

    def gcc(text, *flags, name="a.c"):
        (tmp_path / name).write_text(text)
        subprocess.run(["gcc", "-c", *flags, name, "-o", f"{name}.o"], cwd=tmp_path, check=True)
        return tmp_path / f"{name}.o"

    return gcc

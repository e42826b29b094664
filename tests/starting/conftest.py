"""These tests start the lab as a user does, in processes of its own, with the real compiler."""

import shutil
import zipfile

import pytest

from lab.service.corpora import BUNDLED_JAR
from lab.subjects.source import FOLDER, INSTALLED
from tests.scripted.fixtures import Checkout


@pytest.fixture
def real_checkout(tmp_path):
    """The compiler as it is on disk, committed, so that a test does not depend on what has been."""
    checkout = Checkout(tmp_path / "checkout")
    shutil.copytree(INSTALLED, checkout.root / FOLDER, ignore=shutil.ignore_patterns("__pycache__"))
    checkout.git("init", "--quiet", "--initial-branch=main")
    checkout.commit("Write a compiler")
    return checkout


@pytest.fixture
def small_jar(tmp_path):
    """One of the bundled programs, which has handlers that are never entered."""
    path = tmp_path / "resources.jar"
    with zipfile.ZipFile(BUNDLED_JAR) as bundled, zipfile.ZipFile(path, "w") as jar:
        for name in bundled.namelist():
            if name.startswith("programs/Resources"):
                jar.writestr(name, bundled.read(name))
    return path

"""These tests start the lab as a user does, in processes of its own, with the real compiler."""

import zipfile

import pytest

from lab.service.catalog.corpora import BUNDLED_JAR


@pytest.fixture
def small_jar(tmp_path):
    """One of the bundled programs, which has handlers that are never entered."""
    path = tmp_path / "resources.jar"
    with zipfile.ZipFile(BUNDLED_JAR) as bundled, zipfile.ZipFile(path, "w") as jar:
        for name in bundled.namelist():
            if name.startswith("programs/Resources"):
                jar.writestr(name, bundled.read(name))
    return path

"""An installed lab has only what the wheel holds."""

import subprocess
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.needs import require

ROOT = Path(__file__).parents[2]
PACKAGES = ("lab", "workers", "migrations")


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    require((ROOT / ".git").exists(), "needs a git checkout")
    listed = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], cwd=ROOT, text=True)
    tracked = {name for name in listed.split("\0") if (ROOT / name).is_file()}
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())

    assert tracked - packed == set()
    assert {".jar", ".toml", ".html", ".css", ".js", ".java"} <= {Path(name).suffix for name in packed}
    assert {name.partition("/")[0] for name in packed if ".dist-info/" not in name} == set(PACKAGES)

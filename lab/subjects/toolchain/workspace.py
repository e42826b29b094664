"""Lays out a folder in which the corpus and the build have the same relative paths on every worker.

Paths end up in code, through `__FILE__` and `assert`. So commands run in `corpus`, beside `build` and
`output`. The first two hold links to the real files, which leaves room for a compiler's temporary ones.
"""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

BUILD, CORPUS, OUTPUT = "../build", "../corpus", "../output"


class Workspace:
    def __init__(self, build: Path, corpus: Path) -> None:
        self._build, self._corpus = build, corpus
        self._root = tempfile.TemporaryDirectory(prefix="toolchain-", ignore_cleanup_errors=True)
        self.folder = Path(self._root.name, "corpus")
        self.folder.mkdir()

    def reset(self, source: str) -> None:
        """Remove what earlier commands left, and make the folders above `source` writable."""
        _mirror(self._corpus, self.folder, PurePosixPath(source).parent.parts)
        _mirror(self._build, self.folder / BUILD, ())
        shutil.rmtree(self.folder / OUTPUT, ignore_errors=True)
        (self.folder / OUTPUT).mkdir(exist_ok=True)

    def close(self) -> None:
        self._root.cleanup()


def _mirror(original: Path, copy: Path, descent: Sequence[str]) -> None:
    """Links that are there already stay, since a folder may have thousands of files."""
    copy.mkdir(exist_ok=True)
    inner = descent[0] if descent else None
    missing = {path.name for path in original.iterdir()} - {inner}
    for entry in list(os.scandir(copy)):
        if entry.is_symlink() and entry.name in missing:
            missing.remove(entry.name)
        elif not entry.is_dir(follow_symlinks=False):
            Path(entry).unlink()
        elif entry.name != inner:
            shutil.rmtree(entry)
    for name in missing:
        (copy / name).symlink_to(original / name)
    if inner:
        _mirror(original / inner, copy / inner, descent[1:])

"""Blobs as files, for subjects to read. Anything here can be made again, so the folder may be deleted."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lab.settings import settings

_KEEP_SECONDS = 7 * 24 * 3600


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The file or folder that `write` makes at the path it is given. `name` must identify the content."""
    folder = settings().home / "cache"
    path = folder / name
    if path.exists():
        path.touch()
        return path
    folder.mkdir(parents=True, exist_ok=True)
    _drop_unused(folder)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, name)
        write(draft)
        try:
            draft.rename(path)
        except OSError:
            if not path.exists():  # Otherwise another worker was quicker.
                raise
    return path


def last_used(pattern: str) -> Path | None:
    return max((settings().home / "cache").glob(pattern), key=lambda it: it.stat().st_mtime, default=None)


def _drop_unused(folder: Path) -> None:
    for path in folder.iterdir():
        try:
            if path.stat().st_mtime < time.time() - _KEEP_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        except FileNotFoundError:
            pass  # Another worker was quicker.

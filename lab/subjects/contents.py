"""Names for content, by which results are reused."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lab.settings import settings
from lab.subjects.cache import cached

# They change while what runs stays the same.
_NEVER_RUN = {".git", "__pycache__"}


def identify(content: object) -> str:
    """A name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def content_of(path: Path) -> str:
    """Of a file, or of all files in a folder with their names. They are read again only once one changes."""
    return _read_once(path, identify([str(path), *((file, _version(file)) for file in _files(path))]))


@lru_cache(maxsize=1024)
def _read_once(path: Path, version: str) -> str:
    def write(note: Path) -> None:
        hashes = {os.path.relpath(file, path): _hash(file) for file in _files(path)}
        note.write_text(identify(hashes) if path.is_dir() else hashes["."])

    return cached(f"{version}.content", write).read_text()


def _files(path: Path) -> Iterator[str]:
    """As text, since a JDK has 30,000 and `Path` would take longer than the system calls."""
    if not path.is_dir():
        yield str(path)
        return
    private = {str(each) for each in settings().private_paths()}
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(it for it in folders if it not in _NEVER_RUN and f"{folder}/{it}" not in private)
        links = [it for it in folders if os.path.islink(f"{folder}/{it}")]  # noqa: PTH114
        yield from (file for name in sorted(files + links) if (file := f"{folder}/{name}") not in private)


def _version(file: str) -> tuple[int, ...]:
    with suppress(OSError):  # Such as a link that leads nowhere.
        status = os.stat(file)  # noqa: PTH116
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


def _hash(file: str) -> str:
    """A subject cannot run what is no plain file, or what the worker may not read."""
    if Path(file).is_dir():  # A link to one of the folders that are read anyway.
        return str(Path(file).readlink())
    if not (Path(file).is_file() and os.access(file, os.R_OK)):
        return ""
    with Path(file).open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()

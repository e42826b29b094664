"""A corpus of any files, such as C sources, for a subject that reads no classes."""

import io
import zipfile
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from lab.errors import LabError
from lab.subjects.corpus.classpath import (
    MAX_ENTRIES,
    Element,
    check_limits,
    open_checked,
    read_file,
    read_member,
)
from lab.subjects.source.archives import DAMAGE, zipped

SUFFIX = ".zip"

# What file systems allow, with room for the folder that a worker unpacks into.
_NAME_BYTES, _PATH_BYTES = 255, 768


def read(path: Path) -> tuple[Element, list[str]]:
    """A folder or a zip file, with the names of the files in it. Hidden ones, such as .git, are left out."""
    name = path.resolve().name
    try:
        files = _of_folder(path) if path.is_dir() else _of_zip(name, read_file(path))
    except DAMAGE as error:
        raise LabError(f"{name} is not a folder or a zip file: {error}.") from None
    if not files:
        raise LabError(f"There is no file in {name}.")
    for each in files:
        if problem := _problem(each, files):
            raise LabError(f"{each[:80]!r} in {name} cannot be unpacked: {problem}.")
    return Element(name, SUFFIX, zipped(sorted(files.items())), {}), sorted(files)


def unpack(data: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder)


def expected_output(folder: Path, program: str) -> str | None:
    """In an unpacked corpus. The subject chooses the name, so it may lead anywhere."""
    with suppress(OSError, ValueError):
        if (path := (folder / f"{program}.expected").resolve()).is_relative_to(folder.resolve()):
            return path.read_bytes().decode("utf-8-sig", errors="replace")
    return None


def _of_folder(folder: Path) -> dict[str, bytes]:
    paths = {path.relative_to(folder).as_posix(): path for path in islice(_walk(folder, ()), MAX_ENTRIES + 1)}
    check_limits(folder.name, [path.stat().st_size for path in paths.values()])
    return {name: read_file(path) for name, path in paths.items()}


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Through links too, unless they lead back."""
    if (real := folder.resolve()) not in above:
        for path in (it for it in folder.iterdir() if _is_shown(it.name)):
            if path.is_dir():
                yield from _walk(path, (*above, real))
            elif path.is_file():
                yield path


def _of_zip(name: str, data: bytes) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    with open_checked(name, data) as archive:
        for entry in archive.infolist():
            # As unzip reads it: `./a.c` and `/a.c` are `a.c`, and Windows's tools may write `a\b.c`.
            *folders, last = entry.filename.replace("\\", "/").split("/")
            path = "/".join(part for part in (*folders, last) if part not in ("", "."))
            if last not in ("", ".") and _is_shown(path):
                content = read_member(archive, entry)
                if files.setdefault(path, content) != content:
                    raise LabError(f"{name} has two different files called {path[:80]!r}.")
    return files


def _is_shown(name: str) -> bool:
    return all(part == ".." or not part.startswith(".") for part in name.split("/"))


def _problem(name: str, files: Container[str]) -> str | None:
    """Why a worker could not write this file beside the others."""
    path = PurePosixPath(name)
    if any("\ud800" <= character <= "\udfff" for character in name):
        return "its name is not UTF-8"
    if len(name.encode()) > _PATH_BYTES or any(len(part.encode()) > _NAME_BYTES for part in path.parts):
        return f"a name may have {_NAME_BYTES} bytes, and a path {_PATH_BYTES}"
    if ".." in path.parts:
        return "its path has `..`"
    if folder := next((str(each) for each in path.parents if str(each) in files), None):
        return f"{folder!r} is both a file and a folder"
    return None

"""A corpus of any files, such as C sources, for a subject that reads no classes."""

import io
import zipfile
from pathlib import Path

from lab.errors import LabError
from lab.subjects.archives import zipped
from lab.subjects.classpath import DAMAGE, Element, check_limits, open_checked, read_file

SUFFIX = ".zip"


def read(path: Path) -> tuple[Element, list[str]]:
    """A folder or a zip file, with the names of the files in it. Hidden ones, such as .git, are left out."""
    name = path.resolve().name
    try:
        files = _of_folder(path) if path.is_dir() else _of_zip(name, read_file(path))
    except DAMAGE as error:
        raise LabError(f"{name} is not a folder or a zip file: {error}.") from None
    if not files:
        raise LabError(f"There is no file in {name}.")
    return Element(name, SUFFIX, zipped(sorted(files.items())), {}), sorted(files)


def unpack(data: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder)


def _of_folder(folder: Path) -> dict[str, bytes]:
    named = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    paths = {name: path for name, path in named.items() if _is_shown(name)}
    check_limits(folder.name, [path.stat().st_size for path in paths.values()])
    return {name: read_file(path) for name, path in paths.items()}


def _of_zip(name: str, data: bytes) -> dict[str, bytes]:
    with open_checked(name, data) as archive:
        return {each: archive.read(each) for each in archive.namelist() if _is_shown(each)}


def _is_shown(name: str) -> bool:
    return all(part and not part.startswith(".") for part in name.split("/"))

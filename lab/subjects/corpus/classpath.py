"""A user's jars, folders and class files, checked against the limits and made ready to store."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from lab.errors import LabError
from lab.subjects.source.archives import DAMAGE, zipped

MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_ENTRIES = 200_000
MAX_EXPECTED_BYTES = 8 * 2**20

_EXPECTED, _ARGUMENTS = ".expected", ".args"
_ENTRY_SIGNATURE = b"PK\x01\x02"
# Where Spring Boot's jars and web archives keep their own classes, and their dependencies.
_CLASSES = re.compile(r"^(?:BOOT|WEB)-INF/classes/")
_LIBRARY = re.compile(r"(?:BOOT-INF/lib|WEB-INF/lib|WEB-INF/lib-provided)/(?!\._)[^/]+\.jar")


@dataclass(frozen=True)
class Element:
    """One part of a class path. A folder becomes a jar."""

    name: str
    suffix: str
    data: bytes
    expected: dict[str, str]  # For each `p/Main` that has a `p/Main.expected` beside it, that output.
    libraries: tuple["Element", ...] = ()  # The dependencies that it holds.
    arguments: dict[str, str] = field(default_factory=dict)  # The text of each `p/Main.args`.


def read_element(path: Path, *, with_resources: bool = False) -> Element:
    """Only a JDK's library can read a folder's other files."""
    name = path.resolve().name
    data = _zip_folder(path, with_resources) if path.is_dir() else read_file(path)
    if path.suffix == ".class" and not path.is_dir():
        return Element(name, ".class", data, {})
    try:
        with open_checked(name, data) as jar:
            expected, arguments = (_beside_classes(jar, suffix) for suffix in (_EXPECTED, _ARGUMENTS))
            return Element(name, ".jar", data, expected, _libraries(name, jar), arguments)
    except DAMAGE as error:
        raise LabError(f"{name} is not a jar, a class file or a folder: {error}.") from None


def open_checked(name: str, data: bytes) -> zipfile.ZipFile:
    """A zip file that is within the limits."""
    # Listing millions of entries would take gigabytes. Jars inside this one add signatures of their own.
    if data.count(_ENTRY_SIGNATURE) > 2 * MAX_ENTRIES:
        raise LabError(f"{name} has more entries than the limit of {MAX_ENTRIES:,}.")
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_limits(name, [entry.file_size for entry in archive.infolist()])
    return archive


def read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the size that it claims, which is what the limits have counted."""
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limit or len(data := file.read(limit + 1)) > limit
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}.") from None
    if too_large:
        raise LabError(f"{path.name} is larger than the limit of {limit // 2**20} MB.")
    return data


def _zip_folder(folder: Path, with_resources: bool) -> bytes:
    paths = sorted(
        path
        for path in folder.rglob("*")
        if with_resources
        or path.suffix in (".class", _EXPECTED, _ARGUMENTS)
        or _LIBRARY.fullmatch(path.relative_to(folder).as_posix())
        if path.is_file()
    )
    check_limits(folder.name, [path.stat().st_size for path in paths])
    return zipped((path.relative_to(folder).as_posix(), read_file(path)) for path in paths)


def check_limits(name: str, sizes: list[int]) -> None:
    if len(sizes) > MAX_ENTRIES:
        raise LabError(f"{name} has {len(sizes):,} entries; the limit is {MAX_ENTRIES:,}.")
    if sum(sizes) > MAX_UNPACKED_BYTES:
        raise LabError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB.")


def _beside_classes(jar: zipfile.ZipFile, suffix: str) -> dict[str, str]:
    """By class, the text of the file with its name and that suffix."""
    names = set(jar.namelist())
    stems = (name.removesuffix(suffix) for name in names if name.endswith(suffix))
    entries = {stem: jar.getinfo(stem + suffix) for stem in sorted(stems) if f"{stem}.class" in names}
    if sum(entry.file_size for entry in entries.values()) > MAX_EXPECTED_BYTES:
        raise LabError(f"The {suffix} files are larger than the limit of {MAX_EXPECTED_BYTES // 2**20} MB.")
    return {
        _CLASSES.sub("", program): read_member(jar, entry).decode("utf-8-sig", errors="replace")
        for program, entry in entries.items()
    }


def _libraries(name: str, jar: zipfile.ZipFile) -> tuple[Element, ...]:
    """In the jar's order, which is that of its class path. All that they hold counts towards its limits."""
    libraries = []
    sizes = [entry.file_size for entry in jar.infolist()]
    for entry in jar.infolist():
        if _LIBRARY.fullmatch(entry.filename):
            where = f"{entry.filename} in {name}"
            if entry.file_size > MAX_FILE_BYTES:
                raise LabError(f"{where} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
            try:
                with open_checked(where, data := read_member(jar, entry)) as library:
                    sizes += [each.file_size for each in library.infolist()]
            except DAMAGE as error:
                raise LabError(f"{where} is not a jar: {error}.") from None
            check_limits(name, sizes)
            # Its name becomes a file's, so it is cut to fit any file system.
            libraries.append(Element(entry.filename.rpartition("/")[2][-60:], ".jar", data, {}))
    return tuple(libraries)

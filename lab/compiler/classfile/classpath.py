"""Class files, folders and jars, searched in order."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO, NamedTuple

from lab.compiler.classfile.reader import MAGIC, VERSIONS, read_class
from lab.compiler.classfile.structures import ClassFile
from lab.compiler.errors import ClassFormatError, InputError

try:
    from lzma import LZMAError
except ImportError:  # Python can be built without it. zipfile then raises this for such a member.
    LZMAError = RuntimeError  # type: ignore[assignment,misc]

MAX_FILE_BYTES = 16 << 20

_NEWEST_RELEASE = VERSIONS[-1] - 44
_VERSIONED = re.compile(r"META-INF/versions/([0-9]{1,4})/(.+)")
_MULTI_RELEASE = re.compile(rb"^Multi-Release: *true\s*$", re.IGNORECASE | re.MULTILINE)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError, ValueError)

_Opener = Callable[[], IO[bytes]]


class Skipped(NamedTuple):
    file: str
    reason: str


def split_path(text: str) -> list[Path]:
    return [Path(part) for part in text.split(os.pathsep) if part]


class ClassPath:
    """Where two entries hold the same file, the first wins."""

    def __init__(self, paths: Iterable[Path | str]) -> None:
        self._files: dict[str, _Opener] = {}
        self._classes: dict[str, ClassFile] = {}
        for path in map(Path, paths):
            try:
                self._files = _files_in(path) | self._files
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None

    def resource(self, name: str) -> bytes | None:
        if name not in self._files:
            return None
        try:
            with self._files[name]() as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except _ZIP_ERRORS as error:
            raise ClassFormatError(f"cannot be unpacked: {error}") from None
        if len(data) > MAX_FILE_BYTES:
            raise ClassFormatError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return data

    def find(self, name: str) -> ClassFile | None:
        """The class called `name`, or None. A damaged file raises ClassFormatError."""
        if name not in self._classes:
            data = self.resource(f"{name}.class")
            if data is None:
                return None
            file = read_class(data)
            if file.name != name:
                return None
            self._classes[name] = file
        return self._classes[name]

    def classes(self) -> Iterator[ClassFile | Skipped]:
        """Every class, in the order of their names, and every class file that cannot be read."""
        for name in sorted(name.removesuffix(".class") for name in self._files if _is_class(name)):
            try:
                file = self.find(name)
                if file is None:
                    raise ClassFormatError("it holds a class of another name")
                for method in file.methods.values():
                    if method.code:  # Decoding finds any damage, and the caller soon wants the result.
                        _ = method.code.instructions
                yield file
            except ClassFormatError as error:
                yield Skipped(f"{name}.class", str(error))


def _is_class(name: str) -> bool:
    # macOS adds a `._Name` file of attributes beside each file that it archives.
    base = name.rpartition("/")[2]
    ignored = base == "module-info.class" or base.startswith("._") or name.startswith("META-INF/")
    return name.endswith(".class") and not ignored


def _files_in(path: Path) -> dict[str, _Opener]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return _by_class_name({file.relative_to(path).as_posix(): partial(FileIO, file) for file in files})
    with path.open("rb") as stream:
        is_class_file = path.suffix == ".class" or stream.read(len(MAGIC)) == MAGIC
    if not is_class_file:
        return _by_class_name(files_in_jar(path))
    try:
        with path.open("rb") as stream:
            name = read_class(stream.read(MAX_FILE_BYTES)).name
    except ClassFormatError as error:
        raise ClassFormatError(f"{path.name}: {error}") from None
    return {f"{name}.class": partial(FileIO, path)}


def files_in_jar(path: Path) -> dict[str, _Opener]:
    try:
        jar = zipfile.ZipFile(path)
        files: dict[str, _Opener] = {name: partial(jar.open, name) for name in jar.namelist()}
        if "META-INF/MANIFEST.MF" not in files:
            return files
        with jar.open("META-INF/MANIFEST.MF") as manifest:
            if not _MULTI_RELEASE.search(manifest.read(MAX_FILE_BYTES)):
                return files
    except _ZIP_ERRORS:
        raise InputError(f"{path.name} is not a jar, a class file or a folder") from None
    versioned = [(int(parts[1]), parts[2], name) for name in files if (parts := _VERSIONED.fullmatch(name))]
    return files | {
        plain: files[name] for release, plain, name in sorted(versioned) if release <= _NEWEST_RELEASE
    }


def _by_class_name(files: dict[str, _Opener]) -> dict[str, _Opener]:
    """Find classes that are not at their package's path, as under `target/classes` or `WEB-INF/classes`.

    Classes in one folder share a package, so one file of each folder is read.
    """
    packages: dict[str, str] = {}
    placed, moved = {}, {}
    for name, opener in files.items():
        folder, _, base = name.rpartition("/")
        if _is_class(name) and folder not in packages:
            try:
                with opener() as stream:
                    packages[folder] = read_class(stream.read(MAX_FILE_BYTES)).name.rpartition("/")[0]
            except (ClassFormatError, *_ZIP_ERRORS):
                pass  # `classes` reports it.
        if _is_class(name) and packages.get(folder, folder) != folder:
            moved[f"{packages[folder]}/{base}".lstrip("/")] = opener
        else:
            placed[name] = opener
    return moved | placed

"""A JDK's class library, read from the JDK's folder or from the archive that `pack` makes of it.

A few of its methods expect an operating system or HotSpot. A class `p/CAmended` among the amendments is
written as if it were `p/C`: its methods replace those of `p/C` or join them, and its new fields are added.
Its default constructor and its abstract methods are there only for javac.
"""

import io
import re
import struct
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from lab.compiler.classfile.attributes import Attributes
from lab.compiler.classfile.classpath import ClassPath, files_in_jar
from lab.compiler.classfile.jimage import Entry, Image
from lab.compiler.classfile.reader import read_class
from lab.compiler.classfile.structures import ABSTRACT, NATIVE, SYNCHRONIZED, ClassFile
from lab.compiler.errors import InputError

RELEASES = (17, 25)
MODULES = (
    *("java.base", "java.logging", "jdk.unsupported"),
    *("jdk.charsets", "jdk.crypto.ec", "jdk.localedata", "jdk.random"),
)
"""java.base, two that most libraries expect, and those that provide its services."""
HOME_FILES = ("lib/tzdb.dat",)
"""What the library reads from the JDK's folder."""

_HOW_IT_RUNS = ABSTRACT | NATIVE | SYNCHRONIZED
_SUFFIX = "Amended"
_AMENDED_NAME = re.compile(rf"(?<=\w){_SUFFIX}\b")


class Library(ClassPath):
    def __init__(self, path: Path, amendments: Path) -> None:
        super().__init__([])
        self._amendments = ClassPath([amendments])
        if not path.exists():
            raise InputError(f"there is no JDK at {path}")
        self._files = _files_of_jdk(path) if path.is_dir() else files_in_jar(path)
        self.release = self._release(path)

    def _release(self, path: Path) -> int:
        if "java/lang/Object.class" not in self._files:
            raise InputError(f"{path} is not a JDK: it has no java.base")
        # Not Object, which a JDK may compile for an older release.
        release = int.from_bytes((self.resource("java/lang/String.class") or b"")[6:8]) - 44
        if release not in RELEASES:
            wanted = " or ".join(map(str, RELEASES))
            raise InputError(f"{path} is JDK {release}, and programs run on the library of JDK {wanted}")
        return release

    def has_class(self, name: str) -> bool:
        return f"{name}.class" in self._files or f"{name}.class" in self._amendments._files

    def find(self, name: str) -> ClassFile | None:
        if name in self._classes:
            return self._classes[name]
        file = super().find(name)
        if file and (amendment := self._own_class(name + _SUFFIX)):
            _amend(file, amendment)
        elif not file and (file := self._own_class(name)):
            self._classes[name] = file
        return file

    def _own_class(self, name: str) -> ClassFile | None:
        data = self._amendments.resource(f"{name}.class")
        return read_class(data, partial(_AMENDED_NAME.sub, "")) if data else None

    def providers(self, service: str) -> list[str]:
        """The classes that the modules declare for a service."""
        declarations = filter(None, (self.resource(f"{module}/module-info.class") for module in MODULES))
        return [name for data in declarations for name in Attributes(data).provided().get(service, ())]

    def pack(self, target: Path) -> None:
        """The same library always gives the same members, in the same order."""
        with zipfile.ZipFile(target, "w") as archive:
            for name in sorted(self._files):
                archive.writestr(zipfile.ZipInfo(name), self.resource(name) or b"", zipfile.ZIP_DEFLATED, 1)


def _amend(file: ClassFile, amendment: ClassFile) -> None:
    for key, method in amendment.methods.items():
        if key != ("<init>", "()V") and not method.access & ABSTRACT:
            if original := file.methods.get(key):
                method.access = original.access & ~_HOW_IT_RUNS | method.access & _HOW_IT_RUNS
            file.methods[key] = method
    names = {field.name for field in file.fields}
    file.fields += tuple(field for field in amendment.fields if field.name not in names)


def _files_of_jdk(folder: Path) -> dict[str, Callable[[], IO[bytes]]]:
    def opened(entry: Entry) -> IO[bytes]:
        return io.BytesIO(image.read(entry))

    if not (folder / "lib/modules").is_file():
        raise InputError(f"{folder} is not the folder of a JDK: it has no lib/modules")
    try:
        image = Image(folder / "lib/modules")
        entries = list(image.entries(MODULES))
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise InputError(f"cannot read {folder / 'lib/modules'}: {error}") from None
    files: dict[str, Callable[[], IO[bytes]]] = {
        name: partial(io.FileIO, folder / name) for name in HOME_FILES if (folder / name).is_file()
    }
    for entry in entries:
        name = f"{entry.module}/{entry.name}" if entry.name == "module-info.class" else entry.name
        files[name] = partial(opened, entry)
    return files

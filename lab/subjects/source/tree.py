"""The built-in JIT's source: the files under lab/compiler."""

import io
import zipfile
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from lab.errors import LabError
from lab.subjects.source.archives import zipped

FOLDER = "lab/compiler"
INSTALLED = Path(__file__).resolve().parents[2] / "compiler"
MAX_SOURCE_BYTES = 32 * 2**20


def check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise LabError(f"{FOLDER} is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MB.")


@dataclass(frozen=True)
class Source:
    files: dict[str, bytes]  # By POSIX path from FOLDER.

    @classmethod
    def read(cls, folder: Path) -> "Source":
        files, size = {}, 0
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if path.is_symlink():
                raise LabError(f"{FOLDER}/{name} is a symbolic link, which a patch may not hold.")
            if path.is_file() and "__pycache__" not in name.parts:
                if not name.as_posix().isprintable():
                    raise LabError(f"{name.as_posix()!r} cannot be the path of a file under {FOLDER}.")
                check_size(size := size + path.stat().st_size)
                files[name.as_posix()] = path.read_bytes()
        return cls(files)

    @classmethod
    def installed(cls) -> "Source":
        return cls.read(INSTALLED)

    @classmethod
    def from_zip(cls, data: bytes) -> "Source":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls({name: archive.read(name) for name in archive.namelist()})

    def to_zip(self) -> bytes:
        return zipped(sorted(self.files.items()))

    @property
    def hash(self) -> str:
        """The source hash of docs/protocol.md."""
        entries = (name.encode() + b"\0" + sha256(data).digest() for name, data in sorted(self.files.items()))
        return sha256(b"".join(entries)).hexdigest()

    def write(self, root: Path) -> None:
        """Lay the files out so that `lab.compiler` imports from `root`, and nothing else of the lab does."""
        folder = (root / FOLDER).resolve()
        folder.mkdir(parents=True)
        (root / "lab/__init__.py").touch()
        for name, data in self.files.items():
            path = (folder / name).resolve()
            if not path.is_relative_to(folder):
                raise LabError(f"The path {name} leads out of {FOLDER}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

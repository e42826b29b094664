"""The JDKs whose class library this machine can give to a corpus."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.store.models import Build
from lab.subjects.hotspot.jdk import Jdk

ON_PATH = "java on the PATH"
"""No build can have this name."""


def offered(session: Session) -> dict[str, Path]:
    """By name: the registered builds whose folders are here too, newest first, then this machine's own."""
    builds = session.scalars(select(Build).where(Build.folder.is_not(None)).order_by(Build.id.desc()))
    folders = {build.name: Path(build.folder) for build in builds if build.folder}
    with suppress(LabError):
        folders[ON_PATH] = Jdk.on_path().home
    return {name: folder for name, folder in folders.items() if _has_library(folder)}


def folder_of(session: Session, name: str) -> Path:
    folders = offered(session)
    if name not in folders:
        raise LabError(f"The server has no JDK {name!r}. It has: {', '.join(folders) or 'none'}.")
    return folders[name]


def _has_library(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / "lib/modules").is_file()
    return False

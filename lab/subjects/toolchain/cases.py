"""Chooses the files of a corpus that are compiled, and those of them that are also run."""

import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from lab.errors import LabError


def sources(corpus: Path, globs: Sequence[str]) -> list[str]:
    paths = (path.relative_to(corpus).as_posix() for path in corpus.rglob("*") if path.is_file())
    return sorted(path for path in paths if _matches(path, globs))


def programs(corpus: Path, files: Sequence[str], globs: Sequence[str]) -> dict[str, str]:
    """Each program's name, with its source. It is the path less its suffix, unless that is taken."""
    taken, found = set(files), {}
    for source in files:
        name = str(PurePosixPath(source).with_suffix(""))
        if _matches(source, globs) or (corpus / f"{name}.expected").is_file():
            if name in taken:
                name = source
            while name in taken:
                name += " (program)"
            taken.add(name)
            found[name] = source
    return found


def arguments(corpus: Path, source: str) -> list[str]:
    """The words of `x.args`, for the program of `x.c`."""
    if not (path := (corpus / source).with_suffix(".args")).is_file():
        return []
    try:
        return shlex.split(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise LabError(f"{path.name} cannot be read: {error}") from None


def _matches(path: str, globs: Sequence[str]) -> bool:
    """A `*` crosses folders, and `**/` may also stand for none."""
    return any(
        fnmatchcase(path if "/" in glob else path.rpartition("/")[2], spelling.removeprefix("./"))
        for glob in globs
        for spelling in (glob, glob.replace("**/", ""))
    )

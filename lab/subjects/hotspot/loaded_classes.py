"""Reads -Xlog:class+load, and fetches each class from where the JVM found it."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lab.subjects.hotspot.jdk import Jdk
from lab.subjects.hotspot.names import is_hidden, unescaped
from lab.subjects.source.archives import DAMAGE

_LOADED = re.compile(r"(\S+) source: (.*)")
_MODULE = "jrt:/"
_BASE_RELEASE = 8
_SCHEMES = re.compile(r"^(?:jar:)?(?:file|nested):")
_INSIDE = re.compile(r"!/|/!")
_MULTI_RELEASE = re.compile(rb"^Multi-Release: *true\s*$", re.IGNORECASE | re.MULTILINE)


def fetch(lines: Iterable[str], jdk: Jdk, scratch: Path, release: int) -> tuple[dict[str, bytes], list[str]]:
    """The class files by name, and the names of the classes that are in no file.

    `release` is the newest version to take from a multi-release jar.
    """
    by_source: dict[str, list[str]] = defaultdict(list)
    for loaded in filter(None, map(_LOADED.match, lines)):
        if not is_hidden(loaded[1]):
            by_source[loaded[2].strip()].append(unescaped(loaded[1]).replace(".", "/") + ".class")
    modules = jdk.unpack([s.removeprefix(_MODULE) for s in by_source if s.startswith(_MODULE)], scratch)
    files: dict[str, bytes] = {}
    for source, names in by_source.items():
        place = str(modules / source.removeprefix(_MODULE)) if source.startswith(_MODULE) else source
        with suppress(KeyError, *DAMAGE):  # Not a place, or the program removed it.
            files = dict(_read(place, names, release)) | files
    missing = {name for names in by_source.values() for name in names} - files.keys()
    return files, sorted(name.removesuffix(".class") for name in missing)


def _read(place: str, names: list[str], release: int) -> Iterator[tuple[str, bytes]]:
    """`place` is a folder or a jar, as a path or a URL. A URL may go on into a jar: `a.jar!/lib/b.jar!/`."""
    outer, *inner = _INSIDE.split(unquote(_SCHEMES.sub("", place)) if _SCHEMES.match(place) else place)
    root: Path | zipfile.Path = Path(outer) if Path(outer).is_dir() else zipfile.Path(outer)
    for step in filter(None, inner):
        root = root / step
        if root.is_file():
            root = zipfile.Path(io.BytesIO(root.read_bytes()))
    # The boot loader, which logs a path and no URL, knows no versions.
    folders = [*_versions(root, release), root] if _SCHEMES.match(place) else [root]
    for name in names:
        if file := next((folder / name for folder in folders if (folder / name).exists()), None):
            yield name, file.read_bytes()


def _versions(root: Path | zipfile.Path, release: int) -> list[zipfile.Path]:
    """The folders that come before a multi-release jar's own, newest first."""
    if isinstance(root, Path) or not (manifest := root / "META-INF/MANIFEST.MF").exists():
        return []
    if not _MULTI_RELEASE.search(manifest.read_bytes()) or release <= _BASE_RELEASE:
        return []
    folders = (root / f"META-INF/versions/{version}/" for version in range(release, _BASE_RELEASE - 1, -1))
    return [folder for folder in folders if folder.exists()]

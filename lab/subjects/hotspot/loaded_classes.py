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

_LOADED = re.compile(r"(\S+) source: (.*)")
_MODULE = "jrt:/"
_SCHEMES = re.compile(r"^(?:jar:)?(?:file|nested):")
_INSIDE = re.compile(r"!/|/!")


def fetch(lines: Iterable[str], jdk: Jdk, scratch: Path) -> tuple[dict[str, bytes], list[str]]:
    """The class files by name, and the names of the classes that are in no file."""
    by_source: dict[str, list[str]] = defaultdict(list)
    for loaded in filter(None, map(_LOADED.match, lines)):
        if not is_hidden(loaded[1]):
            by_source[loaded[2].strip()].append(unescaped(loaded[1]).replace(".", "/") + ".class")
    modules = jdk.unpack([s.removeprefix(_MODULE) for s in by_source if s.startswith(_MODULE)], scratch)
    files: dict[str, bytes] = {}
    for source, names in by_source.items():
        place = str(modules / source.removeprefix(_MODULE)) if source.startswith(_MODULE) else source
        with suppress(OSError, KeyError, zipfile.BadZipFile):  # Not a place, or the program removed it.
            files = dict(_read(place, names)) | files
    missing = {name for names in by_source.values() for name in names} - files.keys()
    return files, sorted(name.removesuffix(".class") for name in missing)


def _read(place: str, names: list[str]) -> Iterator[tuple[str, bytes]]:
    """`place` is a folder or a jar, as a path or a URL. A URL may go on into a jar: `a.jar!/lib/b.jar!/`."""
    outer, *inner = _INSIDE.split(unquote(_SCHEMES.sub("", place)) if _SCHEMES.match(place) else place)
    root: Path | zipfile.Path = Path(outer) if Path(outer).is_dir() else zipfile.Path(outer)
    for step in filter(None, inner):
        root = root / step
        if root.is_file():
            root = zipfile.Path(io.BytesIO(root.read_bytes()))
    for name in names:
        if (file := root / name).exists():
            yield name, file.read_bytes()

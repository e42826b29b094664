"""Zip files: writing one whose bytes depend on its names and contents alone, and how reading one fails."""

import io
import zipfile
import zlib
from collections.abc import Iterable

try:
    from lzma import LZMAError
except ImportError:  # Python can be built without it. zipfile then raises this for such a member.
    LZMAError = RuntimeError  # type: ignore[assignment,misc]

# bzip2 raises OSError, a password or an unknown method RuntimeError, and a wild offset the last two.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()

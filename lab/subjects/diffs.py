"""Apply a unified diff to the compiler's source."""

import os
import tempfile
from pathlib import Path

from lab.errors import LabError
from lab.subjects.git import GitError, git
from lab.subjects.source import FOLDER, Source

MAX_DIFF_BYTES = 8 * 2**20

# A small diff can unpack or copy its way to gigabytes. git holds all of it in memory before it writes any.
_GIT_MEGABYTES = 256

# An editor or a form drops blank context lines from the end. git reads as many of these as the hunk lacks.
_PADDING = b"\n" * 16


def normalize(diff: str) -> bytes:
    """Without a byte-order mark, and with a plain newline after every line."""
    data = diff.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace")
    if len(data) > MAX_DIFF_BYTES:
        raise LabError(f"The diff is larger than the limit of {MAX_DIFF_BYTES // 2**20} MB.")
    return data.removesuffix(b"\r").removesuffix(b"\n") + b"\n"


def apply(source: Source, diff: bytes) -> tuple[Source, list[str]]:
    """The patched source, and the diff's paths that were skipped because they are not the compiler's.

    git refuses a path that leaves the tree, and one that goes through a symbolic link.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        source.write(root)
        strip, paths = _paths(root, diff)
        if not any(map(_is_inside, paths)):
            named = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
            raise LabError(f"The diff changes nothing under {FOLDER}, only {named}. Paths start at the root.")
        try:
            _git_apply(root, diff, strip, f"--include={FOLDER}/*")
        except GitError as error:
            hint = " Make it with `git diff --binary`." if "binary patch" in str(error) else ""
            raise LabError(f"The diff does not apply: {error}.{hint}") from None
        patched = Source.read(root / FOLDER)
    if patched == source:
        raise LabError(f"The diff changes nothing under {FOLDER}.")
    return patched, [path for path in paths if not _is_inside(path)]


def _paths(root: Path, diff: bytes) -> tuple[str, list[str]]:
    """The `-p` option that fits, and the paths. `git diff` puts a folder before each; `diff -u` need not."""
    readings, errors = [], []
    for strip in ("-p1", "-p0"):
        try:
            listing = _git_apply(root, diff, strip, "--numstat", "-z").decode(errors="replace")
        except GitError as error:
            errors.append(str(error))
        else:
            readings.append((strip, [entry.split("\t", 2)[-1] for entry in listing.split("\0") if entry]))
    if not readings:
        cause = "it has no hunk" if errors[0].startswith("No valid patches") else errors[0]
        raise LabError(f"This is not a unified diff: {cause}.")
    return max(readings, key=lambda reading: any(map(_is_inside, reading[1])))


def _is_inside(path: str) -> bool:
    return path.startswith(f"{FOLDER}/")


def _git_apply(root: Path, diff: bytes, *options: str) -> bytes:
    # Below a repository, `git apply` skips files and still succeeds. A user's settings must not count either.
    alone = {
        "GIT_CEILING_DIRECTORIES": str(root.parent),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    return git(
        root,
        "apply",
        "--whitespace=nowarn",
        *options,
        stdin=diff + _PADDING,
        variables=alone,
        megabytes=_GIT_MEGABYTES,
    )

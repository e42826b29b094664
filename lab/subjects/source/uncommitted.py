"""Makes a diff of a checkout's uncommitted work, and leaves its index as it is."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress

from lab.errors import LabError
from lab.subjects.source.git import GitError, Repository, as_variables, git
from lab.subjects.source.tree import FOLDER

_FILE_IN_DIFF = re.compile(rb"^(?=diff --git )", re.MULTILINE)


def uncommitted_diff(repository: Repository, commit: str, folder: str = FOLDER) -> str:
    """A folder of the working tree against `commit`, with new files unless git ignores them."""
    untracked = 'git ls-files --others --exclude-standard | sed "s|^|$displaypath/|"'
    if folder == "." and (
        new := repository.text("submodule", "--quiet", "foreach", "--recursive", untracked)
    ):
        raise LabError(f"{new.splitlines()[0]} is new in a submodule. Add it there, or have git ignore it.")
    with tempfile.TemporaryDirectory() as scratch:

        def with_own_index(*arguments: str, settings: Mapping[str, str] = {}) -> bytes:
            variables = as_variables({"core.splitIndex": "false", "core.quotePath": "true", **settings})
            return git(
                repository.root, *arguments, variables={"GIT_INDEX_FILE": f"{scratch}/index", **variables}
            )

        # Only the real index knows which files a sparse checkout leaves out.
        with suppress(FileNotFoundError):
            shutil.copy2(
                repository.root / repository.text("rev-parse", "--git-path", "index"), f"{scratch}/index"
            )
        with suppress(GitError):  # It fails on finding an edit that --assume-unchanged had hidden.
            with_own_index("update-index", "--unmerged", "--really-refresh")
        paths = "--", folder, ":!*/__pycache__/*"
        with_own_index("add", "--intent-to-add", "--ignore-removal", "--sparse", *paths)
        compare = "diff-index", "--patch", "--binary", "--submodule=diff", commit, *paths
        readable = _FILE_IN_DIFF.split(with_own_index(*compare))
        # A diff travels as UTF-8, and git writes any bytes in ASCII for a file that it takes for binary.
        names = with_own_index("ls-files", "-z", *paths)
        attributes = git(repository.root, "check-attr", "-z", "--stdin", "diff", stdin=names).split(b"\0")
        drivers = {"default", *map(os.fsdecode, attributes[2::3])}
        as_binary = {f"diff.{driver}.binary": "true" for driver in drivers}
        encoded = _FILE_IN_DIFF.split(with_own_index(*compare, settings=as_binary))
    if not any(readable):
        raise LabError(f"{repository.root / folder} has no uncommitted change.")
    return "".join(map(_first_in_utf8, readable, encoded))


def _first_in_utf8(*diffs: bytes) -> str:
    for diff in diffs:
        with suppress(UnicodeDecodeError):
            return diff.decode()
    heading = diffs[0].partition(b"\n")[0].decode()
    raise LabError(
        f"{heading.split()[-1]} is not UTF-8, and its `diff` attribute says that it is text. Commit it."
    )

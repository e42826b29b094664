"""A repository's whole tree, with its submodules, as one pack of git's objects."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lab.errors import LabError
from lab.subjects.cache import cached
from lab.subjects.source import diffs, remotes
from lab.subjects.source.git import WITHOUT_USERS_SETTINGS, GitError, Repository, git

MAX_PACK_BYTES = 512 * 2**20

_GITLINK = "160000"
_DEEPEST_SUBMODULE = 8


@dataclass(frozen=True)
class Snapshot:
    tree: str  # git's id of it, and so a name for its content.
    pack: bytes

    @classmethod
    def of(cls, repository: Repository, commit: str, address: str) -> "Snapshot":
        """`address` is where the repository came from. Submodules may be named relative to it."""
        with _bench(commit) as bench:
            try:
                _graft(bench, repository, commit, address, PurePosixPath())
                return _packed(bench)
            except GitError as error:
                raise LabError(f"Cannot read the tree of {commit[:10]}: {error}.") from None

    def with_diff(self, diff: bytes) -> "Snapshot":
        with self._opened() as bench:
            paths = _git(bench, "ls-tree", "-r", "-t", "-z", "--name-only", self.tree).split("\0")
            diffs.apply_to_index(bench, diff, frozenset(paths))
            if (patched := _packed(bench)).tree == self.tree:
                raise LabError("The diff changes nothing.")
            return patched

    def write(self, folder: Path, most_bytes: int) -> None:
        with self._opened() as bench:
            sizes = _git(bench, "ls-tree", "-r", "-l", "-z", self.tree).split("\0")[:-1]
            if sum(int(size) for entry in sizes if (size := entry.split()[3]) != "-") > most_bytes:
                raise LabError(f"The source is larger than the build's limit of {most_bytes >> 20:,} MB.")
            folder.mkdir(parents=True)
            _git(bench, "checkout-index", "--all", f"--prefix={folder}/")

    @contextmanager
    def _opened(self) -> Iterator[Path]:
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", self.tree):
            raise LabError(f"{self.tree[:80]!r} is not the id of a tree.")
        with _bench(self.tree) as bench:
            _git(bench, "index-pack", "--stdin", stdin=self.pack)
            _git(bench, "read-tree", self.tree)  # It refuses paths such as .git and `..`.
            yield bench


@contextmanager
def _bench(an_id: str) -> Iterator[Path]:
    """An empty repository, whose index is where a tree is put together."""
    with tempfile.TemporaryDirectory(prefix="lab-tree-") as scratch:
        (bench := Path(scratch).resolve() / "bench").mkdir()
        _git(
            bench,
            "init",
            "--quiet",
            "--template=",
            f"--object-format={'sha256' if len(an_id) > 40 else 'sha1'}",
        )
        # A diff is applied under a cap on memory, which a whole mapped pack would use up.
        with (bench / ".git/config").open("a") as config:
            config.write("[core]\npackedGitWindowSize = 8m\npackedGitLimit = 32m\n")
        yield bench


def _graft(
    bench: Path, repository: Repository, commit: str, address: str, at: PurePosixPath, depth: int = 0
) -> None:
    objects = repository.root / _git(repository.root, "rev-parse", "--git-path", "objects")
    with (bench / ".git/objects/info/alternates").open("a") as alternates:
        alternates.write(f"{objects}\n")
    _git(bench, "read-tree", *([f"--prefix={at}/"] if depth else []), commit)
    for entry in _git(bench, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
        if entry.startswith(_GITLINK):
            details, path = entry.split("\t", 1)
            _git(bench, "update-index", "--force-remove", "--", str(at / path))
            if url := _submodule_urls(bench, commit).get(path):
                if depth == _DEEPEST_SUBMODULE:
                    raise LabError(
                        f"Submodules may be nested {_DEEPEST_SUBMODULE} deep, and {at / path} is deeper."
                    )
                pinned, its_address = details.split()[2], remotes.beside(address, url)
                inner = _submodule(repository.root / path, pinned, its_address, remotes.is_local(address))
                _graft(bench, inner, pinned, its_address, at / path, depth + 1)


def _submodule_urls(bench: Path, commit: str) -> dict[str, str]:
    values = {}
    with suppress(GitError):
        listing = _git(bench, "config", "-z", "--list", f"--blob={commit}:.gitmodules")
        values = {key: value for key, _, value in (each.partition("\n") for each in listing.split("\0"))}
    names = (key.removesuffix(".path") for key in values if key.endswith(".path"))
    return {values[f"{name}.path"]: values.get(f"{name}.url", "") for name in names}


def _submodule(checkout: Path, commit: str, address: str, may_be_local: bool) -> Repository:
    if (checkout / ".git").exists() and (own := Repository(checkout)).has(commit):
        return own
    if not (found := remotes.reach(address, commit, commit, may_be_local=may_be_local)).has(commit):
        raise LabError(f"The submodule at {remotes.shown(address)} has no commit {commit[:10]}.")
    return found


def _packed(bench: Path) -> Snapshot:
    tree = _git(bench, "write-tree")

    def write(path: Path) -> None:
        pack = git(
            bench,
            "pack-objects",
            "--quiet",
            "--revs",
            "--stdout",
            stdin=f"{tree}\n".encode(),
            variables=WITHOUT_USERS_SETTINGS,
        )
        if len(pack) > MAX_PACK_BYTES:
            raise LabError(f"Packed, the tree is larger than the limit of {MAX_PACK_BYTES >> 20} MB.")
        path.write_bytes(pack)

    return Snapshot(tree, cached(f"{tree}.pack", write).read_bytes())


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    printed = git(folder, *arguments, stdin=stdin, variables=WITHOUT_USERS_SETTINGS)
    return os.fsdecode(printed).removesuffix("\n")

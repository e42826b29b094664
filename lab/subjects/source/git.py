"""What the lab asks of git. Nothing here changes the files, index or refs of a user's repository."""

import fcntl
import io
import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lab.errors import LabError
from lab.subjects.source.tree import FOLDER, Source

WITHOUT_USERS_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

_SECONDS = 300
# A git hook that calls the lab has these set, for a repository that need not be the lab's.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(LabError):
    """The message is git's own."""


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}, megabytes: int = 0
) -> bytes:
    """`megabytes` caps its memory, where the system can."""
    if not shutil.which("git"):
        raise LabError("git is not installed.")
    capped = ["sh", "-c", f'ulimit -v {1024 * megabytes} 2>/dev/null; exec "$@"', "sh"] if megabytes else []
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        done = subprocess.run(
            # In a container the checkout belongs to another user.
            [*capped, "git", "-c", f"safe.directory={folder}", "-C", folder, *arguments],
            input=stdin,
            capture_output=True,
            timeout=_SECONDS,
            env={**inherited, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **variables},
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} took more than {_SECONDS} seconds") from None
    except OSError as error:
        raise GitError(f"git {arguments[0]} cannot start: {error.strerror}") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()[:6]
        raise GitError(
            "; ".join(line.removeprefix("error: ").removeprefix("fatal: ") for line in lines if line)
        )
    return done.stdout


def as_variables(values: Mapping[str, str]) -> dict[str, str]:
    """The variables that give git these settings."""
    variables = {"GIT_CONFIG_COUNT": str(len(values))}
    for number, (key, value) in enumerate(values.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def at(cls, root: Path) -> "Repository":
        try:
            git(root, "rev-parse", "--git-dir")
        except GitError as error:
            raise LabError(f"LAB_REPOSITORY: {root} is not a git repository: {error}.") from None
        return cls(root)

    def resolve(self, revision: str) -> str:
        """The full id of a commit."""
        if commit := self.find(revision):
            return commit
        raise LabError(f"Unknown revision {revision!r}: {self.root} has no such branch, tag or commit.")

    def message(self, commit: str) -> str:
        return self.text("log", "-1", "--no-show-signature", "--format=%s", commit, "--")

    def has(self, commit: str) -> bool:
        return self.find(commit) is not None

    def mirrored(self, ref: str, folder: Path, having: str | None) -> "Repository":
        """Where to read `ref`. A remote's branch is fetched into `folder`, with the settings here."""
        if not (found := self._remote_branch(ref)):
            return self
        (remote, branch), mirror = found, Repository(folder)
        source = branch if branch == "HEAD" else f"refs/heads/{branch}"
        target = f"refs/remotes/{remote}/{branch}"
        config = self.root / self.text("rev-parse", "--git-common-dir") / "config"
        fetch = "fetch", "--quiet", "--no-tags", "--no-filter", "--no-recurse-submodules", "--refmap="
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "turn").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            git(folder, "init", "--quiet", "--bare")
            if not (having and mirror.has(having)):
                mirror._prune_around(target)
                try:
                    # From the checkout, where a relative URL starts.
                    borrowed = {"GIT_DIR": str(folder), **as_variables({"include.path": str(config)})}
                    git(self.root, *fetch, "--", remote, f"+{source}:{target}", variables=borrowed)
                except GitError as error:
                    raise LabError(f"Cannot fetch {ref}: {error}") from None
        return mirror

    def check_ref(self, ref: str) -> None:
        """Refuse one that is gone. Of a remote's branch, only a fetch could tell."""
        if not self._remote_branch(ref):
            self.resolve(ref)

    def _remote_branch(self, ref: str) -> tuple[str, str] | None:
        name = ref.removeprefix("refs/").removeprefix("remotes/")
        remotes = [each for each in self.text("remote").splitlines() if f"{name}/".startswith(f"{each}/")]
        if not remotes:
            return None
        remote = max(remotes, key=len)
        return remote, name.removeprefix(remote).removeprefix("/") or "HEAD"

    def source(self, commit: str) -> Source:
        """Read from the objects, since `git archive` would apply the repository's attributes."""
        listing = git(self.root, "ls-tree", "-r", "-z", "--full-tree", commit, "--", f"{FOLDER}/")
        objects = {}
        for entry in listing.decode(errors="replace").split("\0")[:-1]:
            details, path = entry.split("\t", 1)
            mode, _, object_id = details.split()
            if not mode.startswith("100"):
                raise LabError(f"{path} is a symbolic link or a submodule, which a patch may not hold.")
            if "/__pycache__/" not in path:
                objects[path.removeprefix(f"{FOLDER}/")] = object_id
        if not objects:
            raise LabError(f"Commit {commit[:10]} has no {FOLDER}.")
        batch = io.BytesIO(git(self.root, "cat-file", "--batch", stdin="\n".join(objects.values()).encode()))
        files = {}
        for name in objects:
            size = int(batch.readline().split()[2])
            files[name] = batch.read(size + 1)[:-1]
        return Source(files)

    def fork(self, one: str, other: str) -> str | None:
        try:
            return self.text("merge-base", one, other)
        except GitError:
            return None

    def _prune_around(self, ref: str) -> None:
        """`release` and `release/1` cannot both be refs. `fetch --prune` sees only those that it fetches."""
        for other in self.text("for-each-ref", "--format=%(refname)").splitlines():
            if other.startswith(f"{ref}/") or ref.startswith(f"{other}/"):
                git(self.root, "update-ref", "-d", other)

    def find(self, revision: str) -> str | None:
        # On standard input a revision cannot be taken for an option.
        if not revision.isprintable():
            return None
        try:
            found = git(self.root, "cat-file", "--batch-check", stdin=f"{revision}^{{commit}}\n".encode())
        except GitError:
            return None
        words = found.decode(errors="replace").split()
        return words[0] if len(words) == 3 and words[1] == "commit" and words[2].isdigit() else None

    def text(self, *arguments: str) -> str:
        return git(self.root, *arguments).decode(errors="replace").strip()

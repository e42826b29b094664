"""What the lab asks of git. Nothing here changes the files, index or refs of a user's repository."""

import fcntl
import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lab.errors import LabError
from lab.subjects.source import FOLDER, Source

_SECONDS = 300
_MAIN_BRANCHES = ("main", "origin/main", "master", "origin/master")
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
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()[:6]
        raise GitError(
            "; ".join(line.removeprefix("error: ").removeprefix("fatal: ") for line in lines if line)
        )
    return done.stdout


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
        if commit := self._find(revision):
            return commit
        raise LabError(f"Unknown revision {revision!r}: {self.root} has no such branch, tag or commit.")

    def message(self, commit: str) -> str:
        return self._text("log", "-1", "--no-show-signature", "--format=%s", commit, "--")

    def default_base(self, commit: str) -> str | None:
        """Where a branch left main; for a commit of main itself, its first parent."""
        if main := next(filter(None, map(self._find, _MAIN_BRANCHES)), None):
            try:
                if (fork := self._text("merge-base", main, commit)) != commit:
                    return fork
            except GitError:
                pass  # They share no history.
        return self._find(f"{commit}^")

    def has(self, commit: str) -> bool:
        return self._find(commit) is not None

    def compiler_commits(self, after: str, until: str) -> list[str]:
        """Those that change the compiler, oldest first, a merge as one. Empty if history was rewritten."""
        try:
            git(self.root, "merge-base", "--is-ancestor", after, until)
        except GitError:
            return []
        return self._text(
            "rev-list", "--first-parent", "--reverse", f"{after}..{until}", "--", FOLDER
        ).split()

    def mirrored(self, ref: str, folder: Path, having: str | None) -> "Repository":
        """Where to read `ref`. A remote's branch is fetched into `folder`, with the settings here."""
        name = ref.removeprefix("refs/").removeprefix("remotes/")
        remotes = [each for each in self._text("remote").splitlines() if f"{name}/".startswith(f"{each}/")]
        if not remotes:
            return self
        remote, mirror = max(remotes, key=len), Repository(folder)
        branch = name.removeprefix(remote).removeprefix("/") or "HEAD"
        source = branch if branch == "HEAD" else f"refs/heads/{branch}"
        config = self.root / self._text("rev-parse", "--git-common-dir") / "config"
        fetch = "fetch", "--quiet", "--no-tags", "--no-filter", "--no-recurse-submodules", "--refmap="
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "turn").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            git(folder, "init", "--quiet", "--bare")
            if not (having and mirror.has(having)):
                try:
                    # From the checkout, where a relative URL starts.
                    refspec = f"+{source}:refs/remotes/{remote}/{branch}"
                    borrowed = {"GIT_DIR": str(folder), "GIT_CONFIG_COUNT": "1"}
                    borrowed |= {"GIT_CONFIG_KEY_0": "include.path", "GIT_CONFIG_VALUE_0": str(config)}
                    git(self.root, *fetch, "--", remote, refspec, variables=borrowed)
                except GitError as error:
                    raise LabError(f"Cannot fetch {ref}: {error}") from None
        return mirror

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

    def uncommitted_diff(self, commit: str) -> str:
        """The compiler in the working tree against `commit`, with new files unless git ignores them."""
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            git(self.root, "read-tree", commit, variables=index)
            new_files = "--intent-to-add", "--ignore-removal", "--", FOLDER, ":!*/__pycache__/*"
            git(self.root, "add", *new_files, variables=index)
            diff = git(self.root, "diff-files", "--patch", "--binary", "--", FOLDER, variables=index)
        if not diff:
            raise LabError(f"{self.root / FOLDER} has no uncommitted change.")
        return diff.decode(errors="replace")

    def _find(self, revision: str) -> str | None:
        # On standard input a revision cannot be taken for an option.
        if not revision.isprintable():
            return None
        try:
            found = git(self.root, "cat-file", "--batch-check", stdin=f"{revision}^{{commit}}\n".encode())
        except GitError:
            return None
        words = found.decode(errors="replace").split()
        return words[0] if len(words) == 3 and words[1] == "commit" and words[2].isdigit() else None

    def _text(self, *arguments: str) -> str:
        return git(self.root, *arguments).decode(errors="replace").strip()

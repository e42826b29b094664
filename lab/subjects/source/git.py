"""What the lab asks of git. Nothing here changes the files, index or refs of a user's repository."""

import fcntl
import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lab.errors import LabError
from lab.subjects.source.tree import FOLDER, Source

_SECONDS = 300
_DEFAULT_BRANCHES = ("main", "master", "trunk")
_OWN_REMOTES = ("origin", "upstream")
_FILE_IN_DIFF = re.compile(rb"^(?=diff --git )", re.MULTILINE)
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


def _settings(values: Mapping[str, str]) -> dict[str, str]:
    """The variables that give git these settings."""
    variables = {"GIT_CONFIG_COUNT": str(len(values))}
    for number, (key, value) in enumerate(values.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


class Base(NamedTuple):
    commit: str
    reason: str  # A sentence for the job's reader.


class _Branch(NamedTuple):
    remote: str  # Empty for a local branch.
    name: str
    commit: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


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
        return self.text("log", "-1", "--no-show-signature", "--format=%s", commit, "--")

    def default_base(self, commit: str) -> Base:
        """Where a branch left the default branch; for a commit of that branch itself, its first parent."""
        shallow = self.text("rev-parse", "--is-shallow-repository") == "true"
        branches = self._default_branches(commit, shallow)
        forks = {branch: fork for branch in branches if (fork := self.fork(branch.commit, commit))}
        unshallow = "Fetch the rest with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"

        if holder := next((branch for branch, fork in forks.items() if fork == commit), None):
            if parent := self._find(f"{commit}^"):
                return Base(parent, f"The baseline is the first parent, since the commit is on {holder}.")
            if shallow:
                raise LabError(
                    f"This shallow clone lacks the parent of {commit[:10]}. {unshallow}, or give --base."
                )
            raise LabError("There is no earlier commit to compare with. Give a diff, a flag or --base.")

        if forks:
            ahead = {
                b: int(self.text("rev-list", "--count", f"{fork}..{commit}")) for b, fork in forks.items()
            }
            nearest = min(ahead, key=ahead.__getitem__)
            # A remote's copy whose history is cut off may hide a nearer fork point.
            if not (
                shallow and any(b.remote and b.name == nearest.name and b not in forks for b in branches)
            ):
                further = ", ".join(str(branch) for branch in ahead if ahead[branch] > ahead[nearest])
                why = f"which is nearer than where it left {further}" if further else "the default branch"
                return Base(forks[nearest], f"The baseline is where the branch left {nearest}, {why}.")

        unknown = f"Cannot tell where {commit[:10]} left the default branch"
        if shallow:
            raise LabError(f"{unknown}: this clone is shallow. {unshallow}, or give --base.")
        if branches:
            raise LabError(f"{unknown}: it shares no history with {branches[0]}. Give --base.")
        raise LabError(
            f"{unknown}: there is no {', '.join(_DEFAULT_BRANCHES)} or origin/HEAD. Fetch that "
            "branch and name it with `git remote set-head origin BRANCH`, or give --base."
        )

    def has(self, commit: str) -> bool:
        return self._find(commit) is not None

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
                    borrowed = {"GIT_DIR": str(folder), **_settings({"include.path": str(config)})}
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

    def uncommitted_diff(self, commit: str, folder: str = FOLDER) -> str:
        """A folder of the working tree against `commit`, with new files unless git ignores them."""
        untracked = 'git ls-files --others --exclude-standard | sed "s|^|$displaypath/|"'
        if folder == "." and (new := self.text("submodule", "--quiet", "foreach", "--recursive", untracked)):
            raise LabError(
                f"{new.splitlines()[0]} is new in a submodule. Add it there, or have git ignore it."
            )
        with tempfile.TemporaryDirectory() as scratch:

            def with_own_index(*arguments: str, settings: Mapping[str, str] = {}) -> bytes:
                variables = _settings({"core.splitIndex": "false", "core.quotePath": "true", **settings})
                return git(
                    self.root, *arguments, variables={"GIT_INDEX_FILE": f"{scratch}/index", **variables}
                )

            # Only the real index knows which files a sparse checkout leaves out.
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / self.text("rev-parse", "--git-path", "index"), f"{scratch}/index")
            with suppress(GitError):  # It fails on finding an edit that --assume-unchanged had hidden.
                with_own_index("update-index", "--unmerged", "--really-refresh")
            paths = "--", folder, ":!*/__pycache__/*"
            with_own_index("add", "--intent-to-add", "--ignore-removal", "--sparse", *paths)
            compare = "diff-index", "--patch", "--binary", "--submodule=diff", commit, *paths
            readable = _FILE_IN_DIFF.split(with_own_index(*compare))
            # A diff travels as UTF-8, and git writes any bytes in ASCII for a file that it takes for binary.
            names = with_own_index("ls-files", "-z", *paths)
            attributes = git(self.root, "check-attr", "-z", "--stdin", "diff", stdin=names).split(b"\0")
            drivers = {"default", *map(os.fsdecode, attributes[2::3])}
            as_binary = {f"diff.{driver}.binary": "true" for driver in drivers}
            encoded = _FILE_IN_DIFF.split(with_own_index(*compare, settings=as_binary))
        if not any(readable):
            raise LabError(f"{self.root / folder} has no uncommitted change.")
        return "".join(map(_first_in_utf8, readable, encoded))

    def _default_branches(self, commit: str, shallow: bool) -> list[_Branch]:
        """Every copy of the default branch, the remotes' first. Any of them may be behind the others."""
        fields = "--format=%(refname) %(objectname) %(symref) %(upstream)"
        listing = git(self.root, "for-each-ref", fields, "refs/remotes", "refs/heads").decode(
            errors="replace"
        )
        branches: dict[str, _Branch] = {}
        heads, upstreams = [], {}
        for line in listing.split("\n")[:-1]:
            ref, tip, target, upstream = line.split(" ")
            _, kind, path = ref.split("/", 2)
            remote, _, name = path.partition("/") if kind == "remotes" else ("", "", path)
            if not target:
                branches[ref], upstreams[ref] = _Branch(remote, name, tip), upstream
            elif remote and name == "HEAD":
                heads.append(target)
        # Other remotes are other people's, and their main may be the very branch under test.
        remotes = set(self.text("remote").split())
        own = {"", *(remotes.intersection(_OWN_REMOTES) or remotes)}
        ours = {ref: branch for ref, branch in branches.items() if branch.remote in own}
        if len(ours) == 1 and not remotes:
            return list(ours.values())

        guesses = {*_DEFAULT_BRANCHES, self.text("config", "--default=", "init.defaultBranch")}
        may_be_another, known = shallow or any(it.name in guesses for it in ours.values()), set()
        for head in filter(None, map(ours.get, heads)):
            # The HEAD of somebody's checkout is whatever they were working on.
            if head.name in guesses or not (head.remote and self._is_checkout(head.remote)):
                known.add(head.name)
            elif not (may_be_another and self.fork(head.commit, commit) == commit):
                guesses.add(head.name)
        found = [ref for ref, branch in ours.items() if branch.name in (known or guesses)]
        found += [upstreams[ref] for ref in found if upstreams[ref] in branches]
        return sorted({branches[ref] for ref in found}, key=lambda branch: (not branch.remote, branch))

    def _is_checkout(self, remote: str) -> bool:
        place = self.text("remote", "get-url", "--", remote).removeprefix("file://").removesuffix("/.git")
        return (self.root / place / ".git").exists()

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

    def text(self, *arguments: str) -> str:
        return git(self.root, *arguments).decode(errors="replace").strip()


def _first_in_utf8(*diffs: bytes) -> str:
    for diff in diffs:
        with suppress(UnicodeDecodeError):
            return diff.decode()
    heading = diffs[0].partition(b"\n")[0].decode()
    raise LabError(
        f"{heading.split()[-1]} is not UTF-8, and its `diff` attribute says that it is text. Commit it."
    )

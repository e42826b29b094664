"""How the commits of a repository lead from one to another, and which of them change the compiler."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lab.subjects.source.git import Repository, git

_CHANGED_LINE = re.compile(r"^([-+])(?!--|\+\+)\s*(.*\w.*)$", re.MULTILINE)
_CHANGED_FILE = re.compile(r"^:\d+ (\d+) \w+ (\w+) \w\t(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Ancestry:
    """The `Graph` of lab.analysis.bisection."""

    repository: Repository
    folder: str = ""  # The compiler's, if it is not the whole tree.

    def path(self, first: str, last: str) -> list[str]:
        listing = self.repository.text("rev-list", "--ancestry-path", "--parents", f"{first}..{last}")
        parents = {commit: its for commit, *its in map(str.split, listing.splitlines())}
        if last != first and last not in parents:
            return []
        way = [last]
        while way[-1] != first:
            way.append(next(each for each in parents[way[-1]] if each == first or each in parents))
        return way[::-1]

    def contents(self, commits: Sequence[str]) -> list[str]:
        asked = "".join(f"{commit}:{self.folder}\n" for commit in commits).encode()
        return (
            git(self.repository.root, "cat-file", "--batch-check=%(objectname)", stdin=asked)
            .decode()
            .splitlines()
        )

    def branches(self, merge: str, parent: str) -> list[tuple[str, str]]:
        others = [it for it in self.repository.text("rev-parse", f"{merge}^@").split() if it != parent]
        return [(fork, tip) for tip in others if (fork := self.repository.fork(parent, tip))]

    def undoing(self, before: str, after: str, later: Sequence[str]) -> list[str]:
        paths = self.repository.text(
            "diff-tree", "-r", "-z", "--name-only", before, after, "--", self.folder or "."
        )
        files = paths.split("\0")[:100]
        reverse = self._changes(after, before, files)
        steps = zip([after, *later], later, strict=False)
        return [commit for parent, commit in steps if reverse & self._changes(parent, commit, files)]

    def latest(self, tip: str, count: int) -> list[str]:
        """Of the first-parent line, those that change the compiler. Oldest first."""
        only = ["--", self.folder] if self.folder else []
        return self.repository.text(
            "rev-list", "--first-parent", "--reverse", f"--max-count={count}", tip, *only
        ).split()

    def _changes(self, old: str, new: str, files: Sequence[str]) -> set[tuple[str, str]]:
        """The lines that come and go, and what becomes of each file, since not every change has lines."""
        literal = [f":(literal){name}" for name in files if name]
        diff = self.repository.text("diff-tree", "-r", "--raw", "-U0", old, new, "--", *literal)
        whole = {(path, mode + content) for mode, content, path in _CHANGED_FILE.findall(diff)}
        return whole | set(_CHANGED_LINE.findall(diff))

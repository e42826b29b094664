"""Apply a unified diff, or a series of them, to the built-in JIT's source or to a whole tree."""

import re
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lab.errors import LabError
from lab.subjects.source.git import WITHOUT_USERS_SETTINGS, GitError, git
from lab.subjects.source.tree import FOLDER, Source, check_size

MAX_DIFF_BYTES = 8 * 2**20
MAX_COMMITS = 500

# A small diff can unpack or copy its way to gigabytes. git holds all of it in memory before it writes any.
_GIT_MEGABYTES = 256

# An editor or a form drops blank context lines from the end. git reads as many of these as the hunk lacks.
_PADDING = b"\n" * 16

# No tool ends these lines with a CR, whatever the files that it compared end theirs with.
_SAVED_WITH_CRLF = re.compile(rb"^(?:diff --git |@@ -\d).*\r$", re.MULTILINE)
_NEXT_COMMIT = re.compile(rb"^(?=From \S+ .*\d:\d\d:\d\d .*\d{4}|commit [0-9a-f]{40})", re.MULTILINE)
_COVER_LETTER = re.compile(rb"^Subject: \[[^]\n]*\b0+/\d+\]", re.MULTILINE)
_WHOLE_FILE_HUNK = re.compile(rb"^(?:--- /dev/null.*\n.*|\+\+\+ /dev/null.*)\n@@", re.MULTILINE)
_HUNK_START = re.compile(
    rb"^@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@.*\n((?:[-+\\].*\n)*+)", re.MULTILINE
)
_NEXT_FILE = re.compile(rb"^(?=diff -)", re.MULTILINE)
_HAS_CHANGE = re.compile(rb"^(?:diff --git |@@ -)", re.MULTILINE)
_LINE_OF_A_HUNK = re.compile(rb"^([-+ ].*)(?<!\r)\n(?!\\)", re.MULTILINE)
_WITHOUT_PREFIX = re.compile(rb"^diff --git (.+) \1$", re.MULTILINE)
_BINARY = " Make it with `git diff --binary`."


class _Commit(NamedTuple):
    diff: bytes
    strip: str  # git's `-p` option.
    files: list[tuple[str, str]]  # Each one's path before and after. They differ in a rename or a copy.


def normalize(diff: str) -> bytes:
    """As its tool wrote it: with a last newline, and no byte-order mark or CRs that saving added."""
    try:
        data = diff.removeprefix("\ufeff").encode()
    except UnicodeEncodeError:
        raise LabError("The diff is not UTF-8 text.") from None
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    data = data.removesuffix(b"\n") + b"\n"
    if _SAVED_WITH_CRLF.search(data):
        data = data.replace(b"\r\n", b"\n")
    if len(data) > MAX_DIFF_BYTES:
        raise LabError(f"The diff is larger than the limit of {MAX_DIFF_BYTES // 2**20} MB.")
    return data


def apply(source: Source, diff: bytes) -> tuple[Source, list[str]]:
    """The patched source, and the diff's paths that were skipped because they are not the compiler's."""
    try:
        patched, skipped = _apply_exactly(source, diff)
    except GitError as error:
        patched, skipped = _apply_whatever_the_line_ends(source, diff, error)
    if patched == source:
        raise LabError(f"The diff changes nothing under {FOLDER}.")
    return patched, skipped


def apply_to_index(root: Path, diff: bytes, paths: Container[str]) -> None:
    """Patch a whole tree, which is in the index of a repository. `paths` are its files and folders."""
    commits = _read(root, diff, lambda path: path in paths or path.rpartition("/")[0] in paths)
    try:
        for commit in commits:
            try:
                _apply_commit(root, commit, "--cached")
            except GitError as error:
                _apply_with_crlf(root, commit, error)
    except GitError as error:
        raise LabError(
            f"The diff does not apply: {error}.{_BINARY * ('binary patch' in str(error))}"
        ) from None


def _apply_with_crlf(root: Path, commit: _Commit, error: GitError) -> None:
    """File by file, giving back the CRs that a form or an editor took from the diff."""
    for part in filter(_HAS_CHANGE.search, _NEXT_FILE.split(commit.diff)):
        header, start, hunks = part.partition(b"\n@@")
        for diff in (part, header + start + _LINE_OF_A_HUNK.sub(rb"\1\r\n", hunks)):
            with suppress(GitError):
                _apply_commit(root, commit._replace(diff=diff), "--cached")
                break
        else:
            raise error


def _apply_whatever_the_line_ends(source: Source, diff: bytes, error: GitError) -> tuple[Source, list[str]]:
    """A form or an editor ends all of a diff's lines alike. Each file then keeps the ends that it has."""
    crlf = {name for name, data in source.files.items() if 0 < data.count(b"\r\n") == data.count(b"\n")}

    def converted(files: dict[str, bytes], old: bytes, new: bytes) -> Source:
        return Source(
            {name: data.replace(old, new) if name in crlf else data for name, data in files.items()}
        )

    if crlf or b"\r\n" in diff:
        with suppress(GitError):
            plain = converted(source.files, b"\r\n", b"\n")
            patched, skipped = _apply_exactly(plain, diff.replace(b"\r\n", b"\n"))
            # If one of them went and a new file came, that may be a rename, which would lose its CRs.
            if crlf <= patched.files.keys() or patched.files.keys() <= source.files.keys():
                return converted(patched.files, b"\n", b"\r\n"), skipped
    raise LabError(f"The diff does not apply: {error}.{_hint(str(error))}")


def _hint(error: str) -> str:
    if "binary patch" in error:
        return _BINARY
    if "No such file" in error and not _is_inside(error):
        return f" To move or copy a file into {FOLDER}, make it with `--no-renames`."
    return ""


def _apply_exactly(source: Source, diff: bytes) -> tuple[Source, list[str]]:
    """git refuses a path that leaves the tree, and one that goes through a symbolic link."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "tree"
        source.write(root)
        (root / "lab/__init__.py").unlink()
        commits = _read(root, diff, _is_inside)
        paths = list(dict.fromkeys(path for commit in commits for pair in commit.files for path in pair))
        if not any(map(_is_inside, paths)):
            named = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
            raise LabError(f"The diff changes nothing under {FOLDER}, only {named}. Paths start at the root.")
        for commit, outside in zip(commits, _needed_outside(commits), strict=True):
            patterns = [f"{FOLDER}/*", *(re.sub(r"[*?[\\]", r"\\\g<0>", path) for path in outside)]
            _apply_commit(root, commit, *(f"--include={each}" for each in patterns))
            check_size(sum(path.lstat().st_size for path in root.rglob("*")))
        if (root / FOLDER).resolve() != root / FOLDER:
            raise LabError(f"{FOLDER} is a symbolic link, which a patch may not hold.")
        return Source.read(root / FOLDER), [path for path in paths if not _is_inside(path)]


def _lacks_context(diff: bytes) -> bool:
    """Whether a hunk holds only changed lines, and neither makes nor deletes its file."""
    return any(
        changed.count(b"\n") - changed.count(b"\n\\") >= int(old or 1) + int(new or 1)
        for old, new, changed in _HUNK_START.findall(_WHOLE_FILE_HUNK.sub(b"", diff))
    )


def _apply_commit(root: Path, commit: _Commit, *options: str) -> None:
    # Only where it must be, since it also lets a hunk leave the start or the end of its file.
    if _lacks_context(commit.diff):
        options = *options, "--unidiff-zero"
    _git(root, "apply", "--whitespace=nowarn", commit.strip, *options, stdin=commit.diff)


def _needed_outside(commits: list[_Commit]) -> list[set[str]]:
    """For each commit, the other paths to patch: where a file leaves the compiler, or will enter it from."""
    origins: set[str] = set()
    needed = []
    for commit in reversed(commits):
        files = [
            (old, new) for old, new in commit.files if _is_inside(old) or _is_inside(new) or new in origins
        ]
        origins.update(old for old, _ in files)
        needed.append({new for _, new in files if not _is_inside(new)})
    return needed[::-1]


def _read(root: Path, diff: bytes, belongs: Callable[[str], bool]) -> list[_Commit]:
    """With the `-p` option that fits. `git diff` puts a folder before each path; `diff -u` need not."""
    readings, errors = [], []
    parts = list(_split(root, diff))
    for strip in ("-p0",) if _WITHOUT_PREFIX.search(diff) else ("-p1", "-p0"):
        try:
            readings.append(
                [_Commit(part, strip, files) for part in parts if (files := _files(root, part, strip))]
            )
        except GitError as error:
            errors.append(str(error))
    if not any(readings):
        raise LabError(f"This is not a unified diff: {errors[0] if errors else 'it has no hunk'}.")

    def fit(commits: list[_Commit]) -> tuple[int, int]:
        """A rename reads the same both ways. Only the right way gives a file one name in all its commits."""
        paths = [path for commit in commits for pair in commit.files for path in pair]
        return sum(map(belongs, paths)), -len(set(paths))

    return max(filter(None, readings), key=fit)


def _split(root: Path, diff: bytes) -> Iterator[bytes]:
    """A diff for each commit, as `git am` finds them. Applied as one, renames would start from the source."""
    parts = [part for part in _NEXT_COMMIT.split(diff) if part]
    if len(parts) > MAX_COMMITS:
        raise LabError(f"The diff has more than the limit of {MAX_COMMITS} commits.")
    for part in parts:
        if not part.startswith(b"From "):
            yield part + _PADDING
        elif not _COVER_LETTER.search(part.partition(b"\n\n")[0]):
            message, patch = root.with_name("message"), root.with_name("patch")
            _git(root, "mailinfo", "-n", str(message), str(patch), stdin=part)
            yield patch.read_bytes() + _PADDING


def _files(root: Path, diff: bytes, strip: str) -> list[tuple[str, str]]:
    def paths(*options: str) -> list[str]:
        listing = _git(root, "apply", "--whitespace=nowarn", "--numstat", "-z", strip, *options, stdin=diff)
        return [entry.split("\t", 2)[-1] for entry in listing.decode(errors="replace").split("\0") if entry]

    try:
        # git lists only where a file ends up. In reverse that is where it came from, the last file first.
        return list(zip(reversed(paths("--reverse")), paths(), strict=True))
    except GitError as error:
        if str(error).startswith("No valid patches"):
            return []
        raise


def _is_inside(path: str) -> bool:
    return path.startswith(f"{FOLDER}/")


def _git(root: Path, *arguments: str, stdin: bytes) -> bytes:
    # Below a repository, `git apply` skips files and still succeeds. A user's settings must not count either.
    alone = {"GIT_CEILING_DIRECTORIES": str(root.parent), **WITHOUT_USERS_SETTINGS}
    return git(root, *arguments, stdin=stdin, variables=alone, megabytes=_GIT_MEGABYTES)

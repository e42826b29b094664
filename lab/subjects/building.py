"""Runs a build in the sandbox, and moves the built tree between machines as an archive.

A tree is built where it will be used, since a compiler may remember its own path. The file `complete`
beside it is written last, so a tree whose build or unpacking was cut off is never used.
"""

import fcntl
import io
import os
import shutil
import stat
import tarfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lab.errors import LabError
from lab.settings import settings
from lab.subjects.sandbox import machine
from lab.subjects.sandbox.confinement import SCRATCH, Sandbox
from lab.subjects.sandbox.process import (
    Process,
    Pulse,
    SubjectBroke,
    SubjectError,
    SubjectKilled,
    SubjectTimedOut,
)
from lab.subjects.source.snapshots import Snapshot

MAX_ARCHIVE_BYTES = 512 * 2**20

_SUFFIX = ".build"
# Its output becomes the log, and the line on standard output is its exit code.
_SCRIPT = 'mkdir -p "$TMPDIR"; /bin/sh -ec "$1" </dev/null >&2; echo $?'
_KILLED = "137", "143"  # As the shell reports SIGKILL and SIGTERM.
_IN_USE_SECONDS = 3600


@dataclass(frozen=True)
class Order:
    command: str
    variables: Mapping[str, str]
    readable: Sequence[Path]
    keep: Sequence[str]  # Globs of what the archive holds. With none, all.
    seconds: float
    megabytes: int
    disk_megabytes: int
    shares_tmp: bool


def tree_of(key: str) -> Path:
    return settings().home / "cache" / f"{key}{_SUFFIX}" / "tree"


def make(tree: Path, source: Snapshot, order: Order, report: Callable[[str], None]) -> bytes:
    """The archive. `report` gets the end of the log often. Raises SubjectError with it if the build fails."""
    with _turn(tree, lambda: report("")):
        _clear(tree)
        try:
            source.write(tree, order.disk_megabytes << 20)
            _run(tree, order, report)
            return _archive(tree, order.keep, lambda: report(""))
        except LabError as error:
            machine.check(tree.parent, str(error))
            raise SubjectError(str(error)) from None
        finally:
            _clear(tree)


def install(tree: Path, read_archive: Callable[[], bytes], pulse: Pulse = lambda: None) -> None:
    def as_it_is(member: tarfile.TarInfo, _folder: str) -> tarfile.TarInfo:
        """`_archive` followed no link, so no member lies outside the tree, or behind a link."""
        pulse()
        return member

    complete = tree.with_name("complete")
    if not complete.exists():
        archive = read_archive()
        with _turn(tree, pulse):
            if not complete.exists():
                _clear(tree)
                tree.mkdir()
                with tarfile.open(fileobj=io.BytesIO(archive)) as opened:
                    opened.extraction_filter = as_it_is
                    opened.extractall(tree)
                complete.write_text(str(_size(tree)))
        _evict(tree.parents[1])
    tree.parent.touch()


def _run(tree: Path, order: Order, report: Callable[[str], None]) -> None:
    sandbox, look_at = Sandbox(tree, order.megabytes, order.readable, shares_tmp=order.shares_tmp), 0.0
    variables = {"HOME": str(tree / SCRATCH), "TMPDIR": str(tree / SCRATCH), **order.variables}

    def check_disk() -> None:
        if _size(tree) > order.disk_megabytes << 20:
            raise SubjectError(f"The build filled more than its {order.disk_megabytes:,} disk_megabytes.")

    def pulse() -> None:
        nonlocal look_at
        report(process.log)
        if (started := time.monotonic()) >= look_at:
            check_disk()
            look_at = time.monotonic() + max(1, 20 * (time.monotonic() - started))

    with closing(Process(["/bin/sh", "-c", _SCRIPT, "sh", order.command], variables, sandbox)) as process:
        try:
            code = process.exchange(b"", order.seconds, pulse).decode(errors="replace")
        except SubjectTimedOut:
            raise SubjectError(
                f"The build took more than its {order.seconds:g} build_seconds.\n{process.log}"
            ) from None
        except SubjectKilled:
            raise machine.MachineFault("the build was killed") from None
        except SubjectBroke as error:
            raise SubjectError(f"The build did not end: {error}") from None
        if code in _KILLED:
            raise machine.MachineFault("the build was killed")
        if code != "0":
            raise SubjectError(f"The build exited with code {code[:10]}.\n{process.whole_log()}".strip())
    check_disk()


def _archive(tree: Path, keep: Sequence[str], pulse: Pulse) -> bytes:
    buffer = io.BytesIO()

    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        member.mode = member.mode & 0o755 | (0o700 if member.isdir() else 0o600)
        member.uid, member.gid, member.uname, member.gname = os.getuid(), os.getgid(), "", ""
        return None if member.isdev() else member

    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as opened:
        for path in _kept(tree, keep):
            pulse()
            opened.add(tree / path, str(path), recursive=False, filter=plain)
            if buffer.tell() > MAX_ARCHIVE_BYTES:
                raise SubjectError(
                    f"Packed, the built tree is over {MAX_ARCHIVE_BYTES >> 20} MB. Give the key keep."
                )
    return buffer.getvalue()


def _kept(tree: Path, keep: Sequence[str]) -> Iterator[Path]:
    globs = [str(PurePosixPath("/", glob)) for glob in keep or ["*"]]
    for folder, folders, files in os.walk(tree):
        folders[:] = [name for name in folders if not name.startswith(SCRATCH)]
        for name in (*folders, *files):
            path = Path(folder, name).relative_to(tree)
            if any(("/" / it).match(glob) for it in (path, *path.parents) for glob in globs):
                yield path


@contextmanager
def _turn(tree: Path, pulse: Pulse) -> Iterator[None]:
    tree.parent.mkdir(parents=True, exist_ok=True)
    with tree.with_name("turn").open("w") as turn:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            pulse()
            time.sleep(0.1)
        yield


def _clear(tree: Path) -> None:
    tree.with_name("complete").unlink(missing_ok=True)
    if tree.exists():
        tree.chmod(0o700)
        for folder, folders, _ in os.walk(tree):  # A build may leave folders that are read-only.
            for path in (Path(folder, name) for name in folders):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(tree)


def _size(tree: Path) -> int:
    total = 0
    for folder, _, files in os.walk(tree):
        for name in files:
            with suppress(OSError):
                status = os.lstat(f"{folder}/{name}")
                total += status.st_size if stat.S_ISREG(status.st_mode) else 0
    return total


def _evict(cache: Path) -> None:
    """The least recently used, beyond LAB_BUILD_MEGABYTES. The cache itself drops what is old."""
    room = settings().build_megabytes << 20
    with suppress(FileNotFoundError):  # Another worker is at it too.
        for folder in sorted(cache.glob(f"*{_SUFFIX}"), key=lambda it: it.stat().st_mtime, reverse=True):
            if (complete := folder / "complete").exists():
                room -= int(complete.read_text() or 0)
                if room < 0 and folder.stat().st_mtime < time.time() - _IN_USE_SECONDS:
                    _clear(folder / "tree")

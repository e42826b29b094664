"""What a subject may see and do, and the strongest way that this host has to hold it to that."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from lab.settings import settings
from lab.subjects.sandbox import launcher, seccomp

# Programs, libraries and what they need to start. Not the whole of /etc, where credentials are kept.
_SYSTEM = (
    *("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store", "sys/devices/system/cpu"),
    *("etc/alternatives", "etc/ld.so.cache", "etc/localtime", "etc/java*", "etc/python3*"),
)
# Bubblewrap makes a /proc and a /dev of the subject's own. Landlock can only pick from the real ones.
_KERNEL_FILES = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/dev/random", "/dev/urandom")
_SINKS = ("/dev/null", "/dev/zero")
_TMP = Path("/tmp")  # Many compilers write here, whatever TMPDIR says.

SCRATCH = ".lab-scratch"  # How the names of temporary folders start, within a sandbox's own.


class Isolation(StrEnum):
    """Strongest first."""

    BUBBLEWRAP = "bubblewrap"
    LANDLOCK = "Landlock"
    NONE = "not isolated"


@dataclass(frozen=True)
class Sandbox:
    folder: Path  # Its working folder, and the only one that it may write to.
    megabytes: int
    readable: Sequence[Path] = ()  # Besides the system's folders, this Python and the program itself.
    forks: bool = True
    shares_tmp: bool = False  # Landlock cannot give it a /tmp of its own, only the worker's.

    def wrap(self, command: Sequence[str], how: Isolation) -> list[str]:
        """The command that runs `command` in here. It must be started as the leader of a process group."""
        plan: dict[str, object] = {"worker": os.getpid(), "command": command, "megabytes": self.megabytes}
        if how is not Isolation.NONE:
            plan["seccomp"] = seccomp.program(forks=self.forks).hex()
            program = shutil.which(command[0], path=os.defpath) or sys.executable
            named = [*_system(), Path(program), *self.readable]
            named = [path.absolute() for path in named if path.exists()]
            if how is Isolation.BUBBLEWRAP:
                plan["bubblewrap"] = self._bubblewrap(named)
            else:
                plan["landlock"] = {
                    "readable": [*_visible(named), *(path for path in _KERNEL_FILES if Path(path).exists())],
                    "writable": [self.folder, *_SINKS, *_visible([_TMP] * self.shares_tmp)],
                }
        return [sys.executable, "-I", "-S", launcher.__file__, json.dumps(plan, default=str)]

    def _bubblewrap(self, named: Sequence[Path]) -> list[object]:
        visible, folder = _visible(named), self.folder.resolve()
        command: list[object] = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
        command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
        if self.forks:  # A new one for each start: bubblewrap would follow links that were left in it.
            command += ["--bind", tempfile.mkdtemp(prefix=SCRATCH, dir=folder), _TMP]
        for path in visible:
            command += ["--ro-bind", path, path]
        for link in sorted({link for path in [*named, self.folder.absolute()] for link in _links(path)}):
            if not _is_within(link, visible):
                command += ["--symlink", link.readlink(), link]
        command += ["--bind", folder, folder, "--chdir", folder]
        return [*command, "--remount-ro", "/dev", "--remount-ro", "/"]  # Files there would be kept in memory.


@cache
def isolation() -> Isolation:
    """Found by trying, since a container or a security module may forbid what is installed."""
    return next(filter(works, Isolation), Isolation.NONE)


def works(how: Isolation) -> bool:
    with tempfile.TemporaryDirectory(prefix="lab-probe-") as folder:
        command = Sandbox(Path(folder), megabytes=1024).wrap([sys.executable, "-I", "-S", "-c", ""], how)
        return subprocess.run(command, input=b"", capture_output=True, start_new_session=True).returncode == 0


@cache
def _system() -> list[Path]:
    folders = (path for pattern in _SYSTEM for path in Path("/").glob(pattern))
    return [*folders, Path(sys.prefix), Path(sys.base_prefix)]


def _visible(named: Iterable[Path]) -> list[Path]:
    """Real paths, none within another, that hold all that is named and nothing of the lab's own."""
    secrets = {path.resolve() for path in settings().private_paths()}
    visible: list[Path] = []
    for path in sorted({part for whole in named for part in _without(whole.resolve(), secrets)}):
        if not _is_within(path, visible[-1:]):
            visible.append(path)
    return visible


def _without(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Landlock cannot take a part away from a folder, so one that holds a secret is given piece by piece."""
    if not any(_is_within(secret, [path]) for secret in secrets):
        yield path
    elif path not in secrets and path.is_dir():
        for part in path.iterdir():
            if not part.is_symlink():
                yield from _without(part, secrets)


def _links(path: Path) -> Iterator[Path]:
    """Each symbolic link on the way to a path that exists."""
    for step in (*path.parents, path):
        if step.is_symlink():
            yield (link := step.parent.resolve() / step.name)
            yield from _links(link.parent / link.readlink())


def _is_within(path: Path, folders: Iterable[Path]) -> bool:
    """`Path.is_relative_to` is slow, and each start of a subject asks this many times."""
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in folders)

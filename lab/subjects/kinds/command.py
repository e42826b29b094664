"""Any program that speaks the subject protocol. Each build is a command."""

import json
import shlex
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from lab.errors import LabError
from lab.subjects.cache import cached
from lab.subjects.kinds.kind import Build
from lab.subjects.kinds.registered import Registered
from lab.subjects.protocol.conversation import Launch, hello_of
from lab.subjects.sandbox.machine import MachineFault
from lab.subjects.sandbox.process import SubjectError


class Command(Registered):
    name = "command"

    def main_files(self, build: Build) -> Sequence[Path]:
        return _paths(build.command)

    def other_paths(self, build: Build, main_hash: str) -> Sequence[Path]:
        """In its sandbox it can run only what its command names, and the system's programs."""
        folders = [path for path in _paths(build.command) if path.is_dir()]
        in_options = _paths([word.partition("=")[2] for word in build.command if word.startswith("-")])
        programs = [path for path in in_options if path.is_file()]
        return [*folders, *programs, *_declared_files(tuple(build.command), main_hash)]

    def launch_build(self, build: Build) -> Launch:
        return _launch(build.command)

    @classmethod
    def check_build(cls, subject: str, build: Build) -> None:
        if build.folder or not build.command:
            raise LabError(f"A build of {subject} is a command. Only hotspot takes a folder.")
        cls.check_words(build.command)

    @classmethod
    def place(cls, typed: str) -> tuple[None, list[str]]:
        try:
            return None, shlex.split(typed)
        except ValueError as error:
            raise LabError(f"The command cannot be split into words: {error}.") from None


def _paths(words: Sequence[str]) -> list[Path]:
    return [path for path in map(Path, words) if path.is_absolute()]


def _launch(command: Sequence[str]) -> Launch:
    return Launch(command, readable=_paths(command))


@lru_cache(maxsize=256)
def _declared_files(command: tuple[str, ...], main_hash: str) -> list[Path]:
    """Those of its hello. It is started once for each content, and one that cannot start fails its job."""

    def ask(path: Path) -> None:
        path.write_text(json.dumps(hello_of(_launch(command)).files))

    try:
        return _paths(json.loads(cached(f"{main_hash}.hello", ask).read_text()))
    except (SubjectError, MachineFault):
        return []

"""HotSpot's C2. Each build is a JDK's folder, which lab.subjects.hotspot.subject speaks for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lab.errors import LabError
from lab.subjects.hotspot.jdk import Jdk
from lab.subjects.kinds.kind import Build, Corpus, own_module
from lab.subjects.kinds.registered import Registered
from lab.subjects.protocol.conversation import Launch


class HotSpot(Registered):
    name = "jdk"
    reserved_name = "hotspot"

    def main_files(self, build: Build) -> Sequence[Path]:
        return _jdk(build).identifying_files

    def other_paths(self, build: Build, main_hash: str) -> Sequence[Path]:
        """Its native libraries and archives of classes, and in an exploded build the classes themselves."""
        home = _jdk(build).home
        found = (path for pattern in ("*.so", "*.dylib", "*.jsa") for path in (home / "lib").rglob(pattern))
        return [*sorted(found), home / "modules"]

    def launch_build(self, build: Build) -> Launch:
        started = launch((jdk := _jdk(build)).java)
        return replace(started, readable=[*started.readable, *jdk.folders])

    def check_corpus(self, corpus: Corpus) -> None:
        self._require_classes(corpus)
        if not corpus.programs:
            raise LabError(
                f"HotSpot is measured by running programs, and {corpus.name} has none. See --main."
            )

    @classmethod
    def check_build(cls, subject: str, build: Build) -> None:
        if build.command or not build.folder:
            raise LabError(f"A build of {subject} is a JDK's folder, with no command.")
        cls.check_words([build.folder])
        if Path(build.folder).is_dir():
            Jdk.at(Path(build.folder))

    @classmethod
    def place(cls, typed: str) -> tuple[str, list[str]]:
        return typed, []


def launch(java: Path) -> Launch:
    return own_module("lab.subjects.hotspot.subject", str(java))


def _jdk(build: Build) -> Jdk:
    assert build.folder
    return Jdk(Path(build.folder))

"""What the kinds share whose builds an admin registers.

Such a build stays on the workers' own disks, where it may be made again in place. So a patch names the
build's content too, and only a worker that has that very content takes its shards.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from lab.errors import LabError, NotFound
from lab.subjects.contents import content_of, identify
from lab.subjects.kinds.kind import HEAD, Build, Capability, Draft, Kind, Version
from lab.subjects.protocol.conversation import Launch
from lab.subjects.sandbox.process import Pulse, SubjectError
from lab.subjects.source.tree import Source

# Joins the hash of a build's main files to that of the rest. The first alone names a patch of release 0.1.
_JOINT = "+"


class Registered(Kind):
    capabilities = frozenset({Capability.MEASURE})

    @abstractmethod
    def main_files(self, build: Build) -> Sequence[Path]:
        """A machine that lacks one of them does not have the build."""

    @abstractmethod
    def other_paths(self, build: Build, main_hash: str) -> Sequence[Path]:
        """All other files and folders that it runs."""

    @abstractmethod
    def launch_build(self, build: Build) -> Launch: ...

    @property
    def has_versions(self) -> bool:
        return bool(self.builds)

    def resolve(self, revision: str) -> Draft:
        """The build as it is on this machine, or else as a worker last saw it."""
        build = self._find(revision)
        label = self.label(build)
        if not (content := self._content_hash(build) or self.offered.get(label)):
            place = build.folder or " ".join(build.command)
            raise LabError(f"No worker has {label}, so none can take this job. They look for {place}.")
        return Draft(build.name, label, label, content)

    def check_ref(self, ref: str) -> None:
        self._find(ref)

    def launch(self, version: Version, read_source: Callable[[], Source], pulse: Pulse) -> Launch:
        try:
            build = self._find(version.revision or HEAD)
        except NotFound as error:
            raise SubjectError(str(error)) from None
        if version.source_hash not in spellings([self._content_hash(build) or ""]):
            raise SubjectError(f"{self.label(build)} has changed since the job was submitted.")
        return self.launch_build(build)

    def offers(self) -> dict[str, str]:
        hashes = {self.label(build): self._content_hash(build) for build in self.builds.values()}
        return {label: content for label, content in hashes.items() if content}

    def needs(self, version: Version, offered: Collection[str]) -> str:
        return version.source_hash

    def describe_need(self, version: str) -> str:
        return f"{version} as it was when submitted" if version in self.offered else version

    def label(self, build: Build) -> str:
        return f"{self.subject}/{build.name}"

    @classmethod
    def check_words(cls, words: Sequence[str]) -> None:
        if not all(word.isprintable() for word in words):
            raise LabError("A folder or command cannot hold control characters.")
        if not Path(words[0]).is_absolute():
            raise LabError(f"{words[0]!r} must be an absolute path, since workers look for it.")

    def _find(self, name: str) -> Build:
        """HEAD is the build that was registered last."""
        if name == HEAD and self.builds:
            return [*self.builds.values()][-1]
        if name not in self.builds:
            raise NotFound(
                f"{self.subject} has no build {name!r}. It has: {', '.join(self.builds) or 'none'}."
            )
        return self.builds[name]

    def _content_hash(self, build: Build) -> str | None:
        """None unless all of it is on this machine."""
        paths = self.main_files(build)
        if not all(path.exists() for path in paths):
            return None
        files = [content_of(path) if path.is_file() else "" for path in paths]
        main = identify([self.label(build), build.command, files])
        others = [content_of(path) for path in self.other_paths(build, main) if path.exists()]
        return f"{main}{_JOINT}{identify(others)[:16]}" if others else main


def spellings(offers: Collection[str]) -> set[str]:
    """All needs that those offers meet."""
    return {*offers, *(offer.partition(_JOINT)[0] for offer in offers)}

"""What every kind of subject answers. It sees no database, so its slow work is in no transaction."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

import lab
from lab.errors import LabError
from lab.subjects.protocol.conversation import Launch
from lab.subjects.sandbox.process import Pulse, SubjectError
from lab.subjects.source.ancestry import Ancestry
from lab.subjects.source.tree import Source

HEAD = "HEAD"


class Capability(Enum):
    MEASURE = auto()  # The lab can start it.
    DIFF = auto()
    BUILD = auto()  # The lab builds it from its source.
    PROFILE = auto()
    EXPLAIN = auto()
    CHECK = auto()  # It runs class files, and takes the flags of lab.checks.modes.
    TIME = auto()  # Its timed metrics are judged, though its hello declares none.
    BISECT = auto()


@dataclass(frozen=True)
class Draft:
    """A patch that has been checked, and is not yet stored."""

    revision: str | None
    version: str  # The revision as people read it: "3662a9b0d1", "gcc/14".
    message: str
    source_hash: str
    source: Source | None = None  # For the lab to store and ship. None if the workers have the build.
    diff: bytes | None = None
    flags: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    def with_notice(self, notice: str) -> "Draft":
        return replace(self, notices=(*self.notices, notice))


class Build(Protocol):
    """One that an admin registered, as it lies on the workers' own disks."""

    name: str
    folder: str | None
    command: list[str]


class Version(Protocol):
    """A stored patch, without its flags."""

    revision: str | None
    source_hash: str


class Corpus(Protocol):
    name: str
    programs: list[str]
    case_names: list[str]

    @property
    def is_files(self) -> bool: ...


class Commits(NamedTuple):
    """A subject's repository, to be bisected or to fill a history from."""

    ancestry: Ancestry
    draft: Callable[[str], Draft]


def own_module(name: str, argument: str) -> Launch:
    """For a subject that one of the lab's own modules speaks for."""
    package = Path(lab.__file__).parent
    command = [sys.executable, "-P", "-m", name, argument]
    return Launch(command, {"PYTHONPATH": str(package.parent)}, readable=[package])


class Kind(ABC):
    """An instance is one subject of this kind."""

    name: ClassVar[str]
    capabilities: ClassVar[frozenset[Capability]]
    reserved_name: ClassVar[str] = ""  # Of its only subject, if it has just one.
    # To count several metrics apart: flags that turn off the work of those that come after each.
    counting_flags: ClassVar[Mapping[str, Sequence[str]]] = {}

    def __init__(
        self,
        subject: str,
        builds: Sequence[Build] = (),
        offered: Mapping[str, str] = {},
        settings: Mapping[str, str] | None = None,
        *,
        is_client: bool = False,
    ) -> None:
        """`offered` is what workers say of their `offers`. A client is a command in someone's folder."""
        self.settings, self.is_client = settings or {}, is_client
        self.subject = subject
        self.builds = {build.name: build for build in builds}
        self.offered = offered

    @property
    def has_versions(self) -> bool:
        """Whether a job can name it."""
        return Capability.MEASURE in self.capabilities

    @abstractmethod
    def resolve(self, revision: str) -> Draft:
        """Raises LabError if there is no such version."""

    @abstractmethod
    def launch(self, version: Version, read_source: Callable[[], Source], pulse: Pulse) -> Launch:
        """Make it ready on this machine. Raises SubjectError if it cannot be."""

    def follow(self, ref: str) -> Draft:
        """For a schedule: the newest version of `ref`, fetched if need be."""
        return self.resolve(ref)

    def check_ref(self, ref: str) -> None:
        """Refuse a ref that `follow` would not find, as far as that can be told with no fetch."""
        return

    def in_checkout(self, revision: str) -> Draft | None:
        """A version that this machine has the source of, and a remote lab may not."""
        return None

    def adopt(self, commit: str, message: str, files: Mapping[str, bytes]) -> Draft:
        """From the source of a draft that `in_checkout` made elsewhere."""
        raise LabError(f"{self.subject} takes no uploads.")

    def uncommitted_work(self) -> tuple[str, str]:
        """With Capability.DIFF: on this machine, as a commit and a diff on it."""
        raise self._takes_no_diff()

    def default_baseline(self, plain: Draft) -> Draft:
        """For a patch that has neither diff nor flags."""
        raise LabError(f"{plain.version} has nothing to be compared with. Give a flag or a baseline.")

    def with_diff(self, draft: Draft, diff: str) -> Draft:
        """With Capability.DIFF."""
        raise self._takes_no_diff()

    def with_flags(self, draft: Draft, flags: Sequence[str]) -> Draft:
        """By default, the subject checks them when it starts."""
        if not all(flag.isprintable() for flag in flags):
            raise LabError("A flag cannot hold control characters.")
        return replace(draft, flags=tuple(flags))

    def title(self, draft: Draft) -> str:
        """For a job that was given none."""
        if draft.source is None:
            return " ".join([draft.version, *draft.flags])
        return " ".join([*(["A diff"] if draft.diff else []), *draft.flags]) or draft.message

    def commits(self, ref: str, having: str | None) -> Commits:
        """With Capability.BISECT: those of `ref`, fetched unless the commit `having` is there."""
        raise LabError(f"{self.subject} has builds, and no commits.")

    def make(self, version: Version, source: Source, report: Callable[[str], None]) -> Source:
        """With Capability.BUILD: what `launch` then reads in place of the source. `report` takes the log."""
        raise SubjectError(f"{self.subject} is not built by the lab.")

    @classmethod
    def launch_here(cls, source: Source, root: Path, *, worktree: bool) -> Launch:
        """With no lab: from a patch's source, or with `worktree` from the checkout. `root` is scratch."""
        raise LabError("The lab has no source of that subject.")

    def oracle(self) -> Launch:
        """With Capability.CHECK: the subject whose interpreter gives the right answers."""
        raise LabError(f"{self.subject} cannot be checked.")

    def check_corpus(self, corpus: Corpus) -> None:
        """Raise LabError if it cannot read that. By default, only a run can tell."""
        return

    def may_match(self, corpus: Corpus, glob: str, *, with_own_tests: bool) -> bool:
        """Whether a run could have a case of that name."""
        return True

    def offers(self) -> dict[str, str]:
        """What a worker on this machine can measure: for each label, a word that a run may need."""
        return {}

    def needs(self, version: Version, offered: Collection[str]) -> str | None:
        """What a worker must offer to take a run of that version, given what those that are up offer."""
        return None

    def describe_need(self, version: str) -> str:
        """Finishes "No worker that is up has"."""
        return version

    @classmethod
    def check_build(cls, subject: str, build: Build) -> None:
        """Raise LabError unless an admin may register that."""
        raise LabError(f"{subject} takes no builds.")

    @classmethod
    def place(cls, typed: str) -> tuple[str | None, list[str]]:
        """A build's folder and command, from the one line of a form."""
        return None, []

    def _require_classes(self, corpus: Corpus) -> None:
        if corpus.is_files:
            raise LabError(
                f"{corpus.name} holds files for another subject, and {self.subject} needs classes."
            )

    def _takes_no_diff(self) -> LabError:
        return LabError(
            f"Only the built-in JIT and compilers from git take a diff, and {self.subject} is neither."
        )

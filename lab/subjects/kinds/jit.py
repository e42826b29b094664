"""The built-in JIT. Its versions are commits of the lab's own repository, and the lab ships their source."""

import platform
import shutil
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from importlib.util import cache_from_source
from pathlib import Path, PurePosixPath
from types import MappingProxyType

from lab.analysis.cases import matcher
from lab.errors import LabError
from lab.settings import settings
from lab.subjects.cache import cached, last_used
from lab.subjects.kinds.kind import HEAD, Build, Capability, Commits, Corpus, Draft, Kind, Version
from lab.subjects.protocol.conversation import Launch
from lab.subjects.sandbox import cpu, machine
from lab.subjects.sandbox.confinement import Sandbox
from lab.subjects.sandbox.process import Process, Pulse, SubjectBroke
from lab.subjects.source import diffs, own_tests
from lab.subjects.source.ancestry import Ancestry
from lab.subjects.source.baselines import default_base
from lab.subjects.source.flags import check as check_flags
from lab.subjects.source.git import Repository
from lab.subjects.source.tree import FOLDER, Source, check_size
from lab.subjects.source.uncommitted import uncommitted_diff

# Elsewhere than on x86-64 with `popcnt`, programs are interpreted, and have other results.
NATIVE, INTERPRETED = "x86-64", "interpreted"

_PRECOMPILE = "import compileall; compileall.compile_dir('.', quiet=2); print()"
_SKIPPED_NAMED = 10
_LONGEST_PATH_BYTES = 255


class Jit(Kind):
    name = reserved_name = "jit"
    capabilities = frozenset(Capability) - {Capability.BUILD}
    counting_flags = MappingProxyType({"compile_time": ("-XX:VerifyIterativeGVN=0",), "verify_time": ()})

    def resolve(self, revision: str) -> Draft:
        if revision == HEAD and settings().repository is None:
            return draft_of(None, "The installed compiler", Source.installed())
        return _draft(checkout(f"the revision {revision!r}"), revision)

    def follow(self, ref: str) -> Draft:
        return self.resolve(ref) if ref == HEAD else _draft(_repository_of(ref), ref)

    def check_ref(self, ref: str) -> None:
        if ref != HEAD:
            checkout(f"the ref {ref!r}").check_ref(ref)

    def in_checkout(self, revision: str) -> Draft | None:
        try:
            checkout(revision).resolve(revision)
        except LabError:
            return None
        return self.resolve(revision)

    def adopt(self, commit: str, message: str, files: Mapping[str, bytes]) -> Draft:
        check_size(sum(map(len, files.values())))
        for name in files:
            if not _is_plain(name) or any(str(folder) in files for folder in PurePosixPath(name).parents):
                raise LabError(f"{name!r} cannot be the path of a file under {FOLDER}.")
        return draft_of(commit, message, Source({**files}))

    def uncommitted_work(self) -> tuple[str, str]:
        git = checkout("uncommitted work")
        return (commit := git.resolve(HEAD)), uncommitted_diff(git, commit)

    def default_baseline(self, plain: Draft) -> Draft:
        if plain.revision is None:
            raise LabError("There is no earlier commit to compare with. Give a diff, a flag or a baseline.")
        commit, reason = default_base(checkout("a baseline"), plain.revision)
        return self.resolve(commit).with_notice(reason)

    def with_diff(self, draft: Draft, diff: str) -> Draft:
        assert draft.source
        data = diffs.normalize(diff)
        source, skipped = diffs.apply(draft.source, data)
        patched = replace(draft, source=source, source_hash=source.hash, diff=data)
        if not skipped:
            return patched
        more = len(skipped) - _SKIPPED_NAMED
        listed = ", ".join(skipped[:_SKIPPED_NAMED]) + (f" and {more} more" if more > 0 else "")
        return patched.with_notice(f"Skipped, since they are outside {FOLDER}: {listed}.")

    def with_flags(self, draft: Draft, flags: Sequence[str]) -> Draft:
        assert draft.source
        check_flags(flags, draft.source)
        return super().with_flags(draft, flags)

    def commits(self, ref: str, having: str | None) -> Commits:
        """They may have been fetched on another worker."""
        own = checkout("commits")
        git = own if having and own.has(having) else _repository_of(ref, having)
        return Commits(Ancestry(git, FOLDER), partial(_draft, git))

    def oracle(self) -> Launch:
        source = Source.installed()
        return installed(source.hash, lambda: source)

    def check_corpus(self, corpus: Corpus) -> None:
        self._require_classes(corpus)

    def may_match(self, corpus: Corpus, glob: str, *, with_own_tests: bool) -> bool:
        is_own_test = with_own_tests and glob.startswith(own_tests.PACKAGE)  # Only the patch knows those.
        return is_own_test or any(map(matcher(glob), corpus.case_names))

    def offers(self) -> dict[str, str]:
        is_native = platform.machine().lower() in ("x86_64", "amd64") and cpu.has_popcnt()
        return {self.subject: NATIVE if is_native else INTERPRETED}

    def needs(self, version: Version, offered: Collection[str]) -> str:
        return next((each for each in (NATIVE, INTERPRETED) if each in offered), self.offers()[self.subject])

    def describe_need(self, version: str) -> str:
        return "the kind of processor that this job was queued for"

    @classmethod
    def check_build(cls, subject: str, build: Build) -> None:
        raise LabError(f"{subject} is the built-in JIT, whose builds are git revisions.")

    def launch(self, version: Version, read_source: Callable[[], Source], pulse: Pulse) -> Launch:
        return installed(version.source_hash, read_source)

    @classmethod
    def launch_here(cls, source: Source, root: Path, *, worktree: bool) -> Launch:
        source = Source.read(checkout("a compiler").root / FOLDER) if worktree else source
        source.write(root)
        return launch_at(root, source.hash)


def _draft(git: Repository, revision: str) -> Draft:
    commit = git.resolve(revision)
    return draft_of(commit, git.message(commit), git.source(commit))


def _is_plain(path: str) -> bool:
    return (
        path.isprintable()
        and len(path.encode()) <= _LONGEST_PATH_BYTES
        and {"", ".", "..", ".git", "__pycache__"}.isdisjoint(path.split("/"))
    )


def draft_of(commit: str | None, message: str, source: Source) -> Draft:
    return Draft(commit, commit[:10] if commit else "installed", message, source.hash, source)


def checkout(needed_for: str) -> Repository:
    if (root := settings().repository) is None:
        raise LabError(f"This lab has no git repository in which to find {needed_for}. Set LAB_REPOSITORY.")
    return Repository.at(root)


def installed(source_hash: str, read_source: Callable[[], Source]) -> Launch:
    """That source, unpacked once in this machine's cache."""
    root = cached(f"{source_hash}.jit", lambda root: install(read_source(), root, last_used("*.jit")))
    return launch_at(root, source_hash)


def launch_at(root: Path, source_hash: str) -> Launch:
    variables = {"PYTHONPATH": str(root), "PYTHONHASHSEED": "0", "PYTHONFAULTHANDLER": "1"}
    command = [sys.executable, "-P", "-m", "lab.compiler.subject"]
    return Launch(command, variables, source_hash, readable=[root], forks=False)


def install(source: Source, root: Path, earlier: Path | None = None) -> None:
    """Write the source with its bytecode, which a subject cannot save and would make at every start."""
    source.write(root)
    if earlier:
        _reuse_bytecode(source, root / FOLDER, earlier / FOLDER)
    own_tests.build_own_tests(source, root)
    sandbox = Sandbox(root, settings().subject_megabytes, forks=False)
    command = [sys.executable, "-I", "-c", _PRECOMPILE]
    with suppress(SubjectBroke), closing(Process(command, {}, sandbox)) as process:
        process.exchange(b"", settings().lease_seconds / 2)  # Without it, a start is only slower.
    machine.check(root)  # What a full disk cut short must not be cached.


def _reuse_bytecode(source: Source, folder: Path, earlier: Path) -> None:
    """A patch leaves most files alone. Python takes a file's bytecode if the file's time is the same too."""
    for name, data in source.files.items():
        new, old = folder / name, earlier / name
        with suppress(OSError):  # It is new, or has no bytecode.
            if name.endswith(".py") and old.read_bytes() == data:
                (new.parent / "__pycache__").mkdir(exist_ok=True)
                shutil.copy2(cache_from_source(old), cache_from_source(new))
                shutil.copystat(old, new)


def _repository_of(ref: str, having: str | None = None) -> Repository:
    """The checkout, which may be read-only; for a ref such as origin/main, the lab's own mirror.

    The mirror is brought up to date, unless it already has the commit `having`.
    """
    return checkout(f"the ref {ref!r}").mirrored(ref, settings().home / "mirror.git", having)

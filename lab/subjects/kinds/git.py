"""Any compiler in a git repository. The lab ships its whole tree, and builds it by the admin's recipe."""

import glob
import json
import logging
import os
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from lab.errors import LabError
from lab.subjects import building
from lab.subjects.contents import content_of, identify
from lab.subjects.kinds import jdk
from lab.subjects.kinds.kind import HEAD, Capability, Commits, Corpus, Draft, Kind, Version, own_module
from lab.subjects.kinds.recipe import Recipe
from lab.subjects.protocol.conversation import Launch
from lab.subjects.sandbox.process import Pulse, SubjectError
from lab.subjects.source import diffs, remotes
from lab.subjects.source.ancestry import Ancestry
from lab.subjects.source.baselines import default_base
from lab.subjects.source.git import GitError, Repository, git
from lab.subjects.source.snapshots import Snapshot
from lab.subjects.source.tree import Source
from lab.subjects.source.uncommitted import uncommitted_diff
from lab.subjects.toolchain import placeholders

log = logging.getLogger(__name__)

# The files of a patch's source. Once it is built, the archive takes the place of the tree and its pack.
_RECIPE, _TREE, _PACK, _ARCHIVE = "recipe.json", "tree", "objects.pack", "build.tar.gz"
# With a recipe's own `tools`, these make a worker's toolchain.
_PROGRAMS = "cc c++ gcc g++ clang as ld make cmake ninja rustc cargo go javac ocaml ghc zig python3"


class Git(Kind):
    """Its settings are `repository`, `config` and `first_commit`, by which a checkout of it is known."""

    name = "git"
    capabilities = frozenset({Capability.MEASURE, Capability.DIFF, Capability.BUILD, Capability.BISECT})

    @classmethod
    def configured(cls, repository: str, config: str) -> dict[str, str]:
        """Its settings. Raises LabError unless the file is right, and the repository can be read."""
        Recipe.read(config)
        if not repository.isprintable() or not (repository.startswith("/") or ":" in repository[1:]):
            raise LabError(f"{repository[:200]!r} is neither an absolute path nor a URL.")
        found = remotes.reach(repository, HEAD)
        if not found.has(HEAD):
            raise LabError(f"{remotes.shown(repository)} has no commit at HEAD.")
        first = found.text("rev-list", "--first-parent", "--max-parents=0", HEAD)
        return {"repository": repository, "config": config, "first_commit": first}

    @property
    def has_versions(self) -> bool:
        return bool(self.settings)

    def resolve(self, revision: str) -> Draft:
        return self._draft(self._reach(revision), revision)

    def check_ref(self, ref: str) -> None:
        if not self.settings or Path(self.settings["repository"]).is_absolute():
            self._reach(HEAD).check_ref(ref)

    def in_checkout(self, revision: str) -> Draft | None:
        return self._draft(here, revision) if (here := self._checkout) and here.has(revision) else None

    def adopt(self, commit: str, message: str, files: Mapping[str, bytes]) -> Draft:
        if not {_TREE, _PACK} <= files.keys():
            raise LabError(f"An upload for {self.subject} has the files {_TREE} and {_PACK}.")
        return self._draft_of(commit, message, _snapshot(Source({**files})))

    def uncommitted_work(self) -> tuple[str, str]:
        address = Path(self.settings["repository"])
        if not (here := self._checkout or ((address / ".git").exists() and Repository(address))):
            raise LabError(f"--worktree needs a checkout of {self.subject}. Run the command in one.")
        return (commit := here.resolve(HEAD)), uncommitted_diff(here, commit, ".")

    def default_baseline(self, plain: Draft) -> Draft:
        assert plain.revision
        here = self._checkout if self.is_client else None
        repository = here if here and here.has(plain.revision) else self._reach(HEAD)
        commit, reason = default_base(repository, repository.resolve(plain.revision))
        return self._draft(repository, commit).with_notice(reason)

    def with_diff(self, draft: Draft, diff: str) -> Draft:
        assert draft.source and draft.revision
        data = diffs.normalize(diff)
        patched = self._draft_of(draft.revision, draft.message, _snapshot(draft.source).with_diff(data))
        return replace(patched, diff=data, notices=draft.notices)

    def with_flags(self, draft: Draft, flags: Sequence[str]) -> Draft:
        commands = self._recipe.compile and f"{self._recipe.compile} {self._recipe.link}"
        if flags and commands and "flags" not in placeholders.names(commands):
            raise LabError(f"{self.subject} takes no flags, since its configuration has no {{flags}}.")
        return super().with_flags(draft, flags)

    def commits(self, ref: str, having: str | None) -> Commits:
        repository = self._reach(ref, having)
        return Commits(Ancestry(repository), partial(self._draft, repository))

    def check_corpus(self, corpus: Corpus) -> None:
        if self._recipe.jdk:
            jdk.HotSpot(self.subject).check_corpus(corpus)
        elif self._recipe.compile and not corpus.is_files:
            raise LabError(
                f"{corpus.name} holds classes, and {self.subject} needs files. "
                "Add some with `lab corpus add NAME FOLDER --files`, and name that corpus."
            )

    def offers(self) -> dict[str, str]:
        return {self.subject: self._toolchain}

    def needs(self, version: Version, offered: Collection[str]) -> str:
        return min((it for it in offered if it.startswith(f"{self.subject}:")), default="") or self._toolchain

    def describe_need(self, version: str) -> str:
        return f"the toolchain that {version} was queued for"

    def make(self, version: Version, source: Source, report: Callable[[str], None]) -> Source:
        archive = _make(self._tree(version), source, report)
        return Source({_RECIPE: source.files[_RECIPE], _ARCHIVE: archive})

    def launch(self, version: Version, read_source: Callable[[], Source], pulse: Pulse) -> Launch:
        tree = self._tree(version)
        recipe = tree.with_name(_RECIPE)

        def archive() -> bytes:
            built = read_source()
            tree.parent.mkdir(parents=True, exist_ok=True)
            (draft := recipe.with_suffix(f".{os.getpid()}")).write_bytes(built.files[_RECIPE])
            draft.rename(recipe)
            return built.files[_ARCHIVE]

        building.install(tree, archive, pulse)
        return _launch(Recipe.model_validate_json(recipe.read_bytes()), tree)

    @classmethod
    def launch_here(cls, source: Source, root: Path, *, worktree: bool) -> Launch:
        if worktree:
            if not (here := _checkout_here()):
                raise LabError("--worktree needs a checkout of the compiler. Run the command in one.")
            snapshot = Snapshot.of(here, commit := here.resolve(HEAD), _address_of(here))
            if here.text("status", "--porcelain"):
                snapshot = snapshot.with_diff(diffs.normalize(uncommitted_diff(here, commit, ".")))
            source = _source(source.files[_RECIPE], snapshot)
        archive = _make(tree := root / "tree", source, lambda _: None)
        building.install(tree, lambda: archive)
        return _launch(Recipe.model_validate_json(source.files[_RECIPE]), tree)

    @cached_property
    def _recipe(self) -> Recipe:
        return Recipe.read(self.settings.get("config", 'command = "false"'))

    @cached_property
    def _toolchain(self) -> str:
        path = self._recipe.environment.get("PATH", os.defpath)
        programs = filter(None, (shutil.which(name, path=path) for name in _PROGRAMS.split()))
        present = [Path(it).resolve() for it in (*programs, *self._recipe.tools) if Path(it).exists()]
        return f"{self.subject}:{identify([os.uname().machine, *map(content_of, present)])[:32]}"

    @cached_property
    def _checkout(self) -> Repository | None:
        """The one that the command is run in, if it is of this compiler."""
        if not (here := _checkout_here()):
            return None
        is_clone = remotes.is_same(_address_of(here), self.settings["repository"])
        if is_clone or here.has(self.settings["first_commit"]):
            return here
        if here.text("rev-parse", "--is-shallow-repository") == "true":
            log.warning(
                "This clone is too shallow to show whether it is of %s, so revisions mean what they do "
                "in the lab's repository. If it is, run `git fetch --unshallow`.",
                self.subject,
            )
        return None

    def _reach(self, ref: str, having: str | None = None) -> Repository:
        if not self.settings:
            raise LabError(f"The repository of {self.subject} has been removed. Register it again.")
        return remotes.reach(self.settings["repository"], ref, having)

    def _tree(self, version: Version) -> Path:
        return building.tree_of(identify([version.source_hash, self._toolchain])[:32])

    def _draft(self, repository: Repository, revision: str) -> Draft:
        if not repository.has(revision):
            raise LabError(
                f"Unknown revision {revision!r}: {self.subject} has no such branch, tag or commit."
            )
        commit, address = repository.resolve(revision), self.settings["repository"]
        snapshot = Snapshot.of(
            repository, commit, _address_of(repository) if address.startswith("/") else address
        )
        return self._draft_of(commit, repository.message(commit), snapshot)

    def _draft_of(self, commit: str, message: str, snapshot: Snapshot) -> Draft:
        recipe = self._recipe.model_dump_json(exclude_defaults=True)
        content = identify([snapshot.tree, recipe])
        return Draft(
            commit, f"{self.subject}/{commit[:10]}", message, content, _source(recipe.encode(), snapshot)
        )


def _source(recipe: bytes, snapshot: Snapshot) -> Source:
    return Source({_RECIPE: recipe, _TREE: snapshot.tree.encode(), _PACK: snapshot.pack})


def _snapshot(source: Source) -> Snapshot:
    return Snapshot(source.files[_TREE].decode(errors="replace"), source.files[_PACK])


def _checkout_here() -> Repository | None:
    with suppress(GitError):
        return Repository(
            Path(os.fsdecode(git(Path.cwd(), "rev-parse", "--show-toplevel")).removesuffix("\n"))
        )
    return None


def _address_of(checkout: Repository) -> str:
    """As git has it, a submodule's relative URL starts at the origin, or else at the checkout."""
    return checkout.text("config", "--default=", "remote.origin.url") or str(checkout.root)


def _variables(recipe: Recipe, tree: Path) -> dict[str, str]:
    return {name: value.replace("{build}", str(tree)) for name, value in recipe.environment.items()}


def _make(tree: Path, source: Source, report: Callable[[str], None]) -> bytes:
    recipe = Recipe.model_validate_json(source.files[_RECIPE])
    order = building.Order(
        placeholders.fill(recipe.build, build=str(tree)),
        _variables(recipe, tree),
        [*map(Path, recipe.tools)],
        recipe.keep,
        recipe.build_seconds,
        recipe.build_megabytes,
        recipe.disk_megabytes,
        recipe.shared_tmp,
    )
    return building.make(tree, _snapshot(source), order, report)


def _launch(recipe: Recipe, tree: Path) -> Launch:
    """Only the tree is named to the sandbox. A path within it may be a link that the build has aimed."""
    if recipe.command:
        launch = Launch(["/bin/sh", "-c", placeholders.fill(recipe.command, build=str(tree))])
    elif recipe.jdk:
        pattern = f"{recipe.jdk.removeprefix('{build}')}/bin/java".lstrip("/")
        if not (java := min(glob.glob(pattern, root_dir=tree, recursive=True), default=None)):  # noqa: PTH207
            raise SubjectError(f"The build made no {pattern}. See the key jdk.")
        launch = jdk.launch(tree / java)
    else:
        commands = recipe.model_dump(include={"sources", "compile", "link", "programs", "run"})
        launch = own_module("lab.subjects.toolchain.subject", json.dumps({"build": str(tree), **commands}))
    readable = [*launch.readable, tree, *map(Path, recipe.tools)]
    variables = {**_variables(recipe, tree), **launch.variables}
    return replace(launch, variables=variables, readable=readable, shares_tmp=recipe.shared_tmp)

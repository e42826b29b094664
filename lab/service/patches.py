"""From a revision, a diff and flags to a stored patch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.settings import settings
from lab.store import blobs
from lab.store.database import upsert
from lab.store.models import BUILT_IN_SUBJECT, Patch
from lab.subjects import diffs, flags
from lab.subjects.git import Repository
from lab.subjects.source import FOLDER, Source

HEAD = "HEAD"


@dataclass(frozen=True)
class Draft:
    """A patch that has been built and checked. Git's work is done before the database is written to."""

    revision: str | None
    message: str
    source: Source
    diff: bytes | None = None
    flags: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    # Any other subject has no source here, and a hash of what the workers have instead.
    subject: str = BUILT_IN_SUBJECT
    build_hash: str | None = None

    def with_diff(self, text: str) -> "Draft":
        if self.build_hash:
            raise LabError(f"Only the built-in JIT takes a diff. Register your own build of {self.subject}.")
        diff = diffs.normalize(text)
        source, skipped = diffs.apply(self.source, diff)
        listed = ", ".join(skipped[:10]) + (f" and {len(skipped) - 10} more" if len(skipped) > 10 else "")
        notices = (f"Skipped, since they are outside {FOLDER}: {listed}.",) if skipped else ()
        return replace(self, source=source, diff=diff, notices=self.notices + notices)

    def with_flags(self, wanted: Sequence[str]) -> "Draft":
        if not self.build_hash:  # A build checks its own flags when it starts.
            flags.check(wanted, self.source)
        elif not all(flag.isprintable() for flag in wanted):
            raise LabError("A flag cannot hold control characters.")
        return replace(self, flags=tuple(wanted))


def at_revision(revision: str, git: Repository | None = None) -> Draft:
    if revision == HEAD and settings().repository is None:
        return Draft(None, "The installed compiler", Source.installed())
    git = git or repository(f"the revision {revision!r}")
    commit = git.resolve(revision)
    return Draft(commit, git.message(commit), git.source(commit))


def default_baseline(plain: Draft) -> Draft:
    """For a patch that has neither diff nor flags."""
    if plain.build_hash:
        raise LabError(f"{plain.message} has nothing to be compared with. Give a flag or a baseline.")
    commit = plain.revision and repository("a baseline").default_base(plain.revision)
    if commit is None:
        raise LabError("There is no earlier commit to compare with. Give a diff, a flag or a baseline.")
    return at_revision(commit)


def worktree() -> tuple[str, str]:
    """Uncommitted work, as a commit and a diff on it."""
    git = repository("uncommitted work")
    commit = git.resolve(HEAD)
    return commit, git.uncommitted_diff(commit)


def repository(needed_for: str) -> Repository:
    if (root := settings().repository) is None:
        raise LabError(f"This lab has no git repository in which to find {needed_for}. Set LAB_REPOSITORY.")
    return Repository.at(root)


def repository_of(ref: str, *, having: str | None = None) -> Repository:
    """The checkout, which may be read-only; for a ref such as origin/main, the lab's own mirror.

    The mirror is brought up to date, unless it already has the commit `having`.
    """
    return repository(f"the ref {ref!r}").mirrored(ref, settings().home / "mirror.git", having)


def store(session: Session, draft: Draft) -> Patch:
    content = {
        "subject": draft.subject,
        "revision": draft.revision,
        "diff_blob": blobs.put(session, draft.diff) if draft.diff else None,
        "flags": draft.flags,
        "source_hash": draft.build_hash or draft.source.hash,
    }
    digest = identify(content)
    find = select(Patch).where(Patch.digest == digest)
    if known := session.scalar(find):
        return known
    source_blob = None if draft.build_hash else blobs.put(session, draft.source.to_zip())
    new = upsert(session, Patch).values(
        digest=digest, message=draft.message, source_blob=source_blob, **content
    )
    session.execute(new.on_conflict_do_nothing())
    return session.scalars(find).one()


def diff_text(session: Session, patch: Patch) -> str | None:
    return blobs.read(session, patch.diff_blob).decode() if patch.diff_blob else None


def identify(content: object) -> str:
    """A name for anything that JSON can hold."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

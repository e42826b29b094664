"""Subjects that an admin registers. Each has builds, and a patch of it is one build plus flags.

A build stays on the workers' own disks, where it may be made again in place. So a patch names the build's
content too, and only a worker that has that very content takes its shards.
"""

import hashlib
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict
from sqlalchemy import select
from sqlalchemy.orm import Session

import lab
from lab.errors import LabError, NotFound
from lab.service import corpora, patches
from lab.store.database import transaction, upsert
from lab.store.models import BUILT_IN_SUBJECT, Build, Corpus, Patch, Run, Worker
from lab.subjects.hotspot.jdk import Jdk
from lab.subjects.process import SubjectError
from lab.subjects.source import Source
from lab.subjects.subject import Launch

HOTSPOT = "hotspot"


class BuildRequest(BaseModel):
    """A build of `hotspot` has a JDK's `folder`, and any other a `command`. Paths are the workers'."""

    model_config = ConfigDict(extra="forbid", from_attributes=True)

    subject: str
    name: str
    folder: str | None = None
    command: list[str] = []


class BuildInfo(BuildRequest):
    workers: list[str]  # Those that are up and have it.


def register(session: Session, request: BuildRequest) -> Build:
    """A name used again is given the new folder or command."""
    _check(request)
    where = {"folder": request.folder, "command": request.command}
    new = upsert(session, Build).values(subject=request.subject, name=request.name, **where)
    session.execute(new.on_conflict_do_update(index_elements=["subject", "name"], set_=where))
    session.expire_all()
    return find(session, request.subject, request.name)


def remove(session: Session, subject: str, name: str) -> None:
    """What it measured stays."""
    session.delete(find(session, subject, name))


def every(session: Session) -> Sequence[Build]:
    return session.scalars(select(Build).order_by(Build.subject, Build.id)).all()


def describe(build: Build, workers: Sequence[Worker]) -> BuildInfo:
    having = [worker.name for worker in workers if build.label in worker.builds]
    return BuildInfo(**BuildRequest.model_validate(build).model_dump(), workers=having)


def subjects(session: Session) -> list[str]:
    return list(dict.fromkeys([BUILT_IN_SUBJECT, *(build.subject for build in every(session))]))


def find(session: Session, subject: str, name: str) -> Build:
    """HEAD is the build that was registered last."""
    builds = {build.name: build for build in every(session) if build.subject == subject}
    if not builds:
        known = ", ".join(subjects(session))
        raise NotFound(f"There is no subject {subject!r}. This lab has: {known}. `lab subject` adds one.")
    if name == patches.HEAD:
        return [*builds.values()][-1]
    if name not in builds:
        raise NotFound(f"{subject} has no build {name!r}. It has: {', '.join(builds)}.")
    return builds[name]


def draft(subject: str, name: str) -> patches.Draft:
    """The build as it is on this machine, or else as a worker last saw it."""
    with transaction() as session:
        build = find(session, subject, name)
        reported = session.scalars(select(Worker.builds).order_by(Worker.seen_at.desc())).all()
    content = content_hash(build) or next(
        (each[build.label] for each in reported if build.label in each), None
    )
    if content is None:
        place = build.folder or " ".join(build.command)
        raise LabError(f"No worker has {build.label}, so none can take this job. They look for {place}.")
    return patches.Draft(build.name, build.label, Source({}), subject=subject, build_hash=content)


def here(session: Session) -> dict[str, str]:
    """The content hash of each build that this machine has, by its label."""
    return {build.label: content for build in every(session) if (content := content_hash(build))}


def content_hash(build: Build) -> str | None:
    """None unless all of it is on this machine."""
    try:
        paths = Jdk(Path(build.folder)).identifying_files if build.folder else _paths(build)
        contents = [_file_hash(path, _version(path)) for path in paths]
    except OSError:
        return None
    return patches.identify([build.label, build.command, contents])


def launch(session: Session, patch: Patch) -> Launch:
    try:
        build = find(session, patch.subject, patch.revision or patches.HEAD)
    except NotFound as error:
        raise SubjectError(str(error)) from None
    if content_hash(build) != patch.source_hash:
        raise SubjectError(f"{build.label} has changed since the job was submitted.")
    if not build.folder:
        return Launch(build.command, readable=_paths(build))
    jdk, package = Jdk(Path(build.folder)), Path(lab.__file__).parent
    command = [sys.executable, "-P", "-m", "lab.subjects.hotspot.subject", str(jdk.java)]
    return Launch(command, {"PYTHONPATH": str(package.parent)}, readable=[package, *jdk.folders])


def can_precede(session: Session, earlier: Patch, patch: Patch, chosen: Sequence[Corpus]) -> bool:
    """Whether it can be the baseline. Of a build that was made again or removed, only its runs are left."""
    if earlier.subject != patch.subject:
        return False
    if patch.subject == BUILT_IN_SUBJECT or earlier.source_hash == patch.source_hash:
        return True
    kept = select(Run.corpus_id).where(
        Run.patch_id == earlier.id, Run.reuse_key.is_not(None), Run.method.is_(None)
    )
    return {corpus.id for corpus in chosen} <= set(session.scalars(kept))


def check_corpus(subject: str, corpus: Corpus) -> None:
    if corpus.is_imported:
        raise LabError(f"{corpus.name} holds results that were imported, and nothing to measure.")
    if corpus.is_files and subject in (BUILT_IN_SUBJECT, HOTSPOT):
        raise LabError(f"{corpus.name} holds files for another subject, and {subject} needs classes.")
    if subject == HOTSPOT and not corpus.programs:
        raise LabError(f"HotSpot is measured by running programs, and {corpus.name} has none. See --main.")


def _check(request: BuildRequest) -> None:
    corpora.check_name(request.subject, "subject")
    corpora.check_name(request.name, "build")
    if request.subject == BUILT_IN_SUBJECT:
        raise LabError(f"{BUILT_IN_SUBJECT} is the built-in JIT, whose builds are git revisions.")
    if request.name == patches.HEAD:
        raise LabError(f"{patches.HEAD} stands for the newest build, so it cannot name one.")
    if request.subject == HOTSPOT and (request.command or not request.folder):
        raise LabError(f"A build of {HOTSPOT} is a JDK's folder, with no command.")
    if request.subject != HOTSPOT and (request.folder or not request.command):
        raise LabError(f"A build of {request.subject} is a command. Only {HOTSPOT} takes a folder.")
    words = [request.folder] if request.folder else request.command
    if not all(word.isprintable() for word in words):
        raise LabError("A folder or command cannot hold control characters.")
    if not Path(words[0]).is_absolute():
        raise LabError(f"{words[0]!r} must be an absolute path, since workers look for it.")
    if request.folder and Path(request.folder).is_dir():
        Jdk.at(Path(request.folder))


def _paths(build: Build) -> list[Path]:
    return [path for path in map(Path, build.command) if path.is_absolute()]


def _version(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


@lru_cache(maxsize=1024)
def _file_hash(path: Path, _version: object) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

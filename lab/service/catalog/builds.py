"""The builds that an admin registers."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict
from sqlalchemy import delete
from sqlalchemy.orm import Session

from lab.errors import LabError, NotFound
from lab.service.catalog import subjects
from lab.service.catalog.names import check_name
from lab.store.database import upsert
from lab.store.models import Build, Worker
from lab.subjects import kinds
from lab.subjects.kinds.kind import HEAD


class BuildRequest(BaseModel):
    """A build of `hotspot` has a JDK's `folder`, and any other a `command`. Paths are the workers'."""

    model_config = ConfigDict(extra="forbid")

    subject: str
    name: str
    folder: str | None = None
    command: list[str] = []

    @classmethod
    def typed(cls, subject: str, name: str, place: str) -> "BuildRequest":
        folder, command = kinds.of_name(subject).place(place)
        return cls(subject=subject, name=name, folder=folder, command=command)


class BuildInfo(BuildRequest):
    workers: list[str]  # Those that are up and have it.


def register(session: Session, request: BuildRequest) -> None:
    """A name used again is given the new folder or command."""
    check_name(request.subject, "subject")
    check_name(request.name, "build")
    if request.name == HEAD:
        raise LabError(f"{HEAD} stands for the newest build, so it cannot name one.")
    kind = kinds.of_name(request.subject)
    kind.check_build(request.subject, request)
    subjects.check_free(session, request.subject, kind)
    where = {"folder": request.folder, "command": request.command}
    subject = subjects.ensure(session, request.subject, kind)
    new = upsert(session, Build).values(subject_id=subject.id, name=request.name, **where)
    session.execute(new.on_conflict_do_update(index_elements=["subject_id", "name"], set_=where))


def remove(session: Session, subject: str, name: str) -> None:
    """What it measured stays. HEAD is the build that was registered last."""
    known = {build.name: build.id for build in subjects.find(session, subject).builds}
    build_id = max(known.values(), default=None) if name == HEAD else known.get(name)
    if build_id is None:
        raise NotFound(f"{subject} has no build {name!r}. It has: {', '.join(known) or 'none'}.")
    session.execute(delete(Build).filter_by(id=build_id))


def every(session: Session, workers: Sequence[Worker]) -> list[BuildInfo]:
    by_name = sorted(subjects.measurable(session), key=lambda subject: subject.name)
    return [
        describe(
            BuildRequest(subject=it.name, name=build.name, folder=build.folder, command=build.command),
            workers,
        )
        for it in by_name
        for build in it.builds
    ]


def describe(build: BuildRequest, workers: Sequence[Worker]) -> BuildInfo:
    having = [worker.name for worker in workers if f"{build.subject}/{build.name}" in worker.offers]
    return BuildInfo(**build.model_dump(), workers=having)

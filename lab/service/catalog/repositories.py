"""The compilers that an admin registers by their git repository."""

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from lab.errors import NotFound
from lab.service.catalog import subjects
from lab.service.catalog.names import check_name
from lab.store.models import Subject
from lab.subjects.kinds.git import Git
from lab.subjects.kinds.kind import Kind
from lab.subjects.source.remotes import shown


class RepositoryRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    repository: str = Field(description="A URL, or a path as the dashboard and the workers see it.")
    config: str = Field(description="How to build and run it, in TOML.")


class RepositoryInfo(RepositoryRequest):
    first_commit: str

    def client(self) -> Kind:
        """With which a command reads the checkout that it is run in."""
        return Git(self.name, settings=self.model_dump(exclude={"name"}), is_client=True)


def register(session: Session, request: RepositoryRequest) -> RepositoryInfo:
    """A name used again is given the new repository and configuration. Stored patches keep their own."""
    check_name(request.name, "subject")
    settings = Git.configured(request.repository, request.config)
    subjects.check_free(session, request.name, Git)
    subject = subjects.ensure(session, request.name, Git)
    subject.settings = settings
    return _describe(subject)


def remove(session: Session, name: str) -> None:
    """What it measured stays."""
    if not (subject := subjects.find(session, name)).settings:
        raise NotFound(f"{name} has no repository. To remove one of its builds, name that too.")
    subject.settings = None


def every(session: Session) -> list[RepositoryInfo]:
    return [_describe(subject) for subject in subjects.measurable(session) if subject.settings]


def _describe(subject: Subject) -> RepositoryInfo:
    assert subject.settings
    return RepositoryInfo(
        name=subject.name, **subject.settings | {"repository": shown(subject.settings["repository"])}
    )

"""What the API takes and gives, where lab.service has no model for it already."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from lab.analysis.verdicts import Verdict
from lab.service import paging
from lab.service.records import AlertState, JobKind, Role, Status

T = TypeVar("T")

LONGEST_NOTE = 2000
LARGEST_PAGE = 1000


def many(model: Any) -> Any:
    """APIFlask takes `list[Model]` as an output, though its annotations do not say so."""
    return list[model]


def file_response(description: str, media_type: str) -> Any:
    """The `responses` of a route that does not answer in JSON."""
    return {200: {"description": description, "content": {media_type: {}}}}


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class PageQuery(BaseModel):
    page: int = Field(1, ge=1)
    size: int = Field(paging.PAGE_SIZE, ge=1, le=LARGEST_PAGE)


class Page(Output, Generic[T]):
    items: list[T]
    number: int
    last: int
    total: int


class User(Output):
    id: int
    name: str
    role: Role


class Patch(Output):
    label: str
    revision: str | None
    message: str
    flags: list[str]
    source_hash: str


class Job(Output):
    id: int
    kind: JobKind
    title: str
    patch: Patch
    baseline: Patch
    user: User | None
    history: str | None
    status: Status
    verdict: Verdict | None
    headline: str | None
    checked: str | None = Field(description="What its checks covered. Null if none have ended.")
    created_at: datetime
    finished_at: datetime | None


class AlertEvent(Output):
    created_at: datetime
    user: User | None = Field(description="Null for the lab itself.")
    state: AlertState | None = Field(description="Null for a note alone.")
    note: str


class Alert(Output):
    id: int
    job_id: int | None
    headline: str
    cause: str | None = Field(description="What bisecting has found so far.")
    culprits: list[str] | None = Field(description="The commit; several if some could not be measured.")
    state: AlertState
    note: str
    set_by: User | None
    set_at: datetime | None
    events: list[AlertEvent] = Field(description="Its log, oldest first.")
    created_at: datetime


class Decision(Input):
    state: Literal["open", "acknowledged", "accepted", "invalid"]  # Only the lab finds that one recovered.
    note: str = Field("", max_length=LONGEST_NOTE)

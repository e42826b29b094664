"""The messages of docs/subjects.md, as far as the lab reads them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt
from typing_extensions import TypedDict

VERSION = 1

# Bounded, so that no sum overflows. It refuses NaN too.
Number = Annotated[float, Field(ge=-1e100, le=1e100)]


class Hello(BaseModel):
    type: Literal["hello"]
    protocol: int
    source_hash: str | None = None


class Ready(BaseModel):
    type: Literal["ready"]


class Case(BaseModel):
    case: str
    kind: str = "method"
    size: NonNegativeInt = 0
    fingerprint: str | None = None


class Skipped(BaseModel):
    file: str
    reason: str


class Cases(BaseModel):
    type: Literal["cases"]
    cases: list[Case]
    skipped: list[Skipped] = []


class Profiled(BaseModel):
    type: Literal["profiled"]
    status: Literal["ok", "crash"]
    reason: str | None = None


class Flow(TypedDict):
    edges: list[tuple[int, int, Number]]
    estimates: list[float]


class Observed(TypedDict):
    estimates: list[float]
    counts: list[Number]


class Result(BaseModel):
    type: Literal["result"]
    case: str
    status: Literal["ok", "bailout", "crash", "failed"]
    reason: str | None = None
    code_hash: str | None = None
    metrics: Annotated[dict[str, Number], Field(max_length=100)] | None = None
    flow: Flow | None = None
    output: str = ""
    exit_code: int = 0
    observed: list[Observed] | None = None

"""Finished runs: comparing any two, and how they compiled a case."""

from datetime import datetime

from apiflask import APIBlueprint
from flask import Response
from pydantic import BaseModel, Field, StrictInt

from lab.errors import NotFound
from lab.service import paging, records
from lab.service.jobs import stored_runs
from lab.service.jobs.reports import CorpusInfo, Report
from lab.service.measure import reproduction
from lab.service.measure.stages.explaining import Breakdown, Compilation
from lab.service.results import browsing
from lab.web import access, downloads
from lab.web.api import schemas
from lab.web.api.findings import CaseQuery
from lab.web.api.jobs import committed_report
from lab.web.breakdowns import Program
from lab.web.causes import Cause
from lab.web.database import db

api = APIBlueprint("api_runs", __name__, tag="Runs")


class Run(schemas.Output):
    id: int
    patch: schemas.Patch
    corpus: CorpusInfo
    method: str | None
    case_count: int
    totals: dict[str, float]
    finished_at: datetime


class RunPage(schemas.Page[Run]):
    pass


class Pair(schemas.Input):
    base: StrictInt
    candidate: StrictInt


class KitQuery(BaseModel):
    case: str


class Side(schemas.Output):
    command: str | None = Field(description="Compiles the case again on your own machine.")
    error: str | None
    compilation: Compilation | None


class Explanation(schemas.Output):
    waiting: bool = Field(description="A worker has yet to answer. Ask again.")
    first_difference: str | None = Field(description="The first phase after which the IR differs.")
    base: Side | None
    candidate: Side | None


class ExplanationQuery(CaseQuery):
    method: str | None = Field(None, description="For a program: a method that its breakdown names.")
    compilation: int | None = Field(None, description="Of that method, from 1. By default the busiest.")


class ProgramSide(schemas.Output):
    is_able: bool = Field(description="Whether this side's compiler can break a program down.")
    error: str | None
    breakdown: Breakdown | None


class Breakdowns(schemas.Output):
    waiting: bool = Field(description="A worker has yet to answer. Ask again.")
    base: ProgramSide | None
    candidate: ProgramSide | None


@api.get("/runs")
@api.input(schemas.PageQuery, location="query", arg_name="query")
@api.output(RunPage)
def recent(query: schemas.PageQuery) -> paging.Page[records.Run]:
    """List finished runs, newest first."""
    return stored_runs.recent(db(), **query.model_dump())


@api.post("/comparisons")
@api.input(Pair, arg_name="pair")
@api.output(Report, status_code=201)
def compare(pair: Pair) -> Report:
    """Compare any two finished runs, as a job that raises no alert."""
    return committed_report(stored_runs.compare(db(), pair.base, pair.candidate, access.user()))


@api.get("/runs/<int:run_id>/kit")
@api.input(KitQuery, location="query", arg_name="query")
@api.doc(responses=schemas.file_response("A zip.", "application/zip"))
def kit(run_id: int, query: KitQuery) -> Response:
    """Get the compiler, flags, classes and profiles from which `lab reproduce` compiles a case."""
    return downloads.file(reproduction.pack(db(), run_id, query.case), "application/zip", f"run-{run_id}.zip")


@api.get("/jobs/<int:job_id>/explanation")
@api.input(ExplanationQuery, location="query", arg_name="query")
@api.output(Explanation)
def explanation(job_id: int, query: ExplanationQuery) -> dict[str, object]:
    """Get a case's IR, code and control-flow graph on both sides. The first request has them made."""
    compared = query.comparison(job_id)
    if query.method:
        cause = Program.named(compared, query.name).ask_for_method(query.method, query.compilation)
    else:
        cause = Cause.ask_for(compared, *browsing.both_sides(db(), compared, query.name))
    if not (sides := {side.label: side for side in cause.sides}):
        raise NotFound("That case has no explanation: it is a program, or its subject offers none.")
    return {
        "waiting": cause.waiting,
        "first_difference": cause.first_difference[0] if cause.first_difference else None,
        "base": sides.get("Baseline"),
        "candidate": sides.get("Patch"),
    }


@api.get("/jobs/<int:job_id>/breakdown")
@api.input(CaseQuery, location="query", arg_name="query")
@api.output(Breakdowns)
def breakdown(job_id: int, query: CaseQuery) -> dict[str, object]:
    """Get a program's instructions by method, and its allocations and deoptimizations by site."""
    program = Program.named(query.comparison(job_id), query.name)
    sides = {side.label: side for side in program.sides}
    return {"waiting": program.waiting, "base": sides.get("Baseline"), "candidate": sides.get("Patch")}

"""Cutting a job's case down to a small test."""

from apiflask import APIBlueprint
from flask import Response

from lab.service.results import shrinks
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest
from lab.web import downloads
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_shrinks", __name__, tag="Shrinking")


@api.post("/jobs/<int:job_id>/shrink")
@api.input(ShrinkRequest, arg_name="wanted")
@api.output(ShrinkReport)
def start(job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    """Start to shrink a case, or go on from its best test so far."""
    report = shrinks.start(db(), job_id, wanted)
    db().commit()
    return report


@api.get("/jobs/<int:job_id>/shrink")
@api.input(ShrinkRequest, location="query", arg_name="wanted")
@api.output(ShrinkReport)
def report(job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    """Get the progress of shrinking a case, and its best test so far."""
    return shrinks.report(db(), job_id, wanted)


@api.post("/jobs/<int:job_id>/shrink/cancel")
@api.input(ShrinkRequest, arg_name="wanted")
@api.output(ShrinkReport)
def cancel(job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
    """Stop shrinking a case. Its best test so far is kept."""
    report = shrinks.cancel(db(), job_id, wanted)
    db().commit()
    return report


@api.get("/jobs/<int:job_id>/shrink/kit")
@api.input(ShrinkRequest, location="query", arg_name="wanted")
@api.doc(responses=schemas.file_response("A zip.", "application/zip"))
def kit(job_id: int, wanted: ShrinkRequest) -> Response:
    """Get that test's class files, their listing, and the compilers with which `lab repeat` runs it."""
    return downloads.file(shrinks.kit(db(), job_id, wanted), "application/zip", f"job-{job_id}-test.zip")

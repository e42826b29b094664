"""Subjects other than the built-in JIT: their builds, and results that were measured elsewhere."""

from apiflask import APIBlueprint, EmptySchema
from apiflask.fields import UploadFile
from flask import request
from pydantic import ConfigDict, Field

from lab.service import builds, fleet, imports, reports
from lab.service.builds import BuildInfo, BuildRequest
from lab.service.imports import ImportRequest
from lab.service.reports import Report
from lab.store.models import Role
from lab.subjects import imported
from lab.web import access
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_subjects", __name__, tag="Subjects")


class ImportUpload(ImportRequest):
    model_config = ConfigDict(extra="ignore")

    file: UploadFile = Field(description="JMH's JSON, or an LNT report of version 1 or 2.")


class ImportReport(Report):
    new: bool = Field(description="False if these results had been stored before.")


@api.get("/builds")
@api.output(schemas.many(BuildInfo))
def every() -> list[BuildInfo]:
    """List the builds of each registered subject, with the workers that have them."""
    workers = fleet.live_workers(db())
    return [builds.describe(build, workers) for build in builds.every(db())]


@api.post("/builds")
@needs(Role.ADMIN)
@api.input(BuildRequest, arg_name="wanted")
@api.output(BuildInfo, status_code=201)
def register(wanted: BuildRequest) -> BuildInfo:
    """Register a build, or change the one of that name. For admins."""
    build = builds.register(db(), wanted)
    db().commit()
    return builds.describe(build, fleet.live_workers(db()))


@api.delete("/builds/<subject>/<name>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def remove(subject: str, name: str) -> None:
    """Forget a build, and keep what it measured. For admins."""
    builds.remove(db(), subject, name)
    db().commit()


@api.post("/imports")
@api.input(ImportUpload, location="form_and_files", arg_name="upload")
@api.output(ImportReport, status_code=201)
def import_results(upload: ImportUpload) -> ImportReport:
    """Store another tool's results as a run, and compare it with the one before."""
    file = request.files["file"]
    data = file.read(imported.MAX_BYTES + 1)
    job, is_new = imports.store(db(), upload, file.filename or "The file", data, access.user())
    db().commit()
    return ImportReport(**dict(reports.report(db(), job.id)), new=is_new)

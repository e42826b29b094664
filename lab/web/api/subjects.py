"""Subjects other than the built-in JIT: repositories, builds, and results that were measured elsewhere."""

from apiflask import APIBlueprint, EmptySchema
from apiflask.fields import UploadFile
from flask import request
from pydantic import ConfigDict, Field

from lab.service.catalog import builds, repositories
from lab.service.catalog.builds import BuildInfo, BuildRequest
from lab.service.catalog.repositories import RepositoryInfo, RepositoryRequest
from lab.service.jobs import imports
from lab.service.jobs.imports import ImportRequest
from lab.service.jobs.reports import Report
from lab.service.measure import fleet
from lab.service.records import Role
from lab.subjects import imported
from lab.web import access
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.api.jobs import committed_report
from lab.web.database import db

api = APIBlueprint("api_subjects", __name__, tag="Subjects")


class ImportUpload(ImportRequest):
    model_config = ConfigDict(extra="ignore")

    file: UploadFile = Field(description="JMH's JSON, an LNT report, or lit's results.json.")


class ImportReport(Report):
    new: bool = Field(description="False if these results had been stored before.")


@api.get("/builds")
@api.output(schemas.many(BuildInfo))
def every() -> list[BuildInfo]:
    """List the builds of each registered subject, with the workers that have them."""
    return builds.every(db(), fleet.live_workers(db()))


@api.post("/builds")
@needs(Role.ADMIN)
@api.input(BuildRequest, arg_name="wanted")
@api.output(BuildInfo, status_code=201)
def register(wanted: BuildRequest) -> BuildInfo:
    """Register a build, or change the one of that name. For admins."""
    builds.register(db(), wanted)
    db().commit()
    return builds.describe(wanted, fleet.live_workers(db()))


@api.delete("/builds/<subject>/<name>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def remove(subject: str, name: str) -> None:
    """Forget a build, and keep what it measured. For admins."""
    builds.remove(db(), subject, name)
    db().commit()


@api.get("/repositories")
@api.output(schemas.many(RepositoryInfo))
def every_repository() -> list[RepositoryInfo]:
    """List the compilers that the lab builds from git."""
    return repositories.every(db())


@api.post("/repositories")
@needs(Role.ADMIN)
@api.input(RepositoryRequest, arg_name="wanted")
@api.output(RepositoryInfo, status_code=201)
def register_repository(wanted: RepositoryRequest) -> RepositoryInfo:
    """Register a compiler by its git repository, or change the one of that name. For admins."""
    registered = repositories.register(db(), wanted)
    db().commit()
    return registered


@api.delete("/repositories/<name>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def remove_repository(name: str) -> None:
    """Forget a repository, and keep what was measured. For admins."""
    repositories.remove(db(), name)
    db().commit()


@api.post("/imports")
@api.input(ImportUpload, location="form_and_files", arg_name="upload")
@api.output(ImportReport, status_code=201)
def import_results(upload: ImportUpload) -> ImportReport:
    """Store another tool's results as a run, and compare it with the one before."""
    file = request.files["file"]
    data = file.read(imported.MAX_BYTES + 1)
    job, is_new = imports.store(db(), upload, file.filename or "The file", data, access.user())
    return ImportReport(**dict(committed_report(job)), new=is_new)

"""Submitting and following jobs."""

from apiflask import APIBlueprint
from pydantic import Field

from lab.service import jobs, paging, patches, reports
from lab.service.reports import Report
from lab.service.uploads import Upload
from lab.store.database import get
from lab.store.models import Job
from lab.web import access
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_jobs", __name__, tag="Jobs")


class Submission(jobs.JobRequest):
    """`rev` and `base` may name the commit of an upload, in full."""

    uploads: list[Upload] = Field([], max_length=2)


class JobQuery(schemas.PageQuery):
    active: bool = False
    history: str = ""


class JobPage(schemas.Page[schemas.Job]):
    pass


class Diff(schemas.Output):
    diff: str | None


@api.get("/jobs")
@api.input(JobQuery, location="query", arg_name="query")
@api.output(JobPage)
def recent(query: JobQuery) -> paging.Page[Job]:
    """List jobs, newest first."""
    return jobs.recent(db(), **query.model_dump())


@api.post("/jobs")
@api.input(Submission, arg_name="wanted")
@api.output(Report, status_code=201)
def submit(wanted: Submission) -> Report:
    """Submit a job."""
    uploaded = [upload.draft() for upload in wanted.uploads]
    return _committed(jobs.submit(db(), wanted, access.user(), uploaded=uploaded))


@api.get("/jobs/<int:job_id>")
@api.output(Report)
def report(job_id: int) -> Report:
    """Get a job's progress and, once it has ended, its verdict."""
    return reports.report(db(), job_id)


@api.get("/jobs/<int:job_id>/diff")
@api.output(Diff)
def diff(job_id: int) -> Diff:
    """Get the diff of a job's patch."""
    return Diff(diff=patches.diff_text(db(), get(db(), Job, job_id).patch))


@api.post("/jobs/<int:job_id>/cancel")
@api.output(Report)
def cancel(job_id: int) -> Report:
    """Cancel a job that has not ended."""
    return _committed(jobs.cancel(db(), job_id))


@api.post("/jobs/<int:job_id>/retry")
@api.output(Report)
def retry(job_id: int) -> Report:
    """Queue a failed or cancelled job again."""
    return _committed(jobs.retry(db(), job_id))


def _committed(job: Job) -> Report:
    db().commit()
    return reports.report(db(), job.id)

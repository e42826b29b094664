"""Submitting and following jobs."""

from apiflask import APIBlueprint

from lab.service import paging
from lab.service.catalog import patches
from lab.service.jobs import lists, reports, submission
from lab.service.jobs.reports import Report
from lab.service.nightly import bisections
from lab.service.records import Job
from lab.web import access
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_jobs", __name__, tag="Jobs")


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
    return lists.recent(db(), **query.model_dump())


@api.post("/jobs")
@api.input(submission.JobRequest, arg_name="wanted")
@api.output(Report, status_code=201)
def submit(wanted: submission.JobRequest) -> Report:
    """Submit a job."""
    return committed_report(submission.submit(db(), wanted, access.user()))


@api.get("/jobs/<int:job_id>")
@api.output(Report)
def report(job_id: int) -> Report:
    """Get a job's progress and, once it has ended, its verdict."""
    return reports.report(db(), job_id)


@api.get("/jobs/<int:job_id>/diff")
@api.output(Diff)
def diff(job_id: int) -> Diff:
    """Get the diff of a job's patch."""
    return Diff(diff=patches.diff_text(db(), lists.find(db(), job_id).patch))


@api.post("/jobs/<int:job_id>/cancel")
@api.output(Report)
def cancel(job_id: int) -> Report:
    """Cancel a job that has not ended."""
    return committed_report(submission.cancel(db(), job_id))


@api.post("/jobs/<int:job_id>/retry")
@api.output(Report)
def retry(job_id: int) -> Report:
    """Queue a failed or cancelled job again."""
    return committed_report(submission.retry(db(), job_id))


@api.post("/jobs/<int:job_id>/afresh")
@api.output(Report, status_code=201)
def measure_afresh(job_id: int) -> Report:
    """Submit a job's two sides again as a new job, which uses no stored result."""
    return committed_report(submission.measure_afresh(db(), job_id, access.user()))


@api.post("/jobs/<int:job_id>/bisect")
@api.output(Report)
def bisect_job(job_id: int) -> Report:
    """Find the commit behind a job's regression. Its `bisection` then follows the search."""
    return committed_report(bisections.request(db(), job_id))


@api.post("/bisections")
@api.input(bisections.BisectRequest, arg_name="wanted")
@api.output(Report, status_code=201)
def bisect(wanted: bisections.BisectRequest) -> Report:
    """Submit a job that compares two commits, and is then bisected."""
    return committed_report(bisections.submit(db(), wanted, access.user()))


def committed_report(job: Job) -> Report:
    db().commit()
    return reports.report(db(), job.id)

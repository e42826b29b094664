"""The lab that a command talks to: the one at LAB_URL, or else the local one."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, TypeAlias

import typer

from lab.cli.serve import workers_for_the_duration
from lab.errors import LabError
from lab.service import builds, corpora, fleet, imports, jobs, kits, reports, schedules, startup
from lab.service.builds import BuildInfo, BuildRequest
from lab.service.corpora import CorpusRequest
from lab.service.imports import ImportRequest
from lab.service.jobs import JobRequest
from lab.service.reports import CorpusInfo, Report
from lab.settings import settings
from lab.store.database import engine, transaction
from lab.store.results import tune_collector

if TYPE_CHECKING:
    from lab.cli.remote import RemoteLab

Lab: TypeAlias = "LocalLab | RemoteLab"


class LocalLab:
    def add_corpus(self, request: CorpusRequest, *, nightly: bool) -> CorpusInfo:
        with transaction() as session:
            corpus = corpora.add(session, request)
            if nightly:
                schedules.add_to_nightly(session, corpus.name)
            return CorpusInfo.model_validate(corpus)

    def submit(self, request: JobRequest) -> int:
        with transaction() as session:
            return jobs.submit(session, request).id

    def report(self, job_id: int) -> Report:
        with transaction() as session:
            return reports.report(session, job_id)

    def cancel(self, job_id: int) -> None:
        with transaction() as session:
            jobs.cancel(session, job_id)

    def kit(self, run_id: int, case: str) -> bytes:
        with transaction() as session:
            return kits.pack(session, run_id, case)

    def builds(self) -> list[BuildInfo]:
        with transaction() as session:
            return [builds.describe(each, fleet.live_workers(session)) for each in builds.every(session)]

    def register_build(self, request: BuildRequest) -> None:
        with transaction() as session:
            builds.register(session, request)

    def remove_build(self, subject: str, name: str) -> None:
        with transaction() as session:
            builds.remove(session, subject, name)

    def import_results(self, request: ImportRequest, file_name: str, data: bytes) -> tuple[Report, bool]:
        with transaction() as session:
            job, is_new = imports.store(session, request, file_name, data)
        return self.report(job.id), is_new


def connect() -> Lab:
    url, token = settings().url, settings().token
    if url and token:
        from lab.cli.remote import RemoteLab

        remote = RemoteLab(url, token)
        typer.echo(f"Using the lab at {remote.url}", err=True)
        return remote
    if token:
        raise LabError("LAB_TOKEN is set, but LAB_URL is not.")
    database = engine().url
    typer.echo(f"Using the local lab at {database if database.host else database.database}", err=True)
    tune_collector()
    startup.prepare()
    return LocalLab()


def workers(lab: Lab) -> AbstractContextManager[None]:
    """Make sure that the lab has workers while the block lasts. A remote lab sees to its own."""
    return workers_for_the_duration() if isinstance(lab, LocalLab) else nullcontext()

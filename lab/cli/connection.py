"""The lab that a command talks to: the one at LAB_URL, or else the local one."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, TypeAlias

import typer

from lab.cli import own_worker
from lab.errors import LabError
from lab.service.catalog import builds, corpora, repositories
from lab.service.catalog.builds import BuildInfo, BuildRequest
from lab.service.catalog.corpora import CorpusRequest
from lab.service.catalog.repositories import RepositoryInfo, RepositoryRequest
from lab.service.jobs import imports, reports, submission
from lab.service.jobs.imports import ImportRequest
from lab.service.jobs.reports import CorpusInfo, Report
from lab.service.jobs.submission import JobRequest
from lab.service.measure import fleet, reproduction
from lab.service.nightly import bisections, schedules
from lab.service.nightly.bisections import BisectRequest
from lab.service.ops import startup
from lab.service.records import transaction
from lab.service.results import shrinks
from lab.service.results.comparing import tune_collector
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest
from lab.settings import settings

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
            return submission.submit(session, request).id

    def bisect(self, request: BisectRequest) -> int:
        with transaction() as session:
            return bisections.submit(session, request).id

    def report(self, job_id: int) -> Report:
        with transaction() as session:
            return reports.report(session, job_id)

    def cancel(self, job_id: int) -> None:
        with transaction() as session:
            submission.cancel(session, job_id)

    def kit(self, run_id: int, case: str) -> bytes:
        with transaction() as session:
            return reproduction.pack(session, run_id, case)

    def shrink(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        with transaction() as session:
            return shrinks.start(session, job_id, wanted)

    def shrink_report(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        with transaction() as session:
            return shrinks.report(session, job_id, wanted)

    def cancel_shrink(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        with transaction() as session:
            return shrinks.cancel(session, job_id, wanted)

    def shrunk_kit(self, job_id: int, wanted: ShrinkRequest) -> bytes:
        with transaction() as session:
            return shrinks.kit(session, job_id, wanted)

    def builds(self) -> list[BuildInfo]:
        with transaction() as session:
            return builds.every(session, fleet.live_workers(session))

    def register_build(self, request: BuildRequest) -> None:
        with transaction() as session:
            builds.register(session, request)

    def remove_build(self, subject: str, name: str) -> None:
        with transaction() as session:
            builds.remove(session, subject, name)

    def repositories(self) -> list[RepositoryInfo]:
        with transaction() as session:
            return repositories.every(session)

    def register_repository(self, request: RepositoryRequest) -> None:
        with transaction() as session:
            repositories.register(session, request)

    def remove_repository(self, name: str) -> None:
        with transaction() as session:
            repositories.remove(session, name)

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
    typer.echo(f"Using the local lab at {startup.location()}", err=True)
    tune_collector()
    startup.prepare()
    return LocalLab()


def workers(lab: Lab) -> AbstractContextManager[None]:
    """Make sure that the lab has workers while the block lasts. A remote lab sees to its own."""
    return own_worker.when_needed() if isinstance(lab, LocalLab) else nullcontext()

"""The lab that a command talks to: the one at LAB_URL, or else the local one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

import typer

from lab.errors import LabError
from lab.service import corpora, fleet, jobs, reports, schedules, startup, sweeper
from lab.service.corpora import CorpusRequest
from lab.service.jobs import JobRequest
from lab.service.reports import CorpusInfo, Report
from lab.settings import settings
from lab.store.database import engine, transaction

_SWEEP_SECONDS = 2


class Lab(Protocol):
    def add_corpus(self, request: CorpusRequest, *, nightly: bool) -> CorpusInfo: ...
    def submit(self, request: JobRequest) -> Report: ...
    def report(self, job: int) -> Report: ...
    def cancel(self, job: int) -> None: ...


@contextmanager
def connect() -> Iterator[Lab]:
    url, token = settings().url, settings().token
    if url and token:
        from lab.cli.remote import RemoteLab

        typer.echo(f"Using the lab at {url}", err=True)
        yield RemoteLab(url, token)
    elif url:
        raise LabError("LAB_URL is set, but LAB_TOKEN is not. The dashboard issues tokens.")
    else:
        database = engine().url
        typer.echo(f"Using the local lab at {database.database if not database.host else database}", err=True)
        startup.prepare()
        with ExitStack() as cleanup:
            yield LocalLab(cleanup)


class LocalLab:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._has_own_workers = False
        self._next_sweep = 0.0

    def add_corpus(self, request: CorpusRequest, *, nightly: bool) -> CorpusInfo:
        with transaction() as session:
            corpus = corpora.add(session, request)
            if nightly:
                schedules.add_to_nightly(session, corpus.name)
            return CorpusInfo.model_validate(corpus)

    def submit(self, request: JobRequest) -> Report:
        with transaction() as session:
            return reports.report(session, jobs.submit(session, request).id)

    def report(self, job: int) -> Report:
        with transaction() as session:
            report = reports.report(session, job)
        if not report.ended and time.monotonic() >= self._next_sweep:
            self._keep_going()
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
        return report

    def cancel(self, job: int) -> None:
        with transaction() as session:
            jobs.cancel(session, job)

    def _keep_going(self) -> None:
        """Stand in for whatever part of the lab is not up, or went down while this command waited."""
        sweeper.sweep()
        with transaction() as session:
            needs_workers = not self._has_own_workers and not fleet.live_workers(session)
        if needs_workers:
            from lab.cli.serve import temporary_workers

            self._cleanup.enter_context(temporary_workers())
            self._has_own_workers = True

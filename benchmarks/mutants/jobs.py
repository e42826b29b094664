"""Default jobs in one lab, each of which goes only as far as it takes to know whether it fails."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from benchmarks.harness import empty_lab
from lab.service.catalog import corpora
from lab.service.jobs import driver, submission
from lab.service.jobs.reports import Report
from lab.service.measure.stages.checking import Checking
from lab.service.ops import startup
from lab.service.ops.worker import work_once
from lab.store.database import engine
from lab.store.models import ACTIVE, Job, Shard, Status
from lab.subjects.source.tree import Source
from tests.java import compile_java
from tests.scripted.fixtures import Checkout, ScriptedLab

_LAB = ScriptedLab()
_EMPTY = "empty"


@contextmanager
def lab_of_the_installed_compiler(scratch: Path) -> Iterator[None]:
    """MUTANTS_HOME keeps the lab, and so its stored answers, for another time."""
    checkout = Checkout(scratch / "checkout")
    Source.installed().write(checkout.root)
    checkout.git("init", "--quiet", "--initial-branch=main")
    checkout.commit("Take the installed compiler")
    home = Path(os.environ.get("MUTANTS_HOME", scratch / "home"))
    with empty_lab(home, repository=checkout.root, counter="none", timing_seconds=0):
        startup.prepare()
        _LAB.call(corpora.add, corpora.CorpusRequest(_EMPTY, [compile_java("class Empty {}")]))
        yield
        engine().dispose()


def until_a_failure(first: Sequence[str], **request: object) -> Report:
    """`first` names batches to begin with, which changes how soon a failure is found, and nothing else.

    Generated checks are the same on any corpus. So a job on an empty one goes ahead, and spares measuring the
    programs if it fails. If not, the default job finds its answers stored.
    """

    def is_settled(report: Report) -> bool:
        return bool(report.cases.failed)

    with mock.patch.dict(os.environ, LAB_CHECKS=" ".join([*first, "all"])):
        ahead = _job(is_settled, corpora=[_EMPTY], **request)
        return ahead if ahead.checks.failures else _job(is_settled, **request)


def until_checked(**request: object) -> Report:
    return _job(lambda report: bool(report.checks.checked or report.checks.failures), **request)


def _job(is_settled: Callable[[Report], bool], **request: object) -> Report:
    _LAB.call(cancel_all)
    job = _LAB.submit(**request)
    while not (report := _LAB.report(job)).ended and not is_settled(report):
        if not _LAB.call(_skip_checks_after_a_failure, job) and not work_once("mutants"):
            raise RuntimeError(f"Job {job} has no shard that can be done now.")
    return report


def cancel_all(session: Session) -> None:
    for job in session.scalars(select(Job.id).where(Job.status.in_(ACTIVE))).all():
        submission.cancel(session, job)


def _skip_checks_after_a_failure(session: Session, job: int) -> bool:
    done = session.scalars(select(Shard.output).filter_by(stage=Checking.name, status=Status.DONE))
    if has_failed := any(output["failures"] for output in done.all()):
        session.execute(delete(Shard).filter_by(stage=Checking.name, status=Status.QUEUED))
        driver.advance(session, job)
    return has_failed

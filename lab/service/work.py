"""What a worker does when it is woken: lease a shard, have the subject do it, and store the outcome."""

import logging
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

from lab.analysis import experiment
from lab.analysis.cases import OK, PROGRAM, TIMEOUT, CaseResult, matcher
from lab.service import builds, comparisons, corpora, fleet, leases, nights, runs, timings
from lab.service.leases import Lease, LeaseLost
from lab.settings import settings
from lab.store import blobs
from lab.store.database import lock, transaction
from lab.store.models import BUILT_IN_SUBJECT, Comparison, Patch, Run, Shard, Stage
from lab.subjects import cpu, files, measuring, own_tests
from lab.subjects.cache import cached
from lab.subjects.pairs import Stopwatch
from lab.subjects.process import SubjectError
from lab.subjects.protocol import Case
from lab.subjects.source import Source
from lab.subjects.subject import Launch, Subject, SubjectUnusable, Workload, install

# A patch that hangs on every case would otherwise hold the workers for days.
MAX_TIMEOUTS_A_SHARD = 5

_RENEW_SECONDS = 1.0
_OUTAGE_SECONDS = 120

log = logging.getLogger(__name__)


def work_once(worker: str) -> bool:
    """Whether there was a shard to do."""
    with transaction() as session:
        lease = leases.claim(session, worker, fleet.SUBJECTS, [*builds.here(session).values()])
        if lease is None:
            return False
        name = leases.describe(session, lease)
    log.info("%s: started", name)
    try:
        _attempt(lease, name)
    except LeaseLost:
        log.info("%s: the lease is gone, so the work is dropped", name)
    with transaction() as session:
        fleet.wake(session)
    comparisons.settle_jobs_of(lease.run_id)
    nights.follow_up()
    return True


def _attempt(lease: Lease, name: str) -> None:
    try:
        task = _Task(lease)
        output = _patiently(lambda: _perform(task, lease))
        _patiently(lambda: _store(lease, output, task.cases_done))
        log.info("%s: done", name)
    except LeaseLost:
        raise
    except SubjectError as error:
        log.info("%s: the subject failed: %r", name, str(error))
        with transaction() as session:
            leases.fail(session, lease, str(error))
    except Exception as error:
        log.exception("%s: failed", name)
        with transaction() as session:
            leases.give_back(session, lease, f"its worker raised {type(error).__name__}: {error}")


def _perform(task: "_Task", lease: Lease) -> object:
    with transaction() as session:
        runs.mark_started(session, lease.run_id)
        leases.renew(session, lease, cases_done=0)
    comparisons.settle_jobs_of(lease.run_id)
    return task.perform()


def _store(lease: Lease, output: object, cases_done: int) -> None:
    with transaction() as session:
        leases.complete(session, lease, output, cases_done)


def _patiently(step: Callable[[], object]) -> object:
    """Wait for a database that is restarting, so that neither the work nor an attempt is lost."""
    for _ in range(_OUTAGE_SECONDS):
        with suppress(OperationalError):
            return step()
        time.sleep(1)
    return step()


class _Task:
    """One attempt at one shard. It holds no transaction open while the subject works."""

    def __init__(self, lease: Lease) -> None:
        self.cases_done = 0
        self._lease = lease
        self._renewed = time.monotonic()

    def perform(self) -> object:
        with tempfile.TemporaryDirectory(prefix="lab-shard-") as scratch:
            with transaction() as session:
                shard = session.get(Shard, self._lease.shard_id)
                if shard is None:
                    raise LeaseLost
                run, cases, expected = shard.run, shard.cases, shard.run.corpus.expected
                profiles = write_profiles(session, run, Path(scratch)) if shard.stage is Stage.MEASURE else []
                launch, workload = launch_of(session, run.patch), workload_of(session, run, profiles)
            if shard.comparison_id:
                return self._time(shard.comparison_id, Path(scratch))
            with Subject(launch, workload, self._pulse) as subject:
                match shard.stage:
                    case Stage.LIST:
                        return self._list(subject, run)
                    case Stage.PROFILE:
                        return self._profile(subject, cases)
                    case _:
                        return self._measure(subject, [Case(**case) for case in cases], expected, run.method)

    def _list(self, subject: Subject, run: Run) -> list[dict[str, Any]]:
        wanted = set(run.cases).__contains__ if run.cases else matcher(run.method)
        reply = subject.cases(osr=run.corpus.osr, own_tests=run.corpus.name == corpora.BUNDLED)
        listed = {case.case: case for case in reply.cases}.values()
        if subject.metrics is not None:
            with transaction() as session:
                lock(session, Run, run.id).metrics = [asdict(each.metric()) for each in subject.metrics]
        cases = [case for case in listed if wanted(case.case) or case.case == own_tests.UNBUILT]
        return [case.model_dump() for case in cases or [case for case in listed if case.has_parts]]

    def _profile(self, subject: Subject, programs: Sequence[str]) -> dict[str, list[Any]]:
        profiles, failures = [], []
        for program in programs:
            try:
                profiles.append(b64encode(subject.profile(program)).decode())
            except SubjectUnusable:
                raise
            except SubjectError as error:
                case, status = Case(case=program, kind=PROGRAM), measuring.status_after(error)
                failures.append(measuring.failure(case, status, f"while being profiled: {error}").as_row())
        return {"profiles": profiles, "failures": failures}

    def _measure(
        self, subject: Subject, cases: Sequence[Case], expected: dict[str, str], method: str | None
    ) -> list[Any]:
        rows: list[Any] = []
        timeouts = 0
        for case in cases:
            result = measuring.measure(subject, case, expected.get(case.case))
            timeouts += result.status == TIMEOUT
            if timeouts == MAX_TIMEOUTS_A_SHARD:
                raise SubjectError(f"Given up after {timeouts} timeouts. {result.case}: {result.reason}")
            rows += map(CaseResult.as_row, _chosen(result, method))
            self.cases_done += 1
        return rows

    def _time(self, comparison_id: int, scratch: Path) -> object:
        with transaction() as session:
            comparison = session.get_one(Comparison, comparison_id)
            plan = timings.plan(session, comparison)
            stopwatch = stopwatch_of(session, comparison, scratch, self._pulse)

        def time_pair(cases: Sequence[str], candidate_first: bool, deadline: float) -> experiment.Times:
            times = stopwatch.time_pair(cases, candidate_first, deadline)
            self.cases_done += 1
            return times

        found = experiment.conduct(plan, time_pair, settings().timing_seconds, cpu.identity())
        return timings.FINDINGS.dump_python(found, mode="json")

    def _pulse(self) -> None:
        if time.monotonic() - self._renewed >= _RENEW_SECONDS:
            # The work goes on while the database restarts; the fence decides later whether it counts.
            with suppress(DBAPIError), transaction() as session:
                leases.renew(session, self._lease, self.cases_done)
            self._renewed = time.monotonic()


def _chosen(result: CaseResult, method: str | None) -> list[CaseResult]:
    """A case that matches comes with all its parts. One that does not was measured for those that do."""
    wanted = matcher(method)
    if wanted(result.case) or result.status != OK:
        return [result, *result.parts]
    whole = f" in {result.case}"
    return [part for part in result.parts if wanted(part.case) or wanted(part.case.removesuffix(whole))]


def launch_of(session: Session, patch: Patch) -> Launch:
    if patch.subject != BUILT_IN_SUBJECT:
        return builds.launch(session, patch)

    def unpack(root: Path) -> None:
        assert patch.source_blob is not None
        install(Source.from_zip(blobs.read(session, patch.source_blob)), root)

    return Launch.of_jit(cached(patch.source_hash, unpack), patch.source_hash)


def workload_of(session: Session, run: Run, fresh_profiles: Sequence[Path]) -> Workload:
    def file(name: str) -> Path:
        if (digest := name.removesuffix(files.SUFFIX)) != name:
            return cached(f"{digest}.files", lambda path: files.unpack(blobs.read(session, digest), path))
        return cached(name, lambda path: path.write_bytes(blobs.read(session, path.stem)))

    corpus = run.corpus
    return Workload(
        classes=[file(name) for name in corpus.classes],
        classpath=[file(name) for name in corpus.classpath],
        programs=corpus.programs,
        flags=run.patch.flags,
        recorded_profile=file(f"{corpus.profile_blob}.json") if corpus.profile_blob else None,
        fresh_profiles=fresh_profiles,
    )


def stopwatch_of(
    session: Session, comparison: Comparison, scratch: Path, pulse: Callable[[], None] = lambda: None
) -> Stopwatch:
    def side(run: Run) -> tuple[Launch, Workload]:
        profiles = write_profiles(session, run, Path(tempfile.mkdtemp(dir=scratch)))
        return launch_of(session, run.patch), workload_of(session, run, profiles)

    metrics = [each.metric.name for each in timings.timed(comparison)]
    return Stopwatch(side(comparison.base), side(comparison.candidate), metrics, pulse)


def write_profiles(session: Session, run: Run, folder: Path) -> list[Path]:
    paths = {folder / f"{number}.json": data for number, data in enumerate(runs.profiles(session, run))}
    for path, data in paths.items():
        path.write_bytes(data)
    return list(paths)

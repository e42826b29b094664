"""What a subject is asked in each stage of a run, and what the shard keeps of its answers."""

import time
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from sqlalchemy.exc import DBAPIError

from lab.analysis import experiment
from lab.analysis.cases import OK, PROGRAM, TIMEOUT, CaseResult, matcher
from lab.service import corpora, leases, timings, workloads
from lab.service.leases import Lease
from lab.settings import settings
from lab.store.database import lock, transaction
from lab.store.models import Comparison, Run, Shard, Stage
from lab.subjects import cpu, measuring, own_tests, standby
from lab.subjects.process import SubjectError
from lab.subjects.protocol import Case
from lab.subjects.subject import Subject, SubjectUnusable

# A patch that hangs on every case would otherwise hold the workers for days.
MAX_TIMEOUTS_A_SHARD = 5

_RENEW_SECONDS = 1.0


class Attempt:
    """One attempt at one shard. It holds no transaction open while the subject works."""

    def __init__(self, lease: Lease) -> None:
        self.cases_done = 0
        self._lease = lease
        self._renewed = time.monotonic()

    def perform(self, shard: Shard) -> object:
        """The shard's output."""
        if shard.comparison_id:
            return self._time(shard.comparison_id)
        run = shard.run
        with transaction() as session:
            launch, workload = workloads.of_run(session, run)
        with standby.subject_for(run.id, launch, workload, self._pulse) as subject:
            match shard.stage:
                case Stage.LIST:
                    return self._list(subject, run)
                case Stage.PROFILE:
                    return self._profile(subject, shard.cases)
                case _:
                    return self._measure(subject, run, [Case(**case) for case in shard.cases])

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

    def _measure(self, subject: Subject, run: Run, cases: Sequence[Case]) -> list[Any]:
        answers, timeouts = [], 0
        for case in cases:
            answers.append(answer := measuring.ask(subject, case))
            timeouts += answer.status == TIMEOUT
            if timeouts == MAX_TIMEOUTS_A_SHARD:
                raise SubjectError(f"Given up after {timeouts} timeouts. {answer.case}: {answer.reason}")
            self.cases_done += 1
        # Between two cases, in caches that the subject has just filled, scoring takes twice as long.
        rows: list[Any] = []
        for case, answer in zip(cases, answers, strict=True):
            self._pulse()
            result = measuring.result_of(case, answer, run.corpus.expected.get(case.case))
            rows += map(CaseResult.as_row, _chosen(result, run.method))
        return rows

    def _time(self, comparison_id: int) -> object:
        with transaction() as session:
            comparison = session.get_one(Comparison, comparison_id)
            plan = timings.plan(session, comparison)
            stopwatch = timings.stopwatch(session, comparison, self._pulse)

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

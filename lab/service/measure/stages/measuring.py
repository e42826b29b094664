"""Has the subject compile or run each case, and scores its answers."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis.cases import OK, PROGRAM, TIMEOUT, CaseResult, matcher
from lab.service.measure import workloads
from lab.service.measure.stages import listing, profiling, shards
from lab.service.measure.stages.stage import Attempt, RunStage
from lab.store.models import Run
from lab.subjects.protocol import measuring
from lab.subjects.protocol.conversation import Conversation
from lab.subjects.protocol.messages import Case, Result
from lab.subjects.sandbox.process import SubjectError
from lab.wording.numbers import count

# A patch that hangs on every case would otherwise hold the workers for days.
MAX_TIMEOUTS_A_SHARD = 5

# Between two cases, in caches that the subject has just filled, scoring takes twice as long. So replies
# wait to be scored together, but only until they are this long.
_BATCH_BYTES = 2**20


class Measuring(RunStage):
    name = "measure"
    activity = "Measuring"

    def plan(self, session: Session, run: Run) -> Iterable[list[Any]]:
        failed = profiling.failed_programs(session, run)
        cases = [case for case in listing.cases_of(session, run) if case["case"] not in failed]
        programs = [case for case in cases if case["kind"] == PROGRAM]
        return [
            *shards.of_programs(programs),
            *shards.by_weight([it for it in cases if it["kind"] != PROGRAM]),
        ]

    def perform(self, attempt: Attempt) -> list[Any]:
        run, rows = attempt.run, list[Any]()
        with attempt.subject() as subject:
            for batch in _batches(attempt, subject):
                for case, answer in batch:
                    attempt.pulse()
                    expected = workloads.expected_output(run, case.case) if case.kind == PROGRAM else None
                    result = measuring.result_of(case, answer, expected)
                    rows += map(CaseResult.as_row, _chosen(result, run.method))
        return rows

    def results(self, outputs: Iterable[Any]) -> Iterable[CaseResult]:
        return (CaseResult(**row) for output in outputs for row in output)


def _batches(attempt: Attempt, subject: Conversation) -> Iterator[list[tuple[Case, Result | CaseResult]]]:
    batch, start, timeouts = [], subject.bytes_read, 0
    for case in (Case(**each) for each in attempt.shard.cases):
        batch.append((case, answer := measuring.ask(subject, case)))
        timeouts += answer.status == TIMEOUT
        if timeouts == MAX_TIMEOUTS_A_SHARD:
            raise SubjectError(f"Given up after {count(timeouts, 'timeout')}. {answer.case}: {answer.reason}")
        attempt.cases_done += 1
        if subject.bytes_read - start >= _BATCH_BYTES:
            yield batch
            batch, start = [], subject.bytes_read
    yield batch


def _chosen(result: CaseResult, method: str | None) -> list[CaseResult]:
    """A case that matches comes with all its parts. One that does not was measured for those that do."""
    wanted = matcher(method)
    if wanted(result.case) or result.status != OK:
        return [result, *result.parts]
    whole = f" in {result.case}"
    return [part for part in result.parts if wanted(part.case) or wanted(part.case.removesuffix(whole))]

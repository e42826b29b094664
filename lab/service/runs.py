"""A run's life: list its cases, profile its programs, measure, and store the results.

Whoever changes a run locks it first, and only then touches its shards.
"""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Integer, bindparam, delete, exists, select, update
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, PROGRAM, TEST, TIMEOUT, CaseResult
from lab.analysis.metrics import METRICS, Metric, run_totals
from lab.service.patches import identify
from lab.store import blobs, results
from lab.store.columns import pack, unpack, utcnow
from lab.store.database import lock, upsert
from lab.store.models import (
    ACTIVE,
    BUILT_IN_SUBJECT,
    Comparison,
    Corpus,
    Job,
    Patch,
    Run,
    Shard,
    Stage,
    Status,
)

# A shard's weight is in bytes of bytecode. Starting a subject costs about as much as 2,000 of them.
_CASE_WEIGHT = 20
_LIGHTEST_SHARD = 10_000
_HEAVIEST_SHARD = 100_000
_SHARDS_A_RUN = 32
_PROGRAMS_A_SHARD = 4

# Each shard asks these, and building a query costs more than answering it.
_RUN = bindparam("run", type_=Integer)
_HAS_UNFINISHED_SHARD = select(exists().where(Shard.run_id == _RUN, Shard.status.in_(ACTIVE)))
_WAITING_JOBS = select(Job.id).where(
    Job.status.in_(ACTIVE),
    Job.comparisons.any((Comparison.base_id == _RUN) | (Comparison.candidate_id == _RUN)),
)


def ensure(
    session: Session,
    patch: Patch,
    corpus: Corpus,
    method: str | None,
    priority: int,
    cases: list[str] | None = None,
) -> Run:
    """The run that measures this, which is queued unless another job has asked for the same."""
    key = identify([patch.subject, patch.source_hash, patch.flags, corpus.id, method, cases])
    new = upsert(session, Run).values(
        patch_id=patch.id,
        corpus_id=corpus.id,
        method=method,
        cases=cases,
        reuse_key=key,
        priority=priority,
        case_count=corpus.case_count,
    )
    # Updating the run that is there also locks it, so that it cannot be cancelled under this job.
    shared = new.on_conflict_do_update(index_elements=["reuse_key"], set_={"priority": Run.priority})
    run = lock(session, Run, session.scalars(shared.returning(Run.id)).one())
    run.priority = max(run.priority, priority)
    if run.status is Status.QUEUED and not session.scalar(select(exists().where(Shard.run_id == run.id))):
        session.add(Shard(run_id=run.id, stage=Stage.LIST, cases=[]))
    return run


def metrics(run: Run) -> dict[str, Metric]:
    """Those that are judged: its subject's own, or else the built-in JIT's."""
    return METRICS if run.metrics is None else {each["name"]: Metric(**each) for each in run.metrics}


def mark_started(session: Session, run_id: int) -> None:
    session.execute(
        update(Run).where(Run.id == run_id, Run.status == Status.QUEUED).values(status=Status.RUNNING)
    )


def advance(session: Session, run: Run) -> None:
    """Begin the next stage of a locked run, if every shard so far is done."""
    while run.status in ACTIVE and not _has_unfinished_shard(session, run):
        if run.stage is Stage.MEASURE:
            cpus = set(session.scalars(select(Shard.cpu).filter_by(run_id=run.id, stage=Stage.MEASURE)))
            run.cpu = cpus.pop() if len(cpus) == 1 else None
            rows = [row for output in outputs(session, run.id, Stage.MEASURE) for row in output]
            finish(session, run, [*_failed_profiles(session, run), *(CaseResult(**row) for row in rows)])
            continue
        [cases] = outputs(session, run.id, Stage.LIST)
        if run.stage is Stage.LIST:
            run.stage, run.case_count = Stage.PROFILE, len(cases)
            only_tests = {case["kind"] for case in cases} == {TEST}  # Each warms itself up.
            is_profiled = run.patch.subject == BUILT_IN_SUBJECT and not only_tests
            groups = _deal(run.corpus.programs if is_profiled else [])
        else:
            run.stage = Stage.MEASURE
            made = [each for output in outputs(session, run.id, Stage.PROFILE) for each in output["profiles"]]
            run.profiles_blob = blobs.put(session, pack(made))
            failed = {result.case for result in _failed_profiles(session, run)}
            runnable = [case for case in cases if case["case"] not in failed]
            programs = [case for case in runnable if case["kind"] == PROGRAM]
            groups = [*_deal(programs), *_by_weight([case for case in runnable if case["kind"] != PROGRAM])]
        session.add_all(Shard(run_id=run.id, stage=run.stage, cases=group) for group in groups)


def finish(session: Session, run: Run, measured: Sequence[CaseResult]) -> None:
    results.save(session, run, measured)
    succeeded = [result.metrics for result in measured if result.status == OK]
    run.totals = run_totals(succeeded, metrics(run).values())
    _end(session, run, Status.DONE)


def fail(session: Session, run: Run, error: str) -> None:
    run.error = error
    _end(session, run, Status.FAILED)


def cancel_unwanted(session: Session, job: Job) -> None:
    """Stop those runs of a job that has ended which no other job waits for."""
    for run_id in sorted({run.id for run in of_job(job)}):
        run = lock(session, Run, run_id)
        if run.status in ACTIVE and not waiting_jobs(session, run_id):
            _end(session, run, Status.CANCELLED)
    session.execute(delete(Shard).where(Shard.comparison_id.in_(each.id for each in job.comparisons)))


def of_job(job: Job) -> list[Run]:
    sides = (run for comparison in job.comparisons for run in (comparison.candidate, comparison.base))
    return list(dict.fromkeys(sides))


def have_same_cases(comparison: Comparison) -> bool:
    """True of every job but one that compares two stored runs."""
    base, candidate = (
        (run.corpus_id, run.method, run.cases) for run in (comparison.base, comparison.candidate)
    )
    return base == candidate


def waiting_jobs(session: Session, run_id: int) -> Sequence[int]:
    return session.scalars(_WAITING_JOBS, {"run": run_id}).all()


def outputs(session: Session, run_id: int, stage: Stage) -> Sequence[Any]:
    of_stage = select(Shard.output).where(Shard.run_id == run_id, Shard.stage == stage)
    return session.scalars(of_stage.order_by(Shard.id)).all()


def profiles(session: Session, run: Run) -> list[bytes]:
    """What the run's programs recorded. They outlast its shards, so that a case can be compiled again."""
    return [*map(b64decode, unpack(blobs.read(session, run.profiles_blob)))] if run.profiles_blob else []


def _has_unfinished_shard(session: Session, run: Run) -> bool:
    return bool(session.scalar(_HAS_UNFINISHED_SHARD, {"run": run.id}))


def _failed_profiles(session: Session, run: Run) -> list[CaseResult]:
    return [
        CaseResult(**row) for output in outputs(session, run.id, Stage.PROFILE) for row in output["failures"]
    ]


def _end(session: Session, run: Run, status: Status) -> None:
    run.status, run.finished_at = status, utcnow()
    if status is not Status.DONE or TIMEOUT in run.statuses:
        run.reuse_key = None
    # A worker that still holds one of them finds its lease gone, and stops.
    session.execute(delete(Shard).where(Shard.run_id == run.id))


def _deal(programs: Sequence[Any]) -> list[list[Any]]:
    hands = -(-len(programs) // _PROGRAMS_A_SHARD)
    return [list(programs[first::hands]) for first in range(hands)]


def _by_weight(cases: Sequence[dict[str, Any]]) -> Iterator[list[Any]]:
    """Neighbours stay together, since they need the same classes."""
    total = sum(case["size"] + _CASE_WEIGHT for case in cases)
    full = min(max(total / _SHARDS_A_RUN, _LIGHTEST_SHARD), _HEAVIEST_SHARD)
    group, weight = [], 0
    for case in cases:
        group.append(case)
        weight += case["size"] + _CASE_WEIGHT
        if weight >= full:
            yield group
            group, weight = [], 0
    if group:
        yield group

"""Takes runs and comparisons through the table of stages. Whoever ends a shard locks its run first."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import Integer, bindparam, exists, func, select, update
from sqlalchemy.orm import Session

from lab.service.measure import fleet, leases, runs
from lab.service.measure.leases import Lease
from lab.service.measure.stages import STAGES
from lab.service.measure.stages.measuring import Measuring
from lab.service.measure.stages.stage import Aside, ComparisonStage, RunStage, Stage
from lab.store.database import get, lock
from lab.store.models import ACTIVE, Comparison, Job, Run, Shard, Status

S = TypeVar("S", bound=Stage)

# However many pages a crawler reads, it leaves no more work behind than this.
MAX_ASIDES = 50

_HAS_UNFINISHED_SHARD = select(
    exists().where(Shard.run_id == bindparam("run", type_=Integer), Shard.status.in_(ACTIVE))
)


def start(session: Session, run: Run) -> None:
    """Queue the first shards of a run that is new."""
    if run.status is Status.QUEUED and not run.stage:
        _advance(session, run)


def describe(session: Session, lease: Lease) -> str:
    """How each line of a log about a shard begins. Several jobs may wait for one run."""
    jobs = "".join(f"job={job_id} " for job_id in runs.waiting_jobs(session, lease.run_id))
    return f"{jobs}run={lease.run_id} shard={lease.shard_id} attempt={lease.attempt}"


def mark_started(session: Session, run_id: int) -> None:
    session.execute(update(Run).filter_by(id=run_id, status=Status.QUEUED).values(status=Status.RUNNING))


def complete(session: Session, lease: Lease, output: object, cases_done: int) -> Run:
    run = lock(session, Run, lease.run_id)
    leases.complete(session, lease, output, cases_done)
    if isinstance(STAGES[lease.stage], RunStage):
        run.worker_seconds += time.monotonic() - lease.taken_at
        _advance(session, run)
    else:
        _conclude_aside(session, lease)
    return run


def abandon(session: Session, how: Callable[[Session, Lease, str], None], lease: Lease, cause: str) -> None:
    """`how` is `fail`, `give_back` or `take_back` of `leases`."""
    run = lock(session, Run, lease.run_id)
    how(session, lease, cause)
    shard = get(session, Shard, lease.shard_id, afresh=True)
    if shard.status is Status.FAILED:
        if isinstance(STAGES[lease.stage], RunStage):
            runs.fail(session, run, shard.output)
        else:
            _conclude_aside(session, lease)


def begin_next(session: Session, job: Job) -> ComparisonStage | None:
    """Queue the next stage that has work for a job's comparisons, if there is one."""
    for stage in _after(job.stage, [it for it in STAGES.values() if isinstance(it, ComparisonStage)]):
        shards = [
            Shard(run_id=each.candidate_id, comparison_id=each.id, stage=stage.name, cases=cases)
            for each in job.comparisons
            if _can(each.base, stage) and _can(each.candidate, stage)
            for cases in stage.plan(session, each)
        ]
        if shards:
            session.add_all(shards)
            fleet.wake(session)
            return stage
    return None


def is_under_way(session: Session, job: Job) -> bool:
    return any(shard.status in ACTIVE for shard in _shards_of(session, job))


def conclude(session: Session, job: Job) -> ComparisonStage:
    """Add what the shards of its present stage have found to a job's comparisons."""
    stage, ended = STAGES[job.stage or ""], _shards_of(session, job)
    assert isinstance(stage, ComparisonStage)
    for comparison in job.comparisons:
        own = [shard for shard in ended if shard.comparison_id == comparison.id]
        outputs = [shard.output for shard in own if shard.status is Status.DONE]
        if failed := [shard for shard in own if shard.status is Status.FAILED]:
            notice = f"{comparison.candidate.corpus.label} was not {stage.left_undone}. {failed[0].output}"
            job.notices = [*job.notices, notice]
            stage.conclude_in_part(session, comparison, outputs, [shard.cases for shard in failed])
        elif own:
            stage.conclude(session, comparison, outputs)
    for shard in ended:
        session.delete(shard)
    return stage


def failure(run: Run) -> str:
    """Of a run that has failed. Finishes "The patch"."""
    stage = STAGES.get(run.stage)
    return (stage if isinstance(stage, RunStage) else RunStage).failure.format(corpus=run.corpus.label)


def left_undone(job: Job) -> str | None:
    """Of a job that stopped in a stage of its comparisons. Finishes "It was not"."""
    stage = STAGES.get(job.stage or "")
    return stage.left_undone if isinstance(stage, ComparisonStage) else None


def has_room_for_aside(session: Session) -> bool:
    return session.scalars(select(func.count(Shard.id)).where(Shard.aside)).one() < MAX_ASIDES


def queue_aside(session: Session, stage: type[Aside], run: Run, cases: list[Any]) -> Shard:
    session.add(shard := Shard(run_id=run.id, stage=stage.name, cases=cases, aside=True))
    fleet.wake(session)
    return shard


def _advance(session: Session, run: Run) -> None:
    """Begin the next stage of a locked run, if every shard so far is done."""
    while not session.scalar(_HAS_UNFINISHED_SHARD, {"run": run.id}):
        if isinstance(ended := STAGES.get(run.stage), RunStage):
            ended.conclude(session, run, _outputs(session, run, ended))
        stage = next((it for it in _after(run.stage, _run_stages()) if _can(run, it)), None)
        if stage is None:
            _finish(session, run)
            return
        run.stage = stage.name
        for cases in stage.plan(session, run):
            session.add(Shard(run_id=run.id, stage=stage.name, cases=cases, product=stage.product(run)))


def _finish(session: Session, run: Run) -> None:
    cpus = set(session.scalars(select(Shard.cpu).filter_by(run_id=run.id, stage=Measuring.name)))
    run.cpu = cpus.pop() if len(cpus) == 1 else None
    measured = [it for stage in _run_stages() for it in stage.results(_outputs(session, run, stage))]
    runs.finish(session, run, measured)


def _run_stages() -> list[RunStage]:
    return [stage for stage in STAGES.values() if isinstance(stage, RunStage)]


def _outputs(session: Session, run: Run, stage: Stage) -> Iterator[Any]:
    """Read only if the stage looks at them."""
    yield from runs.outputs(session, run, stage.name)


def _conclude_aside(session: Session, lease: Lease) -> None:
    """A comparison's shards wait for their job instead, whose lock comes before a run's."""
    if isinstance(stage := STAGES[lease.stage], Aside):
        shard = get(session, Shard, lease.shard_id, afresh=True)
        stage.conclude(session, shard)
        session.delete(shard)


def _after(name: str | None, stages: list[S]) -> list[S]:
    """Those that follow the one named, or else all."""
    return stages[next((at + 1 for at, stage in enumerate(stages) if stage.name == name), 0) :]


def _can(run: Run, stage: Stage) -> bool:
    return runs.can(run, stage.needs)


def _shards_of(session: Session, job: Job) -> Sequence[Shard]:
    of_job = select(Shard).join(Comparison, Shard.comparison_id == Comparison.id).filter_by(job_id=job.id)
    return session.scalars(of_job.order_by(Shard.id).execution_options(populate_existing=True)).all()

"""Where a job stands in the queue, and how long it has left."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.service import fleet, runs
from lab.store.models import ACTIVE, Corpus, Job, Run, Shard, Status


def position(session: Session, job: Job) -> int:
    """Among the unfinished jobs, from 1."""
    ahead = (Job.priority > job.priority) | ((Job.priority == job.priority) & (Job.id < job.id))
    return 1 + session.scalars(select(func.count(Job.id)).where(Job.status.in_(ACTIVE), ahead)).one()


def seconds_left(session: Session, job: Job) -> int | None:
    """Until its runs end, at the pace of the last run of each corpus. None with nothing to go by."""
    own = [run for run in runs.of_job(job) if run.status in ACTIVE]
    slots = sum(worker.slots for worker in fleet.live_workers(session))
    if not own or not slots:
        return None
    last = max(own, key=lambda run: (-run.priority, run.id))
    first = (Run.priority > last.priority) | ((Run.priority == last.priority) & (Run.id <= last.id))
    done = select(func.coalesce(func.sum(Shard.cases_done), 0)).where(Shard.run_id == Run.id)
    ahead = select(Corpus.name, Run.case_count - done.scalar_subquery()).join(Run.corpus)
    left = session.execute(ahead.where(Run.status.in_(ACTIVE), first)).all()
    paces = {corpus: _seconds_a_case(session, corpus) for corpus in {corpus for corpus, _ in left}}
    if not all(paces.values()):
        return None
    return round(sum(max(cases, 0) * paces[corpus] for corpus, cases in left) / slots)


def _seconds_a_case(session: Session, corpus: str) -> float:
    """From its newest whole run, or else from the shards that are done. 0 if there is neither."""
    measured = select(Run).join(Run.corpus).where(Corpus.name == corpus, Run.worker_seconds > 0)
    whole = measured.where(Run.status == Status.DONE, Run.case_count > 0)
    if run := session.scalar(whole.order_by(Run.method.is_not(None), Run.id.desc()).limit(1)):
        return run.worker_seconds / run.case_count
    cases = select(func.sum(Shard.cases_done)).where(Shard.run_id == Run.id, Shard.status == Status.DONE)
    begun = measured.where(Run.status.in_(ACTIVE)).with_only_columns(
        Run.worker_seconds, cases.scalar_subquery()
    )
    return next((seconds / count for seconds, count in session.execute(begun) if count), 0.0)

"""A comparison's timed metrics. Its pairs are one shard, so they are leased and fenced, and share one CPU."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis import experiment
from lab.analysis.comparison import Change, MetricSummary, amended, rank
from lab.analysis.experiment import Findings, Plan
from lab.analysis.metrics import Metric
from lab.analysis.verdicts import Verdict
from lab.service import fleet, runs, summaries, workloads
from lab.settings import settings
from lab.store import results
from lab.store.models import ACTIVE, BUILT_IN_SUBJECT, Comparison, Job, Shard, Stage, Status
from lab.subjects.pairs import Stopwatch

FINDINGS = TypeAdapter(Findings)


def start(session: Session, job: Job) -> bool:
    """Queue the pairs of a job whose exact metrics have been compared. False if it needs none."""
    if not settings().timing_seconds or {job.patch.subject, job.baseline.subject} != {BUILT_IN_SUBJECT}:
        return False
    to_time = [each for each in job.comparisons if timed(each) and runs.have_same_cases(each)]
    if (job.patch.source_hash, job.patch.flags) == (job.baseline.source_hash, job.baseline.flags):
        for comparison in to_time:
            same = [
                replace(each, candidate=each.base, verdict=Verdict.UNCHANGED) for each in timed(comparison)
            ]
            summaries.write(comparison, amended(summaries.read(comparison), same))
        return False
    session.add_all(
        Shard(run_id=each.candidate_id, comparison_id=each.id, stage=Stage.TIME, cases=[]) for each in to_time
    )
    fleet.wake(session)
    return bool(to_time)


def shards(session: Session, job: Job) -> Sequence[Shard]:
    of_job = select(Shard).join(Comparison, Shard.comparison_id == Comparison.id).filter_by(job_id=job.id)
    return session.scalars(of_job.execution_options(populate_existing=True)).all()


def under_way(session: Session, job: Job) -> bool:
    return any(shard.status in ACTIVE for shard in shards(session, job))


def plan(session: Session, comparison: Comparison) -> Plan:
    base, candidate = comparison.base, comparison.candidate
    return experiment.plan(
        str(comparison.id),
        results.load(session, base.id),
        results.load(session, candidate.id),
        [each.metric for each in timed(comparison)],
        tests=sum(len(timed(each)) for each in comparison.job.comparisons),
        same_cpu=base.cpu is not None and base.cpu == candidate.cpu,
    )


def stopwatch(
    session: Session, comparison: Comparison, pulse: Callable[[], None] = lambda: None
) -> Stopwatch:
    base, candidate = (workloads.of_run(session, run) for run in (comparison.base, comparison.candidate))
    return Stopwatch(base, candidate, [each.metric.name for each in timed(comparison)], pulse)


def finish(session: Session, job: Job) -> bool:
    """Add what the pairs found to a locked job. False if it had none."""
    ended = shards(session, job)
    for shard in ended:
        comparison = session.get_one(Comparison, shard.comparison_id)
        if shard.status is Status.DONE:
            _record(comparison, FINDINGS.validate_python(shard.output))
        else:
            job.notices = [*job.notices, f"{comparison.candidate.corpus.label} was not timed. {shard.output}"]
        session.delete(shard)
    return bool(ended)


def _record(comparison: Comparison, found: Findings) -> None:
    whole = amended(summaries.read(comparison), found.metrics)
    summaries.write(comparison, whole)
    if found.changes:
        metrics: dict[str, Metric] = {each.metric.name: each.metric for each in whole.metrics}
        rows = [*map(Change._make, comparison.changes or []), *found.changes]
        comparison.changes = sorted(rows, key=lambda row: rank(row, metrics))


def timed(comparison: Comparison) -> list[MetricSummary]:
    return [each for each in summaries.read(comparison).metrics if each.metric.kind == "timed"]

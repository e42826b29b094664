"""Times compiling in pairs: what no count has judged. They are one shard, so that they share one CPU."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis import experiment
from lab.analysis.amending import amended
from lab.analysis.cases import CaseResult
from lab.analysis.experiment import Findings, Plan
from lab.analysis.metrics import JudgedBy, Metric
from lab.analysis.ranking import ranking
from lab.analysis.summary import MetricSummary
from lab.analysis.verdicts import Verdict
from lab.service.catalog import patches
from lab.service.measure import runs, workloads
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.settings import settings
from lab.store import results, summaries
from lab.store.database import get, transaction
from lab.store.models import Comparison, Job, JobKind, StoredCount
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol.pairs import Stopwatch
from lab.subjects.sandbox import cpu
from lab.wording.numbers import count

_FINDINGS = TypeAdapter(Findings)


class Timing(ComparisonStage):
    name = "time"
    activity = "Timing"
    left_undone = "timed"
    way: ClassVar[JudgedBy] = "count"

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        if not (metrics := timed(comparison, self.way)):
            return []
        if patches.is_same_compiler(comparison.base.patch, comparison.candidate.patch):
            summaries.write(comparison, amended(summaries.read(comparison), unchanged(metrics)))
            return []
        return [[]]

    def perform(self, attempt: Attempt) -> object:
        return _FINDINGS.dump_python(self.judge(attempt), mode="json")

    def judge(self, attempt: Attempt) -> Findings:
        plan, metrics = prepare(attempt.comparison_id)
        if _are_counted(metrics) and not plan.outliers:
            return Findings([], [])
        stopwatch = stopwatch_of(attempt.comparison_id, plan.metrics, attempt.pulse)
        time_pair, budget = with_progress(stopwatch, attempt), settings().timing_seconds
        if not _are_counted(metrics):
            return experiment.conduct(plan, time_pair, budget, cpu.identity())
        changes = experiment.examine_outliers(plan, time_pair, budget)
        flagged = Counter(change.metric for change in changes)
        worse = [
            replace(each, verdict=Verdict.REGRESSION, worse=cases, regressed=cases)
            for each in metrics
            if (cases := flagged[each.metric.name])
        ]
        return Findings(worse, changes)

    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        [found] = map(_FINDINGS.validate_python, outputs)
        whole = amended(summaries.read(comparison), found.metrics, found.gaps)
        summaries.write(comparison, whole)
        if found.changes:
            rows = [*summaries.changes(comparison), *found.changes]
            comparison.changes = sorted(rows, key=ranking(whole))

    def describe(self, cases_done: int) -> str:
        return f"{self.activity}, after {count(cases_done, 'pair')}"


def timed(comparison: Comparison, way: JudgedBy) -> list[MetricSummary]:
    """Those of its metrics that are to be judged in that way."""
    asks = all(it.metrics or runs.can(it, Capability.TIME) for it in (comparison.base, comparison.candidate))
    if not (
        asks
        and settings().timing_seconds
        and comparison.job.has_baseline
        and runs.have_same_cases(comparison)
    ):
        return []
    return [each for each in summaries.read(comparison).metrics if each.metric.is_timed_by(way)]


def unchanged(metrics: Iterable[MetricSummary]) -> list[MetricSummary]:
    return [replace(each, candidate=each.base, verdict=Verdict.UNCHANGED) for each in metrics]


def is_about_the_clock(session: Session, job: Job, way: JudgedBy) -> bool:
    """A trend was seen on the clock. A step of a bisection is judged as the loss that it follows was."""
    if job.kind is not JobKind.STEP or job.night_id is None:
        return job.kind is JobKind.TREND
    whole = (summaries.read(it) for it in get(session, Job, job.night_id).comparisons if it.summary)
    timings = (each.timing for it in whole for each in it.metrics if each.metric.is_timed_by(way))
    return (way == "count" and bool(job.cases)) or not any(it and it.counted for it in timings)


def both_runs(comparison_id: int) -> list[dict[str, CaseResult]]:
    """The baseline's results, then the candidate's. No lock is held while they are unpacked."""
    with transaction() as session:
        comparison = session.get_one(Comparison, comparison_id)
        sides = [results.each(session, run) for run in (comparison.base_id, comparison.candidate_id)]
    return [{result.case: result for result in side} for side in sides]


def number_of_tests(job: Job) -> int:
    """The timed verdicts of a job, which share its chance of a false alarm."""
    return sum(len(timed(each, "count")) + len(timed(each, "pairs")) for each in job.comparisons)


def prepare(comparison_id: int) -> tuple[Plan, list[MetricSummary]]:
    base, candidate = both_runs(comparison_id)
    with transaction() as session:
        comparison = session.get_one(Comparison, comparison_id)
        metrics, tests = timed(comparison, "count"), number_of_tests(comparison.job)
        same_cpu = comparison.base.cpu is not None and comparison.base.cpu == comparison.candidate.cpu
        stored = session.scalars(select(StoredCount.content).filter_by(run_id=comparison.candidate_id))
        counted = [case for it in stored for case in it["cases"] if case in base]
    plan = experiment.plan(
        str(comparison_id),
        base,
        candidate,
        [each.metric for each in metrics],
        tests=tests,
        same_cpu=same_cpu,
        counted=counted if _are_counted(metrics) else None,
    )
    return plan, metrics


def stopwatch_of(comparison_id: int, metrics: Iterable[Metric], pulse: Callable[[], None]) -> Stopwatch:
    before, after = workloads.of_comparison(comparison_id)
    return Stopwatch(before, after, [metric.name for metric in metrics], pulse)


def with_progress(stopwatch: Stopwatch, attempt: Attempt) -> experiment.TimePair:
    def time_pair(cases: Sequence[str], candidate_first: bool, deadline: float) -> experiment.Times:
        times = stopwatch.time_pair(cases, candidate_first, deadline)
        attempt.cases_done += 1
        return times

    return time_pair


def _are_counted(metrics: Iterable[MetricSummary]) -> bool:
    return all(each.timing and each.timing.counted for each in metrics)

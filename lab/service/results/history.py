"""Metrics over patches. Schedules, imports and the demo have histories; one-off jobs feed none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.series import Link, Reading, chained
from lab.analysis.summary import Summary
from lab.analysis.verdicts import Verdict
from lab.service.catalog import tolerances
from lab.store import results, summaries
from lab.store.columns import read_json
from lab.store.models import ACTIVE, Comparison, Corpus, Job, JobKind, Patch, Run, Status
from lab.store.recent import recent

DEMO = "demo"
MAX_POINTS = 400
_BYTES_A_RESULT = 500


# A job has its point while it is still being timed, and keeps it if that is cancelled.
MEASURED = (Job.status != Status.FAILED) & Comparison.verdict.is_not(None)
NEWEST_FIRST = Job.place.desc(), Job.id.desc()


class Moves(NamedTuple):
    """What a chart needs of a point's comparison."""

    link: Link
    paired: dict[str, float]  # By timed metric, the change of its total, if pairs were sure of one.


@dataclass(frozen=True)
class Point:
    job_id: int
    comparison_id: int
    run_id: int
    at: datetime
    title: str
    patch: str
    corpus_version: int
    verdict: Verdict | None
    totals: dict[str, float]  # By metric; one that was not measured is absent.
    metrics: dict[str, Metric]
    cpu: str | None
    base_run_id: int
    stored_summary: str  # Few readers need it, so it is parsed late.

    @cached_property
    def summary(self) -> Summary:
        return summaries.parse(self.stored_summary)

    @cached_property
    def moves(self) -> Moves:
        key = self.comparison_id, self.base_run_id, self.stored_summary
        return recent.get(key, self._moves, lambda _: len(self.stored_summary))

    def reading(self, metric: str, case: CaseResult) -> Reading:
        return Reading(case.metrics[metric], self.run_id, case.fingerprint, self.cpu)

    def _moves(self) -> Moves:
        paired = {
            each.metric.name: each.timing.change
            for each in self.summary.metrics
            if each.timing and each.timing.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT)
        }
        return Moves(Link.of(self.base_run_id, self.summary), paired)


def of_job(job: Job) -> str | None:
    """The history that a job feeds, or whose night it looks into."""
    return (job.night or job).history


def is_fed_by(session: Session, history: str, *kinds: JobKind) -> bool:
    return (
        session.scalar(select(Job.id).where(Job.history == history, Job.kind.in_(kinds)).limit(1)) is not None
    )


def is_late(session: Session, job: Job) -> bool:
    """Whether its history already had a newer point when it came. Then it says nothing of the present."""
    newer = select(Job.id).where(Job.history == job.history, Job.id < job.id, Job.place > job.place)
    return session.scalar(newer.limit(1)) is not None


def last_point(session: Session, history: str, kinds: Sequence[JobKind]) -> Job | None:
    """A history that has none yet may have one on the way."""
    jobs = select(Job).where(Job.history == history, Job.kind.in_(kinds)).order_by(*NEWEST_FIRST).limit(1)
    last = session.scalar(jobs.join(Job.comparisons).where(MEASURED))
    return last or session.scalar(jobs.where(Job.status.in_(ACTIVE)))


def names(session: Session) -> list[tuple[str, str]]:
    """Each history and corpus that have a point: those of schedules, then of imports, then the demo's."""
    query = select(Job.history == DEMO, Job.kind == JobKind.IMPORT, Job.history, Corpus.name)
    query = query.join(Job.comparisons).join(Comparison.candidate).join(Run.corpus)
    found = session.execute(query.where(Job.history.is_not(None), MEASURED).distinct())
    return [*dict.fromkeys((str(history), corpus) for _, _, history, corpus in sorted(found))]


def nearest(session: Session, job: Job, corpus: str) -> str | None:
    """The job's own history. A one-off job borrows one that measures its subject on that corpus."""
    query = (
        select(Job.history).join(Job.patch).join(Job.comparisons).join(Comparison.candidate).join(Run.corpus)
    )
    alike = query.where(
        Job.history.is_not(None), Patch.subject_id == job.patch.subject_id, Corpus.name == corpus
    )
    return of_job(job) or session.scalar(alike.where(MEASURED).order_by(Job.history == DEMO, Job.id).limit(1))


def series(
    session: Session, history: str, corpus: str, *, limit: int = MAX_POINTS, with_summaries: bool = True
) -> list[Point]:
    """The newest points, oldest first. Their summaries are most of what there is to read."""
    newest = session.execute(  # As records, 400 points would take four times as long.
        select(
            *(Comparison.id, Comparison.job_id, Comparison.base_id, Comparison.candidate_id),
            *(Comparison.verdict, Job.created_at, Job.title),
            cast(Comparison.summary if with_summaries else "", Text).label("summary"),
            *(Patch.version, Patch.diff_blob, Patch.flags, Run.totals, Run.cpu),
            cast(Run.metrics, Text).label("metrics"),
            Corpus.version.label("corpus_version"),
        )
        .join(Comparison.job)
        .join(Job.patch)
        .join(Comparison.candidate)
        .join(Run.corpus)
        .where(Job.history == history, MEASURED, Corpus.name == corpus)
        .order_by(*NEWEST_FIRST)
        .limit(limit)
    ).all()
    declared = {text: tolerances.parse(read_json(text or "null")) for text in {it.metrics for it in newest}}
    return [
        Point(
            job_id=each.job_id,
            comparison_id=each.id,
            run_id=each.candidate_id,
            at=each.created_at,
            title=each.title,
            patch=Patch.label_of(each.version, each.diff_blob, each.flags),
            corpus_version=each.corpus_version,
            verdict=each.verdict,
            totals=each.totals,
            cpu=each.cpu,
            base_run_id=each.base_id,
            stored_summary=each.summary,
            metrics=declared[each.metrics],
        )
        for each in reversed(newest)
    ]


def readings(points: Sequence[Point], metric: str) -> list[Reading]:
    """Of points that have that total. They move only as the cases did that neighbouring points share."""
    totals = [Reading(it.totals[metric], it.run_id, it.corpus_version, it.cpu) for it in points]
    return chained(metric, totals, [point.moves.link for point in points])


def levels(points: Sequence[Point]) -> list[dict[str, float]]:
    """Those readings, by point and metric."""
    found: dict[int, dict[str, float]] = {point.job_id: {} for point in points}
    for metric in dict.fromkeys(metric for point in points for metric in point.totals):
        having = [point for point in points if metric in point.totals]
        for point, reading in zip(having, readings(having, metric), strict=True):
            found[point.job_id][metric] = reading.value
    return [*found.values()]


def case_series(session: Session, history: str, corpus: str, case: str) -> list[tuple[Point, CaseResult]]:
    points = series(session, history, corpus, with_summaries=False)
    if not (run_ids := {point.run_id for point in points}):
        return []
    key, size = (case, results.stamp(session, run_ids)), _BYTES_A_RESULT * len(run_ids)
    found = recent.get(key, lambda: results.load_case(session, case, run_ids), lambda _: size)
    return [(point, found[point.run_id]) for point in points if point.run_id in found]

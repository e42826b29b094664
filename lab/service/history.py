"""Metrics over patches. Each schedule has a history, and so has the demo; one-off jobs feed none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager, load_only

from lab.analysis.cases import CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.series import Reading
from lab.analysis.verdicts import Verdict
from lab.service import runs, summaries
from lab.store import results
from lab.store.models import Comparison, Corpus, Job, Patch, Run, Status

DEMO = "demo"
MAX_POINTS = 400

_LENDING_RUNS = 20

# A job has its point while it is still being timed.
MEASURED = Job.status.in_((Status.RUNNING, Status.DONE)) & Comparison.verdict.is_not(None)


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

    def reading(self, metric: str, case: CaseResult | None = None) -> Reading:
        """Of the run's total, or of one of its cases."""
        if case:
            return Reading(case.metrics[metric], self.run_id, case.fingerprint, self.cpu)
        return Reading(self.totals[metric], self.run_id, self.corpus_version, self.cpu)


def of_job(job: Job) -> str | None:
    """The history that a job feeds, or whose night it looks into."""
    return (job.night or job).history


def names(session: Session) -> list[tuple[str, str]]:
    """Each history and corpus that have a point, the demo's last."""
    query = select(Job.history, Corpus.name).join(Job.comparisons).join(Comparison.candidate).join(Run.corpus)
    found = session.execute(query.where(Job.history.is_not(None), MEASURED).distinct())
    return sorted(
        ((str(history), corpus) for history, corpus in found), key=lambda pair: (pair[0] == DEMO, pair)
    )


def nearest(session: Session, job: Job, corpus: str) -> str | None:
    """The job's own history. A one-off job borrows one that measures its subject on that corpus."""
    query = (
        select(Job.history).join(Job.patch).join(Job.comparisons).join(Comparison.candidate).join(Run.corpus)
    )
    alike = query.where(Job.history.is_not(None), Patch.subject == job.patch.subject, Corpus.name == corpus)
    return of_job(job) or session.scalar(alike.where(MEASURED).order_by(Job.history == DEMO, Job.id).limit(1))


def series(session: Session, history: str, corpus: str, *, limit: int = MAX_POINTS) -> list[Point]:
    """The newest points, oldest first."""
    newest = session.scalars(
        select(Comparison)
        .join(Comparison.job)
        .join(Comparison.candidate)
        .join(Run.corpus)
        .where(Job.history == history, MEASURED, Corpus.name == corpus)
        .options(  # Decoding the other columns would take as long again.
            load_only(Comparison.job_id, Comparison.candidate_id, Comparison.verdict),
            contains_eager(Comparison.job).load_only(Job.created_at, Job.title).joinedload(Job.patch),
            contains_eager(Comparison.candidate).options(
                load_only(Run.totals, Run.cpu, Run.metrics),
                contains_eager(Run.corpus).load_only(Corpus.version),
            ),
        )
        .order_by(Job.id.desc())
        .limit(limit)
    ).all()
    return [
        Point(
            job_id=each.job_id,
            comparison_id=each.id,
            run_id=each.candidate_id,
            at=each.job.created_at,
            title=each.job.title,
            patch=each.job.patch.label,
            corpus_version=each.candidate.corpus.version,
            verdict=each.verdict,
            totals=each.candidate.totals,
            cpu=each.candidate.cpu,
            metrics=runs.metrics(each.candidate),
        )
        for each in reversed(newest)
    ]


def paired_changes(session: Session, points: Sequence[Point]) -> dict[str, dict[int, float]]:
    """By timed metric and job, each change of a total that pairs were sure of."""
    moved = (Verdict.REGRESSION, Verdict.IMPROVEMENT)
    telling = Comparison.id.in_(point.comparison_id for point in points if point.verdict in moved)
    found: dict[str, dict[int, float]] = {}
    for comparison in session.scalars(select(Comparison).where(telling)):
        for each in summaries.read(comparison).metrics:
            if each.timing and each.timing.verdict in moved:
                found.setdefault(each.metric.name, {})[comparison.job_id] = each.timing.change
    return found


def lend_samples(session: Session, run: Run, cases: dict[str, CaseResult]) -> None:
    """Where an imported run has one sample, its values in the imports up to it show the noise instead."""
    so_far = select(Run.id).join(Patch).where(Run.corpus_id == run.corpus_id, Run.id <= run.id)
    so_far = so_far.where(Patch.subject == run.patch.subject).order_by(Run.id.desc()).limit(_LENDING_RUNS)
    noisy = [name for name, metric in runs.metrics(run).items() if metric.kind == "noisy"]
    lonely = [
        (c, name) for c in cases.values() for name in noisy if name in c.metrics and name not in c.samples
    ]
    if lonely:
        earlier = results.load_values(session, session.scalars(so_far).all(), noisy)
        for case, name in lonely:
            case.samples = {**case.samples, name: earlier[name][case.case]}


def case_series(session: Session, history: str, corpus: str, case: str) -> list[tuple[Point, CaseResult]]:
    points = series(session, history, corpus)
    found = results.load_case(session, case, {point.run_id for point in points})
    return [(point, found[point.run_id]) for point in points if point.run_id in found]

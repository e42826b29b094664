"""A job's state and verdict as one document: what `lab compare --format json` prints and the API serves."""

from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from lab.analysis.comparison import Change, Coverage, Summary, Timing, rank
from lab.analysis.verdicts import Verdict
from lab.service import comparisons, jobs, runs
from lab.store.database import get
from lab.store.models import ACTIVE, Comparison, Job, Status

WORST_CHANGES = 100


class CorpusInfo(BaseModel):
    """Made from a `Corpus` by `model_validate`."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    version: int
    case_count: int
    programs: list[str]
    osr: bool
    skipped: list[str]


class MetricReport(BaseModel):
    title: str
    unit: str
    better: Literal["higher", "lower"]
    kind: Literal["exact", "noisy", "timed"]
    base: float | None
    candidate: float | None
    verdict: Verdict
    cases_worse: int
    cases_better: int
    timing: Timing | None = None  # Of a timed metric that had pairs. Then the values are its sample's.


class ChangeReport(BaseModel):
    corpus: str
    case: str
    kind: str
    verdict: Verdict
    metric: str | None
    base: float | None
    candidate: float | None
    status: str
    reason: str | None


class CorpusReport(BaseModel):
    name: str
    version: int
    comparison: int
    verdict: Verdict | None


class Report(BaseModel):
    job: int
    title: str
    patch: str
    baseline: str
    notices: list[str]
    status: Status
    progress: jobs.Progress
    verdict: Verdict | None  # None until the job ends, unless an exact metric has already regressed.
    headline: str | None
    error: str | None
    corpora: list[CorpusReport]
    cases: Coverage
    metrics: dict[str, MetricReport]
    change_count: int
    changes: list[ChangeReport]  # The worst of them.

    @property
    def ended(self) -> bool:
        return self.status not in ACTIVE


def report(session: Session, job_id: int) -> Report:
    job = get(session, Job, job_id)
    summary = comparisons.job_summary(job)
    pages = {each: comparisons.changes(each, size=WORST_CHANGES) for each in job.comparisons}
    worst = sorted(
        ((each, change) for each, page in pages.items() for change in page.items),
        key=lambda pair: rank(pair[1], runs.metrics(pair[0].candidate)),
    )
    return Report(
        job=job.id,
        title=job.title,
        patch=job.patch.label,
        baseline=job.baseline.label,
        notices=job.notices,
        status=job.status,
        progress=jobs.progress(session, job),
        verdict=Verdict.ERROR if job.status is Status.CANCELLED else job.verdict,
        headline=job.headline,
        error=job.error,
        corpora=[_corpus(comparison) for comparison in job.comparisons],
        cases=summary.cases if summary else Coverage(),
        metrics=_metrics(summary) if summary else {},
        change_count=sum(page.total for page in pages.values()),
        changes=[_change(comparison, change) for comparison, change in worst[:WORST_CHANGES]],
    )


def _corpus(comparison: Comparison) -> CorpusReport:
    corpus = comparison.candidate.corpus
    return CorpusReport(
        name=corpus.name, version=corpus.version, comparison=comparison.id, verdict=comparison.verdict
    )


def _change(comparison: Comparison, change: Change) -> ChangeReport:
    return ChangeReport(corpus=comparison.candidate.corpus.name, **change._asdict())


def _metrics(summary: Summary) -> dict[str, MetricReport]:
    return {
        each.metric.name: MetricReport(
            title=each.metric.title,
            unit=each.metric.unit,
            better=each.metric.better,
            kind=each.metric.kind,
            base=each.base.value,
            candidate=each.candidate.value,
            verdict=each.verdict,
            cases_worse=each.worse,
            cases_better=each.better,
            timing=each.timing,
        )
        for each in summary.metrics
    }

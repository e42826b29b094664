"""A job's state and verdict as one document: what `lab compare --format json` prints and the API serves."""

from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from lab.analysis.checks import Failure, Findings
from lab.analysis.gaps import GapKind
from lab.analysis.ranking import ranking
from lab.analysis.summary import Change, Coverage, Summary, Timing
from lab.analysis.verdicts import Verdict
from lab.service.jobs.progress import Progress, Queue
from lab.service.measure import pipeline
from lab.service.results import comparisons, differences
from lab.store.database import get
from lab.store.models import ACTIVE, Comparison, Job, JobKind, Status
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.wording.gaps import describe

WORST_CHANGES = 100


class CorpusInfo(BaseModel):
    """Made from a `Corpus` by `model_validate`."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    version: int
    case_count: int
    programs: list[str]
    arguments: dict[str, list[str]] = {}  # By program.
    osr: bool
    is_files: bool = False
    has_library: bool = False  # A JDK's.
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


class GapReport(BaseModel):
    """Something that was not compared."""

    kind: GapKind
    count: int  # Of cases.
    examples: list[str]
    metric: str | None
    units: list[str] | None  # The baseline's and the patch's, if they differ.
    text: str


class CorpusReport(BaseModel):
    name: str
    version: int
    comparison: int
    verdict: Verdict | None


class ChecksReport(BaseModel):
    line: str = ""  # How much was checked, and how much was not.
    checked: int = 0
    failed: int = 0
    methods: int = 0  # Of the corpora. Each is one check.
    methods_checked: int = 0
    unchecked: dict[str, int] = {}  # By reason.
    failures: list[Failure] = []
    inherited: list[Failure] = []  # They fail under the baseline too.


class PartReport(BaseModel):
    commits: list[str]
    share: float  # Of the whole change.
    text: str


class BisectionReport(BaseModel):
    cause: str
    culprits: list[str] | None  # None until it has ended. Empty for a drift, or if it has no answer.
    parts: list[PartReport]  # Of a drift.
    step: int | None  # The job that it waits for. To cancel that ends it.


class Report(BaseModel):
    job: int
    kind: JobKind = JobKind.TRIAL
    subject: str = DEFAULT_SUBJECT
    title: str
    patch: str
    baseline: str
    notices: list[str]
    status: Status
    progress: Progress
    verdict: Verdict | None  # None until the job ends, unless an exact metric has already regressed.
    headline: str | None
    error: str | None
    corpora: list[CorpusReport]
    cases: Coverage
    gaps: list[GapReport] = []
    checks: ChecksReport = ChecksReport()
    metrics: dict[str, MetricReport]
    change_count: int
    changes: list[ChangeReport]  # The worst of them.
    bisection: BisectionReport | None = None

    @property
    def ended(self) -> bool:
        return self.status not in ACTIVE


def report(session: Session, job_id: int) -> Report:
    job = get(session, Job, job_id)
    summary = comparisons.job_summary(job)
    keys = {each: ranking(found) for each in job.comparisons if (found := comparisons.summary(each))}
    # Rows are read late. A worker may have stored them since, with a summary that this has not seen.
    pages = {each: differences.of(each, size=WORST_CHANGES) for each in keys}
    worst = sorted(
        ((each, change) for each, page in pages.items() for change in page.items),
        key=lambda pair: keys[pair[0]](pair[1]),
    )
    return Report(
        job=job.id,
        kind=job.kind,
        subject=job.patch.subject.name,
        title=job.title,
        patch=job.patch.label,
        baseline=job.baseline.label,
        notices=notices(job),
        status=job.status,
        progress=Queue(session).progress(job),
        verdict=job.verdict or (Verdict.ERROR if job.status is Status.CANCELLED else None),
        headline=job.headline,
        error=job.error,
        corpora=[_corpus(comparison) for comparison in job.comparisons],
        cases=summary.cases if summary else Coverage(),
        gaps=[GapReport(**asdict(gap), text=describe(gap)) for gap in summary.gaps] if summary else [],
        checks=_checks(job),
        metrics=_metrics(summary) if summary else {},
        change_count=sum(page.total for page in pages.values()),
        changes=[_change(comparison, change) for comparison, change in worst[:WORST_CHANGES]],
        bisection=bisection(session, job),
    )


def bisection(session: Session, job: Job) -> BisectionReport | None:
    if not (it := comparisons.bisection(session, job)):
        return None
    return BisectionReport(cause=it.cause, culprits=it.culprits, parts=it.parts or [], step=it.step_id)


def notices(job: Job) -> list[str]:
    """With what it left undone, if it was cancelled after its runs had been compared."""
    undone = pipeline.left_undone(job) if job.status is Status.CANCELLED else None
    return [*job.notices, *([f"The job was cancelled, so it was not {undone}."] if undone else [])]


def _checks(job: Job) -> ChecksReport:
    found = comparisons.checks(job) or Findings()
    return ChecksReport(line=comparisons.checked(job), failed=found.failed, **vars(found))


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

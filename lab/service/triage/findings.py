"""What each alert is about, so that later jobs can find it accepted, or over."""

from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lab.analysis import edits, losses
from lab.analysis.gaps import GapKind
from lab.analysis.losses import Step
from lab.analysis.summary import FAILURES, Summary
from lab.analysis.verdicts import Verdict
from lab.service.catalog import tolerances
from lab.service.results import history
from lab.store import blobs, results, summaries
from lab.store.models import QUIET, Alert, AlertState, Comparison, Finding, Job, Patch, Run
from lab.subjects.source.tree import Source

# Each costs two runs to read. An older one has long been part of every baseline.
NEWEST = 10

UNDECIDED = Alert.state.not_in((AlertState.ACCEPTED, AlertState.INVALID))


class Evidence:
    """Reads the runs behind findings and comparisons, each once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.run = cache(self._run)

    def step(self, pair: Finding | Comparison) -> Step:
        before, after = self.run(pair.base_id), self.run(pair.candidate_id)
        found = next(iter(origins(self.session, pair)), None) if isinstance(pair, Finding) else pair
        if found is None:  # Its job was retried, or accepted before it ended.
            return Step.between(before, after)
        return Step(before, after, summaries.read(found), summaries.changes(found))

    def sources(self, pair: Finding | Comparison) -> tuple[edits.Files, edits.Files]:
        return self._files(pair.base_id), self._files(pair.candidate_id)

    def _run(self, run_id: int) -> losses.Run:
        run = self.session.get_one(Run, run_id)
        return losses.Run(results.load(self.session, run_id), tolerances.declared(run), run.corpus_id)

    def _files(self, run_id: int) -> edits.Files:
        """A patch's flags count as one more file."""
        patch = self.session.get_one(Run, run_id).patch
        files = (
            Source.from_zip(blobs.read(self.session, patch.source_blob)).files if patch.source_blob else {}
        )
        return files | {"": "\n".join(patch.flags).encode()}


def regressions(summary: Summary) -> list[str]:
    """The topics that regressed: metrics, and FAILURES."""
    found = [each.metric.name for each in summary.metrics if each.verdict is Verdict.REGRESSION]
    return found + [FAILURES] * summary.has_failures


def gains(summary: Summary) -> list[str]:
    """The topics in which anything got better."""
    found = [
        each.metric.name for each in summary.metrics if each.better or each.verdict is Verdict.IMPROVEMENT
    ]
    may_be_back = any(gap.kind in (GapKind.NEW_METRIC, GapKind.ADDED) for gap in summary.gaps)
    return found + [FAILURES] * (bool(summary.cases.fixed) or may_be_back)


def news(session: Session, alert: Alert, job: Job) -> list[str]:
    """In words, what the job has found that the alert lacks."""
    known = {(each.corpus, each.topic) for each in current(session, alert)}
    found = ((each, each.candidate.corpus.name, topic) for each, topic in _found_by(job))
    return [f"{_title(it, topic)} on {corpus}" for it, corpus, topic in found if (corpus, topic) not in known]


def record(session: Session, alert: Alert, job: Job) -> None:
    known = {(each.corpus, each.topic): each for each in current(session, alert)}
    for comparison, topic in _found_by(job):
        corpus = comparison.candidate.corpus.name
        finding = known.get((corpus, topic)) or Finding(alert_id=alert.id, corpus=corpus, topic=topic)
        finding.base_id, finding.candidate_id = comparison.base_id, comparison.candidate_id
        session.add(finding)


def current(session: Session, alert: Alert) -> Sequence[Finding]:
    return session.scalars(select(Finding).where(Finding.alert_id == alert.id, ~Finding.over)).all()


def about(comparison: Comparison, *, even_over: bool = False) -> Select[Finding]:
    """Those of its subject on its corpus, newest first."""
    run = comparison.candidate
    alike = Finding.corpus == run.corpus.name, Patch.subject_id == run.patch.subject_id
    query = select(Finding).join(Finding.alert).join(Alert.patch).where(*alike).order_by(Finding.id.desc())
    return query if even_over else query.where(~Finding.over)


def accepted(session: Session, comparison: Comparison, topic: str) -> Sequence[Finding]:
    query = about(comparison).where(Finding.topic == topic, Alert.state == AlertState.ACCEPTED)
    return session.scalars(query.limit(NEWEST)).all()


def is_watched(session: Session, alert: Alert) -> bool:
    """Whether a history still shows any of it. What only a one-off job found, no night can end."""
    found_in = (each for finding in current(session, alert) for each in origins(session, finding))
    return any(history.of_job(each.job) for each in found_in)


def origins(session: Session, finding: Finding) -> list[Comparison]:
    """The comparisons that found it, newest first."""
    same_runs = select(Comparison).filter_by(base_id=finding.base_id, candidate_id=finding.candidate_id)
    query = same_runs.join(Comparison.job).where(
        Job.patch_id == finding.alert.patch_id, Job.kind.not_in(QUIET)
    )
    return [each for each in session.scalars(query.order_by(Job.id.desc())) if finding.topic in _topics(each)]


def _found_by(job: Job) -> Iterator[tuple[Comparison, str]]:
    return ((each, topic) for each in job.comparisons for topic in _topics(each))


def _topics(comparison: Comparison) -> list[str]:
    return regressions(summaries.read(comparison)) if comparison.summary else []


def _title(comparison: Comparison, topic: str) -> str:
    found = summaries.read(comparison).of(topic)
    return found.metric.title if found else topic

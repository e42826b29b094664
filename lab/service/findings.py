"""What each alert is about, so that later jobs can find it accepted, or over."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.comparison import FAILURES, Summary
from lab.analysis.verdicts import Verdict
from lab.service import history, summaries
from lab.store.models import Alert, Comparison, Finding, Job


def regressions(summary: Summary) -> list[str]:
    """The topics that regressed: metrics, and FAILURES."""
    found = [each.metric.name for each in summary.metrics if each.verdict is Verdict.REGRESSION]
    return found + ([FAILURES] if summary.cases.failed and FAILURES not in summary.accepted else [])


def has_news(session: Session, alert: Alert, job: Job) -> bool:
    known = {(each.corpus, each.topic) for each in current(session, alert)}
    return any((each.candidate.corpus.name, topic) not in known for each, topic in _found_by(job))


def record(session: Session, alert: Alert, job: Job) -> None:
    known = {(each.corpus, each.topic): each for each in current(session, alert)}
    for comparison, topic in _found_by(job):
        corpus = comparison.candidate.corpus.name
        finding = known.get((corpus, topic)) or Finding(alert_id=alert.id, corpus=corpus, topic=topic)
        finding.base_id, finding.candidate_id = comparison.base_id, comparison.candidate_id
        session.add(finding)


def current(session: Session, alert: Alert) -> Sequence[Finding]:
    return session.scalars(select(Finding).where(Finding.alert_id == alert.id, ~Finding.over)).all()


def is_watched(session: Session, alert: Alert) -> bool:
    """Whether a history still shows any of it. What only a one-off job found, no night can end."""
    found_in = (each for finding in current(session, alert) for each in origins(session, finding))
    return any(history.of_job(each.job) for each in found_in)


def origins(session: Session, finding: Finding) -> list[Comparison]:
    """The comparisons that found it, newest first."""
    same_runs = select(Comparison).filter_by(base_id=finding.base_id, candidate_id=finding.candidate_id)
    query = same_runs.join(Comparison.job).where(Job.patch_id == finding.alert.patch_id, ~Job.quiet)
    return [each for each in session.scalars(query.order_by(Job.id.desc())) if finding.topic in _topics(each)]


def _found_by(job: Job) -> Iterator[tuple[Comparison, str]]:
    return ((each, topic) for each in job.comparisons for topic in _topics(each))


def _topics(comparison: Comparison) -> list[str]:
    return regressions(summaries.read(comparison)) if comparison.summary else []

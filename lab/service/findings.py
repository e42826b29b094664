"""What each alert is about, so that later jobs can find it accepted, or over."""

from collections.abc import Sequence
from functools import cache, partial

from pydantic import TypeAdapter
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lab.analysis import aftermath
from lab.analysis.aftermath import Step
from lab.analysis.comparison import FAILURES, MetricSummary, Summary, with_accepted
from lab.analysis.verdicts import Verdict
from lab.store import results
from lab.store.database import get
from lab.store.models import Alert, AlertState, Comparison, Finding, Job, Run

# Each costs two runs to read. An older one has long been part of every baseline.
NEWEST_ACCEPTANCES = 10
# A slowdown is an estimate, so the same one measured again may come out this many times as large.
SAME_SLOWDOWN = 1.5

_SUMMARY = TypeAdapter(Summary)


def regressions(summary: Summary) -> dict[str, float | None]:
    """Each topic that regressed, and its slowdown if it is a metric that is not exact."""
    found: dict[str, float | None] = {
        each.metric.name: None if each.metric.kind == "exact" else _slowdown(each)
        for each in summary.metrics
        if each.verdict is Verdict.REGRESSION
    }
    return found | ({FAILURES: None} if summary.cases.failed and FAILURES not in summary.accepted else {})


def record(session: Session, alert: Alert, job: Job) -> bool:
    """Whether the job found anything that is new to the alert."""
    known = {(each.corpus, each.topic): each for each in current(session, alert)}
    has_news = False
    for comparison in job.comparisons:
        corpus = comparison.candidate.corpus.name
        found = regressions(_SUMMARY.validate_python(comparison.summary)) if comparison.summary else {}
        for topic, slowdown in found.items():
            has_news |= (corpus, topic) not in known
            finding = known.get((corpus, topic)) or Finding(alert_id=alert.id, corpus=corpus, topic=topic)
            finding.base_id, finding.candidate_id = comparison.base_id, comparison.candidate_id
            finding.slowdown = slowdown
            session.add(finding)
    return has_news


def current(session: Session, alert: Alert) -> Sequence[Finding]:
    return session.scalars(select(Finding).where(Finding.alert_id == alert.id, ~Finding.over)).all()


class Hindsight:
    """One comparison, seen beside the findings that came before it."""

    def __init__(self, session: Session, comparison: Comparison) -> None:
        self._session, self._comparison = session, comparison
        self.summary = _SUMMARY.validate_python(comparison.summary)
        self._load = cache(partial(results.load, session))
        self._metrics = {each.metric.name: each for each in self.summary.metrics}

    def apply_acceptances(self) -> None:
        """Judge the comparison again, against the levels that people have accepted."""
        job, accepted = self._comparison.job, [*self.summary.accepted]
        for topic in regressions(self.summary):
            newest = self._earlier().where(Finding.topic == topic, Alert.state == AlertState.ACCEPTED)
            found = self._session.scalars(newest.limit(NEWEST_ACCEPTANCES)).all()
            if found and self._is_covered(topic, found):
                accepted.append(topic)
                for finding in found:
                    # No run tells whether it has a slowdown in it, so one is spent when a history meets it.
                    finding.over = finding.slowdown is not None and job.history is not None
        if accepted:
            self.summary = with_accepted(self.summary, accepted)
            self._comparison.verdict = self.summary.verdict
            self._comparison.summary = _SUMMARY.dump_python(self.summary, mode="json")

    def end_findings(self) -> set[Alert]:
        """For a comparison of a history. Returns the alerts that have lost a finding."""
        job = self._comparison.job
        watched = self._earlier().where(Job.id < job.id, Alert.state != AlertState.INVALID)
        ended = [each for each in self._session.scalars(watched) if self._is_over(each)]
        for finding in ended:
            finding.over = True
        return {finding.alert for finding in ended}

    def _earlier(self) -> Select[Finding]:
        of_corpus = Finding.corpus == self._comparison.candidate.corpus.name
        query = select(Finding).join(Finding.alert).join(Alert.job).where(of_corpus, ~Finding.over)
        return query.order_by(Finding.id.desc())

    def _step(self, pair: Finding | Comparison) -> Step:
        return Step(self._load(pair.base_id), self._load(pair.candidate_id))

    def _is_covered(self, topic: str, accepted: Sequence[Finding]) -> bool:
        now = self._step(self._comparison)
        if topic == FAILURES:
            return now.failures() <= {each for finding in accepted for each in self._step(finding).failures()}
        summary = self._metrics[topic]
        if summary.metric.kind == "exact":
            return aftermath.is_accepted(now, [*map(self._step, accepted)], summary.metric)
        unmerged = (each.slowdown or 0 for each in accepted if not _history_of(each))
        return _slowdown(summary) <= SAME_SLOWDOWN * max(unmerged, default=0)

    def _is_over(self, finding: Finding) -> bool:
        if finding.alert.state is AlertState.ACCEPTED:
            return self._is_left_behind(finding)
        if _history_of(finding) != self._comparison.job.history:
            return False
        now = self._comparison.candidate
        if finding.topic == FAILURES:
            step, results_now = self._step(finding), self._load(now.id)
            return aftermath.has_stopped_failing(step, results_now, same_cases=self._has_cases_of(finding))
        if (summary := self._metrics.get(finding.topic)) is None:
            return False
        if finding.slowdown is None:
            return aftermath.has_recovered(self._step(finding), self._load(now.id), summary.metric)
        left = (1 + finding.slowdown) * (1 + _slowdown(summary)) - 1
        return summary.verdict is Verdict.IMPROVEMENT and left <= finding.slowdown / 2

    def _is_left_behind(self, finding: Finding) -> bool:
        """Whether the history had reached an accepted level, and has now improved on it."""
        now = self._comparison
        if finding.topic == FAILURES:
            if not self.summary.cases.fixed:
                return False
            fixed = Step(self._load(now.candidate_id), self._load(now.base_id)).failures()
            return bool(fixed & self._step(finding).failures())
        summary = self._metrics.get(finding.topic)
        if summary is None or summary.verdict is not Verdict.IMPROVEMENT or finding.slowdown is not None:
            return False
        return aftermath.contains(self._load(now.base_id), self._step(finding), summary.metric)

    def _has_cases_of(self, finding: Finding) -> bool:
        return get(self._session, Run, finding.base_id).corpus_id == self._comparison.candidate.corpus_id


def _history_of(finding: Finding) -> str | None:
    job = finding.alert.job
    return (job.night or job).history if job else None


def _slowdown(summary: MetricSummary) -> float:
    return summary.metric.worsening(summary.base.value or 0, summary.candidate.value or 0)

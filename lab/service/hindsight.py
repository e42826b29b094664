"""One comparison beside the findings that came before it: which of them excuse it, and which it ends."""

from collections.abc import Sequence
from functools import cache, partial

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lab.analysis import aftermath, edits
from lab.analysis.aftermath import Step
from lab.analysis.comparison import FAILURES, Change, MetricSummary, with_accepted
from lab.analysis.losses import Loss
from lab.analysis.verdicts import Verdict
from lab.service import findings, history, summaries
from lab.service.history import Point
from lab.store import blobs, results
from lab.store.database import get
from lab.store.models import Alert, AlertState, Comparison, Finding, Patch, Run
from lab.subjects.source import Source

# Each costs two runs to read. An older one has long been part of every baseline.
NEWEST_ACCEPTANCES = 10
# One run may be lucky. Where no test says that a loss has gone, this many in a row must show it.
RUNS_IN_A_ROW = 3


class Hindsight:
    def __init__(self, session: Session, comparison: Comparison) -> None:
        self._session, self._comparison = session, comparison
        self.summary = summaries.read(comparison)
        self._load = cache(partial(results.load, session))
        self._metrics = {each.metric.name: each for each in self.summary.metrics}

    def apply_acceptances(self) -> None:
        """Judge the comparison again, against the levels that people have accepted."""
        covered = [
            topic
            for topic in findings.regressions(self.summary)
            if (accepted := self._acceptances(topic)) and self._is_covered(topic, accepted)
        ]
        if covered:
            self.summary = with_accepted(self.summary, [*self.summary.accepted, *covered])
            summaries.write(self._comparison, self.summary)

    def end_findings(self) -> set[Alert]:
        """For a comparison of a history. Returns the alerts that have lost a finding."""
        undecided = self._earlier().where(Alert.state.not_in((AlertState.ACCEPTED, AlertState.INVALID)))
        ended = [each for each in self._session.scalars(undecided).all() if self._has_recovered(each)]
        gains = [name for name, each in self._metrics.items() if _has_gain(each)]
        for topic in gains + ([FAILURES] if self.summary.cases.fixed else []):
            earlier = (
                it for it in self._acceptances(topic) if (it.alert.job_id or 0) < self._comparison.job_id
            )
            ended += filter(self._is_left_behind, earlier)
        for finding in ended:
            finding.over = True
        return {finding.alert for finding in ended}

    def _earlier(self) -> Select[Finding]:
        run = self._comparison.candidate
        alike = Finding.corpus == run.corpus.name, Patch.subject == run.patch.subject
        query = select(Finding).join(Finding.alert).join(Alert.patch).where(*alike, ~Finding.over)
        return query.order_by(Finding.id.desc())

    def _acceptances(self, topic: str) -> Sequence[Finding]:
        accepted = self._earlier().where(Finding.topic == topic, Alert.state == AlertState.ACCEPTED)
        return self._session.scalars(accepted.limit(NEWEST_ACCEPTANCES)).all()

    def _is_covered(self, topic: str, accepted: Sequence[Finding]) -> bool:
        now = self._step(self._comparison)
        if topic == FAILURES:
            return now.failures() <= {each for finding in accepted for each in self._step(finding).failures()}
        if (metric := self._metrics[topic].metric).kind == "exact":
            return aftermath.is_accepted(now, [*map(self._step, accepted)], metric)
        repeated = [
            loss
            for finding in accepted
            if (loss := self._loss_of(finding))
            and (
                edits.includes(self._sources(self._comparison), self._sources(finding))
                if metric.kind == "timed"
                else not loss.is_in(now.before, self._step(finding))
            )
        ]
        return _loss(self._comparison, topic).is_covered_by(repeated)

    def _has_recovered(self, finding: Finding) -> bool:
        job, now = self._comparison.job, self._comparison.candidate
        origin = next(
            (
                each
                for each in findings.origins(self._session, finding)
                if history.of_job(each.job) == job.history and each.job_id < job.id
            ),
            None,
        )
        if origin is None:
            return False
        if finding.topic == FAILURES:
            same_cases = origin.base.corpus_id == now.corpus_id
            return aftermath.has_stopped_failing(
                self._step(finding), self._load(now.id), same_cases=same_cases
            )
        if (tonight := self._metrics.get(finding.topic)) is None:
            return False
        if tonight.metric.kind == "exact":
            return aftermath.has_recovered(self._step(finding), self._load(now.id), tonight.metric)
        loss = _loss(origin, finding.topic)
        if tonight.metric.kind == "noisy":
            is_gone = loss.is_gone_from(self._load(now.id), self._step(origin))
            return is_gone and (_has_gain(tonight) or self._stays_gone(loss, origin))
        if not loss.is_overall:
            cpu = origin.candidate.cpu
            return cpu is not None and cpu == origin.base.cpu and self._stays_gone(loss, origin)
        later = (get(self._session, Comparison, point.comparison_id) for point in self._nights_since(origin))
        return _has_gain(tonight) and loss.is_undone_by(
            summary for each in later if (summary := summaries.read(each).of(finding.topic))
        )

    def _stays_gone(self, loss: Loss, origin: Comparison) -> bool:
        alike = (point for point in self._nights_since(origin) if point.cpu == origin.candidate.cpu)
        runs = [*dict.fromkeys(point.run_id for point in alike)][-RUNS_IN_A_ROW:]
        step = self._step(origin)
        return len(runs) == RUNS_IN_A_ROW and all(loss.is_gone_from(self._load(run), step) for run in runs)

    def _is_left_behind(self, finding: Finding) -> bool:
        """Whether the history had reached an accepted level, and has now improved on it."""
        now, step = self._step(self._comparison), self._step(finding)
        if finding.topic == FAILURES:
            return bool(Step(now.after, now.before).failures() & step.failures())
        tonight = self._metrics[finding.topic]
        if tonight.metric.kind == "exact":
            had, has = (aftermath.contains(side, step, tonight.metric) for side in (now.before, now.after))
            return had and (tonight.verdict is Verdict.IMPROVEMENT or not has)
        loss = self._loss_of(finding) if tonight.metric.kind == "noisy" else None
        return loss is not None and loss.is_in(now.before, step) and not loss.is_in(now.after, step)

    def _nights_since(self, origin: Comparison) -> list[Point]:
        job, first = self._comparison.job, origin.job.night_id or origin.job_id
        points = history.series(self._session, job.history or "", self._comparison.candidate.corpus.name)
        return [point for point in points if first < point.job_id <= job.id]

    def _step(self, pair: Finding | Comparison) -> Step:
        return Step(self._load(pair.base_id), self._load(pair.candidate_id))

    def _loss_of(self, finding: Finding) -> Loss | None:
        return next((_loss(each, finding.topic) for each in findings.origins(self._session, finding)), None)

    def _sources(self, pair: Finding | Comparison) -> tuple[edits.Files, edits.Files]:
        """A patch's flags count as one more file."""

        def files(run_id: int) -> edits.Files:
            patch = get(self._session, Run, run_id).patch
            assert patch.source_blob  # Only the built-in JIT is timed.
            source = Source.from_zip(blobs.read(self._session, patch.source_blob))
            return source.files | {"": "\n".join(patch.flags).encode()}

        return files(pair.base_id), files(pair.candidate_id)


def _has_gain(summary: MetricSummary) -> bool:
    return bool(summary.better) or summary.verdict is Verdict.IMPROVEMENT


def _loss(comparison: Comparison, metric: str) -> Loss:
    summary = summaries.read(comparison).of(metric)
    assert summary
    return Loss.of(summary, map(Change._make, comparison.changes or []))

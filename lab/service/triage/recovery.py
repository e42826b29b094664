"""Ends the findings that a history has recovered from, and the acceptances that it has left behind."""

from sqlalchemy.orm import Session

from lab.analysis.checks import Findings
from lab.analysis.losses import Step
from lab.analysis.summary import FAILURES
from lab.analysis.verdicts import Verdict
from lab.service.results import comparisons, history
from lab.service.triage import findings
from lab.service.triage.findings import Evidence
from lab.store import summaries
from lab.store.models import Alert, Comparison, Finding

# One run may be lucky. Where no test says that a loss has gone, this many in a row must show it.
RUNS_IN_A_ROW = 3


def end_findings(session: Session, comparison: Comparison) -> set[Alert]:
    """For a comparison of a history. Returns the alerts that have lost a finding."""
    summary, evidence = summaries.read(comparison), Evidence(session)
    undecided = findings.about(comparison).where(findings.UNDECIDED)
    ended = [each for each in session.scalars(undecided).all() if _has_recovered(evidence, each, comparison)]
    timed = {each.metric.name for each in summary.metrics if each.metric.kind == "timed"}
    gains = [topic for topic in findings.gains(summary) if topic not in timed]
    # The baseline is not checked unless the patch fails, so a check that was mended shows as no gain.
    for topic in dict.fromkeys(gains + [FAILURES] * bool(summary.checks and summary.checks.checked)):
        accepted = findings.accepted(session, comparison, topic)
        earlier = (each for each in accepted if (each.alert.job_id or 0) < comparison.job_id)
        ended += [each for each in earlier if _is_left_behind(evidence, each, comparison)]
    for finding in ended:
        finding.over = True
    return {finding.alert for finding in ended}


def _has_recovered(evidence: Evidence, finding: Finding, tonight: Comparison) -> bool:
    session, job = evidence.session, tonight.job
    origins = (each for each in findings.origins(session, finding) if each.job_id < job.id)
    if not (origin := next((each for each in origins if history.of_job(each.job) == job.history), None)):
        return False
    step, now = evidence.step(origin), evidence.run(tonight.candidate_id)
    if finding.topic == FAILURES:
        return not step.failures_in(now) and _checks_are_mended(step, tonight)
    loss, summary = step.loss(finding.topic), summaries.read(tonight)
    if not (loss and summary.of(finding.topic)):
        return False
    has_gain = finding.topic in findings.gains(summary)
    if loss.metric.kind == "exact" or (loss.metric.kind == "noisy" and has_gain):
        return loss.is_gone_from(now)
    first, cpu = origin.job.night_id or origin.job_id, origin.candidate.cpu
    points = history.series(session, job.history or "", finding.corpus)
    since = [point for point in points if first < point.job_id <= job.id]
    if loss.metric.kind == "timed":
        if loss.is_overall:
            return has_gain and loss.is_undone_by(
                filter(None, (it.summary.of(finding.topic) for it in since))
            )
        if cpu is None or cpu != origin.base.cpu:
            return False
    runs = [*dict.fromkeys(point.run_id for point in since if point.cpu == cpu)][-RUNS_IN_A_ROW:]
    return len(runs) == RUNS_IN_A_ROW and all(loss.is_gone_from(evidence.run(run)) for run in runs[::-1])


def _is_left_behind(evidence: Evidence, finding: Finding, tonight: Comparison) -> bool:
    """Whether the history had reached an accepted level, and has now improved on it."""
    step, now = evidence.step(finding), evidence.step(tonight)
    if finding.topic == FAILURES and step.summary.checks and step.summary.checks.failures:
        # What a person's own job found may be in no commit yet.
        return findings.is_watched(evidence.session, finding.alert) and _has_recovered(
            evidence, finding, tonight
        )
    loss, moved = step.loss(finding.topic), now.summary.of(finding.topic)
    if loss and moved and loss.metric.kind == "exact" and moved.verdict is Verdict.IMPROVEMENT:
        return loss.is_in(now.before)
    return step.is_undone_in(now, finding.topic)


def _checks_are_mended(step: Step, tonight: Comparison) -> bool:
    """No run holds the results of checks, so only the night itself can tell."""
    return (comparisons.checks(tonight.job) or Findings()).mends(step.summary.checks or Findings())

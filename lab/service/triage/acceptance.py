"""Decides whether a regression is no news: an accepted alert covers it, or it takes back a bad commit."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from lab.analysis import edits
from lab.analysis.amending import excused
from lab.analysis.losses import Step
from lab.analysis.ranking import ranking
from lab.analysis.summary import FAILURES
from lab.service.results import history
from lab.service.triage import findings
from lab.service.triage.findings import Evidence
from lab.store import summaries
from lab.store.models import Comparison, Finding


def excuse(session: Session, comparison: Comparison) -> None:
    """Judge the comparison again, against the levels that people have accepted and the last good ones."""
    summary, evidence = summaries.read(comparison), Evidence(session)
    regressed = findings.regressions(summary)
    accepted = [topic for topic in regressed if _is_accepted(evidence, comparison, topic)]
    others = [topic for topic in regressed if topic not in accepted]
    restored = _restored(evidence, comparison, others) if others else []
    if accepted or restored:
        summary = excused(summary, accepted=accepted, restored=restored)
        summaries.write(comparison, summary)
        comparison.changes = sorted(evidence.step(comparison).changes, key=ranking(summary))


def _is_accepted(evidence: Evidence, comparison: Comparison, topic: str) -> bool:
    accepted = findings.accepted(evidence.session, comparison, topic)
    # A failed check is known by its account.
    if accepted and topic != FAILURES and not evidence.step(comparison).shows_in_runs(topic):
        accepted = [
            it for it in accepted if edits.includes(evidence.sources(comparison), evidence.sources(it))
        ]
    return bool(accepted) and evidence.step(comparison).repeats([*map(evidence.step, accepted)], topic)


def _restored(evidence: Evidence, comparison: Comparison, topics: Sequence[str]) -> list[str]:
    """A bad commit may have gained in one place what it lost in another. To undo it costs that gain."""
    summary = summaries.read(comparison)
    # A timed gain or a mended check shows only in a later stage, and an exact regression alerts before that.
    timed = [each.metric.name for each in summary.metrics if each.metric.kind == "timed"]
    query = findings.about(comparison, even_over=True).where(
        findings.UNDECIDED, Finding.topic.in_([*findings.gains(summary), *timed, FAILURES])
    )
    undone = {
        (each.base_id, each.candidate_id): evidence.step(each)
        for each in evidence.session.scalars(query.limit(findings.NEWEST)).all()
        if _undoes(evidence, comparison, each)
    }
    if not (steps := [*undone.values()]):
        return []
    ways_back = [step.reverted() for step in steps]
    if len(steps) > 1:
        ways_back.append(Step.between(steps[0].after, steps[-1].before))
    return [topic for topic in topics if evidence.step(comparison).repeats(ways_back, topic)]


def _undoes(evidence: Evidence, comparison: Comparison, finding: Finding) -> bool:
    """Only a history has last good values. What a trial was compared with may be anything."""
    origins = findings.origins(evidence.session, finding)
    if not any(history.of_job(each.job) and each.job_id < comparison.job_id for each in origins):
        return False
    if not evidence.step(finding).shows_in_runs(finding.topic):
        good, bad = evidence.sources(finding)
        return edits.includes(evidence.sources(comparison), (bad, good))
    return evidence.step(finding).is_undone_in(evidence.step(comparison), finding.topic)

"""Finding the commit behind a night's regression. Each step is a quiet job on the cases that moved."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from lab.analysis.cases import OK
from lab.analysis.comparison import FAILURES, Change, MetricSummary, count
from lab.analysis.metrics import Metric
from lab.analysis.verdicts import Verdict
from lab.errors import LabError
from lab.service import alerts, comparisons, jobs, patches
from lab.store import results
from lab.store.models import ACTIVE, BUILT_IN_SUBJECT, Alert, Bisection, Comparison, Job, Priority, Status
from lab.subjects.git import Repository

MAX_CASES = 50
SHARE = 0.5  # A commit is bad when it shows this much of the night's loss.

_NAMED = 5


def repository(night: Job) -> Repository:
    """One that has the night's commits. They may have been fetched on another worker."""
    checkout = patches.repository("the commits to bisect")
    if night.schedule and not checkout.has(night.patch.revision or ""):
        return patches.repository_of(night.schedule.ref, having=night.patch.revision)
    return checkout


def is_called_for(session: Session, night: Job) -> bool:
    patch, baseline = night.patch, night.baseline
    if patch.subject != BUILT_IN_SUBJECT:  # Its revisions name builds.
        return False
    only_commits = patch.revision and baseline.revision and patch.flags == baseline.flags
    return bool(night.verdict is Verdict.REGRESSION and only_commits and alerts.for_job(session, night))


def is_awaited(alert: Alert) -> bool:
    """Whether its night, or the bisection that follows, may yet have more to say."""
    night = alert.job
    if night is None or night.history is None:
        return False
    unexamined = night.status in ACTIVE or (night.status is Status.DONE and not night.followed_up)
    return unexamined or (alert.cause is not None and alert.culprits is None)


def start(session: Session, night: Job, git: Repository) -> None:
    assert night.patch.revision and night.baseline.revision
    if commits := git.compiler_commits(night.baseline.revision, night.patch.revision):
        comparison = next(each for each in night.comparisons if each.verdict is Verdict.REGRESSION)
        metric, cases = _what_moved(comparison)
        bisection = Bisection(comparison=comparison, metric=metric, cases=cases, suspects=commits, skipped=[])
        session.add(bisection)
        advance(session, bisection, git)


def advance(session: Session, bisection: Bisection, git: Repository) -> None:
    """Take in the step that has ended, then queue the next or name the culprit. The last suspect is bad."""
    night, step = bisection.comparison.job, bisection.step
    bisection.step = None
    if step and step.status is not Status.CANCELLED:
        _narrow(bisection, step.patch.revision or "", _is_bad(session, bisection, step))
    while not (step and step.status is Status.CANCELLED) and (commit := _middle(bisection)):
        try:
            draft = patches.at_revision(commit, git).with_flags(night.patch.flags)
        except LabError:
            _narrow(bisection, commit, None)
            continue
        bisection.step = jobs.enqueue(
            session,
            patches.store(session, draft),
            night.baseline,
            [bisection.comparison.candidate.corpus],
            title=f"Bisecting job {night.id}: {draft.message}",
            priority=Priority.SCHEDULE,
            quiet=True,
            focus=jobs.Focus(night, [bisection.metric] if bisection.metric else [], bisection.cases),
        )
        break
    if alert := alerts.for_job(session, night):
        alert.culprits = None if bisection.step else bisection.suspects
        alert.cause = _cause(bisection, git)


def _what_moved(comparison: Comparison) -> tuple[str | None, list[str] | None]:
    """The failures, or else the first metric that regressed; and its worst cases, if not the timed sample."""
    summary = comparisons.summary(comparison)
    assert summary
    rows = [*map(Change._make, comparison.changes or [])]
    if FAILURES not in summary.accepted and (failed := [row.case for row in rows if row.status != OK]):
        return None, failed[:MAX_CASES]
    metric = next(each.metric for each in summary.metrics if each.verdict is Verdict.REGRESSION)
    own = metric.parts[0] if metric.parts and metric.aggregate == "mean" else metric.name
    losses = {
        row.case: (row.verdict == Verdict.REGRESSION, abs((row.candidate or 0) - (row.base or 0)))
        for row in rows
        if row.metric == own and metric.worsening(row.base or 0, row.candidate or 0) > 0
    }
    return metric.name, sorted(losses, key=losses.__getitem__, reverse=True)[:MAX_CASES] or None


def _is_bad(session: Session, bisection: Bisection, step: Job) -> bool | None:
    """None for a commit that cannot tell, such as one that does not build."""
    night, [tried] = bisection.comparison, step.comparisons
    if tried.candidate.status is not Status.DONE:
        return None
    if bisection.metric is None:
        return _fails_alike(bisection.cases or [], night, tried)
    found = map(comparisons.summary, (night, tried))
    whole, here = (each.of(bisection.metric) if each else None for each in found)
    if whole is None or here is None:
        return None
    if whole.metric.kind == "timed":
        return _slows_alike(whole, here, of_methods=bool(bisection.cases))
    return _loses_alike(session, whole.metric, night, tried)


def _fails_alike(cases: Sequence[str], night: Comparison, tried: Comparison) -> bool | None:
    def failures(comparison: Comparison) -> set[tuple[str, str]]:
        rows = map(Change._make, comparison.changes or [])
        return {(row.case, row.status) for row in rows if row.status != OK and row.case in cases}

    here = failures(tried)
    if len(here & failures(night)) >= SHARE * len(cases):
        return True
    return False if here <= failures(night) and comparisons.summary(tried) else None


def _loses_alike(session: Session, metric: Metric, night: Comparison, tried: Comparison) -> bool | None:
    sides = [results.load(session, run) for run in (night.base_id, night.candidate_id, tried.candidate_id)]
    usable = [
        {case for case, r in side.items() if r.status == OK and metric.measured(r.metrics)} for side in sides
    ]
    cases = usable[0] & usable[1] & sides[2].keys()
    good, bad, here = (
        metric.total([side[case].metrics for case in cases]).value if cases <= its else None
        for side, its in zip(sides, usable, strict=True)
    )
    if good is None or bad is None or here is None or good == bad:
        return None
    return (here - good) / (bad - good) >= SHARE


def _slows_alike(night: MetricSummary, tried: MetricSummary, *, of_methods: bool) -> bool | None:
    if tried.timing is None:  # With the baseline's own source, as after a revert, it needed no pairs.
        return False if tried.verdict is Verdict.UNCHANGED else None
    if not (night.timing and tried.timing.interval):
        return None
    if of_methods:
        return None if tried.verdict is Verdict.INCONCLUSIVE else bool(tried.regressed)
    return tried.timing.change >= SHARE * night.timing.change


def _narrow(bisection: Bisection, commit: str, bad: bool | None) -> None:
    after = bisection.suspects.index(commit) + 1
    if bad is None:
        bisection.skipped = [*bisection.skipped, commit]
    else:
        bisection.suspects = bisection.suspects[:after] if bad else bisection.suspects[after:]


def _middle(bisection: Bisection) -> str | None:
    untried = [commit for commit in bisection.suspects[:-1] if commit not in bisection.skipped]
    return untried[len(untried) // 2] if untried else None


def _cause(bisection: Bisection, git: Repository) -> str:
    suspects = bisection.suspects
    if bisection.step:
        return f"Bisecting, with {count(len(suspects), 'commit')} left."
    named = "; ".join(f'{commit[:10]} "{git.message(commit)}"' for commit in suspects[-_NAMED:])
    if len(suspects) == 1:
        return f"Caused by {named}."
    why = "Bisecting was cancelled." if _middle(bisection) else "All but the last could not be measured."
    return f"Caused by one of {len(suspects)} commits: {'…; ' * (len(suspects) > _NAMED)}{named}. {why}"

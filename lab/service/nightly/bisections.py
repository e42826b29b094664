"""Finding the commit behind a job's regression. Each step is a quiet job on the cases that moved."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis import bisection as searching
from lab.analysis.bisection import Measure
from lab.analysis.verdicts import Verdict
from lab.errors import LabError
from lab.service.catalog import patches, subjects
from lab.service.jobs import submission
from lab.service.nightly import levels
from lab.service.results import comparisons
from lab.service.triage import alerts
from lab.store.database import get, lock, transaction
from lab.store.models import ACTIVE, Bisection, Comparison, Job, JobKind, Priority, Status, User
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.kinds.kind import HEAD, Capability, Commits, Draft, Kind
from lab.wording import bisections as wording
from lab.wording.numbers import count

UNFINISHED = (
    select(Bisection.id)
    .join(Bisection.comparison)
    .join(Comparison.job)
    .where(
        Bisection.culprits.is_(None), Job.status.not_in(ACTIVE), ~Bisection.step.has(Job.status.in_(ACTIVE))
    )
)


class BisectRequest(BaseModel):
    """What `lab bisect` takes."""

    model_config = ConfigDict(extra="forbid")

    subject: str = DEFAULT_SUBJECT
    corpora: list[str] = []
    method: str | None = None
    flags: list[str] = []
    good: str
    bad: str


@dataclass
class _Move:
    """What comes next: a step, or the end."""

    cause: str
    draft: Draft | None = None
    culprits: list[str] = field(default_factory=list)
    parts: list[dict[str, Any]] = field(default_factory=list)


def submit(session: Session, request: BisectRequest, user: User | None = None) -> Job:
    """A job that compares the two ends, and is then bisected."""
    _, kind = subjects.open_kind(request.subject)
    good, bad = _commit_of(kind, request.good), _commit_of(kind, request.bad)
    if obstacle := _obstacle_in(kind.commits(request.bad, bad), good, bad):
        raise LabError(obstacle)
    ends = submission.JobRequest(
        **request.model_dump(exclude={"good", "bad"}),
        rev=bad,
        base=good,
        base_flags=request.flags,
        title=f"Bisect {good[:10]}..{bad[:10]}",
    )
    job = submission.submit(session, ends, user, as_kind=JobKind.BISECT)
    begin(session, job)
    return job


def request(session: Session, job_id: int) -> Job:
    """Bisect a job that has ended. A search that has ended starts again."""
    with transaction() as own:
        job = get(own, Job, job_id)
        if not is_possible(job):
            raise LabError(f"Job {job.id} shows no regression between two commits with the same flags.")
        kind, ref = _source_of(job)
        good, bad = _ends_of(job)
    if obstacle := _obstacle_in(kind.commits(ref, bad), good, bad):
        raise LabError(obstacle)
    job = lock(session, Job, job_id)
    if (earlier := comparisons.bisection(session, job)) and earlier.culprits is not None:
        session.delete(earlier)
        session.flush()
    begin(session, job)
    return job


def is_possible(job: Job) -> bool:
    patch, baseline = job.patch, job.baseline
    are_commits = all(it.revision and not it.diff_blob for it in (patch, baseline))
    are_alike = (patch.subject_id, patch.flags) == (baseline.subject_id, baseline.flags)
    is_broken = job.status is Status.FAILED and any(
        it.candidate.status is Status.FAILED for it in job.comparisons
    )
    return (
        subjects.can(patch.subject, Capability.BISECT)
        and are_commits
        and are_alike
        and patch.revision != baseline.revision
        and job.kind not in (JobKind.STEP, JobKind.RUNS)
        and job.status not in ACTIVE
        and (job.verdict is Verdict.REGRESSION or is_broken)
    )


def begin(session: Session, job: Job) -> None:
    """For a job that is locked. Whoever next follows up takes the first step."""
    if not comparisons.bisection(session, job):
        session.add(bisection := Bisection(comparison=job.comparisons[0], cause="Bisecting."))
        _tell(session, bisection)


def advance(bisection_id: int) -> None:
    """Take in each step that has ended, and queue the next or give the answer. git is asked in between."""
    while True:
        with transaction() as session:
            if not session.scalar(UNFINISHED.where(Bisection.id == bisection_id)):
                return
            bisection = get(session, Bisection, bisection_id)
            job, step = bisection.comparison.job, bisection.step
            (kind, ref), known = _source_of(job), _levels(session, bisection)
            loss = levels.to_follow(job) if bisection.levels is None else None
            move = _early_end(job, step, has_loss=bool(loss) or bisection.levels is not None)
        move = move or _next(
            job, kind, kind.commits(ref, job.patch.revision), known, is_first=loss is not None
        )
        with transaction() as session:
            bisection = lock(session, Bisection, bisection_id)
            if bisection.culprits is None and bisection.step_id == (step and step.id):
                if loss:
                    bisection.comparison = get(session, Comparison, loss.comparison.id)
                    bisection.metric, bisection.cases = loss.metric, loss.cases
                bisection.levels = known
                _make(session, bisection, move)


def give_up(session: Session, bisection_id: int, cause: str) -> None:
    _make(session, lock(session, Bisection, bisection_id), _Move(cause))


def _commit_of(kind: Kind, revision: str) -> str:
    if not (repository := kind.commits(revision, None).ancestry.repository).has(revision):
        raise LabError(f"Unknown revision {revision!r}: the lab's repository lacks it, as before a push.")
    return repository.resolve(revision)


def _ends_of(job: Job) -> tuple[str, str]:
    """The good commit, and the bad."""
    return job.baseline.revision or HEAD, job.patch.revision or HEAD


def _source_of(job: Job) -> tuple[Kind, str]:
    schedule = job.schedule
    return subjects.kind_of(job.patch.subject), schedule.ref if schedule else HEAD


def _levels(session: Session, bisection: Bisection) -> dict[str, float | None]:
    """A run may have failed for its machine's sake, so a commit that failed must fail again."""
    job, step = bisection.comparison.job, bisection.step
    ends = {job.baseline.revision: 0} | ({} if job.status is Status.FAILED else {job.patch.revision: 1})
    latest = {step.patch.revision: levels.of_step(session, bisection, step)} if step else {}
    return {str(commit): level for commit, level in (ends | (bisection.levels or {}) | latest).items()}


def _early_end(job: Job, step: Job | None, *, has_loss: bool) -> _Move | None:
    if (step or job).status is Status.CANCELLED and (step or not has_loss):
        return _Move("Bisecting was cancelled.")
    if not has_loss:
        failed = job.status is Status.FAILED
        return _Move(
            f"Not bisected. {job.headline if failed else 'No metric differs between the two commits.'}"
        )
    return None


def _obstacle_in(commits: Commits, good: str, bad: str, *, of_one_branch: bool = False) -> str | None:
    ancestry = commits.ancestry
    if lacking := [commit for commit in (good, bad) if not ancestry.repository.has(commit)]:
        return (
            f"The lab's repository lacks {lacking[0][:10]}, as it does before a push or after a forced one."
        )
    if (fork := ancestry.repository.fork(good, bad)) != good and (of_one_branch or not fork):
        return f"{good[:10]} is not an ancestor of {bad[:10]}, as happens when a history is rewritten."
    if fork == bad != good:
        return f"{bad[:10]} comes before {good[:10]}, and the bad commit must be the later."
    if len(set(ancestry.contents([good, bad]))) == 1:
        return f"{good[:10]} and {bad[:10]} have the same compiler source."
    return None


def _next(job: Job, kind: Kind, commits: Commits, known: dict[str, float | None], *, is_first: bool) -> _Move:
    """Adds to `known` each commit that cannot even be drafted."""
    (good, bad), repository = _ends_of(job), commits.ancestry.repository
    if not repository.has(bad):
        raise LabError(f"This machine's repository lacks {bad[:10]}.")
    if obstacle := _obstacle_in(commits, good, bad, of_one_branch=job.schedule_id is not None):
        return _Move(f"Not bisected. {obstacle}")
    if is_first and any(
        commits.draft(str(it.revision)).source_hash != it.source_hash for it in (job.baseline, job.patch)
    ):
        return _Move("Not bisected. The subject's configuration has changed since one side was measured.")
    start = repository.fork(good, bad) or good
    while True:
        if start in known and ((level := known[start]) is None or level > 1 - searching.SHARE):
            why = (
                "cannot be measured"
                if level is None
                else f"has the loss already, so {good[:10]} has gained since"
            )
            return _Move(f"Not bisected. The two commits fork at {start[:10]}, which {why}.")
        if bad in known and known[bad] != 1:
            return _Move(f"Not bisected. Measured again, {bad[:10]} did not fail in the same way.")
        untried = [Measure(end, 0) for end in (bad, start) if end not in known]
        found = untried[0] if untried else searching.search(commits.ancestry, start, bad, known)
        if not isinstance(found, Measure):
            parts = [{**it._asdict(), "text": wording.part(it, repository.message)} for it in found.parts]
            culprits = found.culprit.commits if found.culprit else []
            return _Move(wording.cause(found, repository.message), None, culprits, parts)
        try:
            draft = kind.with_flags(commits.draft(found.commit), job.patch.flags)
        except LabError:
            known[found.commit] = None
        else:
            return _Move(
                f"Bisecting, with {count(found.left, 'commit')} left." if found.left else "Bisecting.", draft
            )


def _make(session: Session, bisection: Bisection, move: _Move) -> None:
    job, step = bisection.comparison.job, None
    if move.draft:
        step = Job(
            kind=JobKind.STEP,
            title=f"Bisecting job {job.id}: {move.draft.message}",
            patch=patches.store(session, job.patch.subject_id, move.draft),
            baseline=job.baseline,
            priority=max(job.priority, Priority.SCHEDULE),
            night_id=job.id,
            metrics=[bisection.metric] if bisection.metric else [],
            method=None if bisection.cases else job.method,
            cases=levels.to_measure(session, bisection),
        )
        submission.measure(session, step, [bisection.comparison.candidate.corpus])
    bisection.step, bisection.cause, bisection.parts = step, move.cause, move.parts
    bisection.culprits = None if step else move.culprits
    _tell(session, bisection)


def _tell(session: Session, bisection: Bisection) -> None:
    job = bisection.comparison.job
    subjects.lock_those_of(session, [job.patch])
    if (alert := alerts.for_job(session, job)) and (job.kind is JobKind.NIGHT or alert.job_id == job.id):
        alert.cause, alert.culprits = bisection.cause, bisection.culprits

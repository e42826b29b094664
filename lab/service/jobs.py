"""Submitting, following, cancelling and retrying jobs."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict
from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from lab.analysis.cases import matcher
from lab.analysis.comparison import count
from lab.errors import LabError
from lab.service import builds, comparisons, corpora, fleet, paging, patches, queue, runs, timings
from lab.store.columns import utcnow
from lab.store.database import lock
from lab.store.models import (
    ACTIVE,
    BUILT_IN_SUBJECT,
    Comparison,
    Corpus,
    Job,
    Patch,
    Priority,
    Schedule,
    Shard,
    Stage,
    Status,
    User,
)
from lab.subjects import own_tests

NO_WORKER = "Waiting, since no worker that is up has"

_TITLE_CHARACTERS = 200
_ACTIVITIES = {Stage.LIST: "Listing cases", Stage.PROFILE: "Profiling programs", Stage.MEASURE: "Measuring"}


class JobRequest(BaseModel):
    """What `lab compare` takes. An empty field is one that was not given."""

    model_config = ConfigDict(extra="forbid")

    subject: str = BUILT_IN_SUBJECT
    corpora: list[str] = []
    method: str | None = None
    rev: str | None = None
    diff: str | None = None
    flags: list[str] = []
    base: str | None = None
    base_flags: list[str] = []
    title: str | None = None


@dataclass(frozen=True)
class Progress:
    done: int  # Cases, of the patch's runs and the baseline's.
    total: int
    activity: str
    position: int | None = None  # Among the unfinished jobs, from 1.
    seconds_left: int | None = None  # An estimate, when there is something to go by.

    @property
    def outlook(self) -> str:
        """Its position and time left, in words."""
        parts = [f"number {self.position} in the queue"] if self.position else []
        if self.seconds_left is not None:
            minutes = round(self.seconds_left / 60)
            parts.append(f"about {count(minutes, 'minute')} left" if minutes else "under a minute left")
        return ", ".join(parts)


@dataclass(frozen=True)
class Focus:
    """What a job that looks into a night is about."""

    night: Job
    metrics: list[str]
    cases: list[str] | None = None


def submit(
    session: Session,
    request: JobRequest,
    user: User | None = None,
    *,
    priority: int = Priority.PERSON,
    history: str | None = None,
    uploaded: Sequence[patches.Draft] = (),
) -> Job:
    names = request.corpora or [corpora.BUNDLED]
    chosen, notices = choose_corpora(session, names, request.method or None, request.subject)
    patch, baseline = _drafts(request, uploaded)
    if all(getattr(patch, part) == getattr(baseline, part) for part in ("source", "build_hash", "flags")):
        notices.append("The patch and its baseline have the same compiler source and flags.")
    return enqueue(
        session,
        patches.store(session, patch),
        patches.store(session, baseline),
        chosen,
        title=request.title or _title(patch),
        method=request.method or None,
        notices=[*patch.notices, *notices],
        user=user,
        priority=priority,
        history=history,
    )


def enqueue(
    session: Session,
    patch: Patch,
    baseline: Patch,
    chosen: Sequence[Corpus],
    *,
    title: str,
    priority: int,
    method: str | None = None,
    notices: Sequence[str] = (),
    user: User | None = None,
    schedule: Schedule | None = None,
    history: str | None = None,
    quiet: bool = False,
    focus: Focus | None = None,
) -> Job:
    """Store a job whose parts have been checked."""
    job = Job(
        title=title[:_TITLE_CHARACTERS],
        patch=patch,
        baseline=baseline,
        method=method,
        notices=list(notices),
        user_id=user.id if user else None,
        schedule=schedule,
        history=history,
        priority=priority,
        quiet=quiet,
    )
    if focus:
        job.night_id, job.metrics, job.cases = focus.night.id, focus.metrics, focus.cases
    session.add(job)
    _start(session, job, chosen)
    return job


def choose_corpora(
    session: Session, names: Sequence[str], method: str | None, subject: str = BUILT_IN_SUBJECT
) -> tuple[list[Corpus], list[str]]:
    """The newest version of each corpus that has a matching case, and a notice for each other."""
    named = [corpora.latest(session, name) for name in dict.fromkeys(names)]
    for corpus in named:
        builds.check_corpus(subject, corpus)
    if method is None or subject != BUILT_IN_SUBJECT:  # Only a run tells another subject's cases.
        return named, []
    chosen = [
        corpus
        for corpus in named
        if any(map(matcher(method), corpus.case_names))
        # Only the patch knows its own tests.
        or (corpus.name == corpora.BUNDLED and method.startswith(own_tests.PACKAGE))
    ]
    if not chosen:
        where = ", ".join(corpus.name for corpus in named)
        raise LabError(f"{method!r} matches no case of {where}. Cases look like {named[0].case_names[0]}.")
    return chosen, [f"{method} matches no case of {each.name}." for each in named if each not in chosen]


def cancel(session: Session, job_id: int) -> Job:
    job = lock(session, Job, job_id)
    if job.status not in ACTIVE:
        raise LabError(f"Job {job.id} has already ended.")
    job.status, job.finished_at, job.headline = Status.CANCELLED, utcnow(), "The job was cancelled."
    runs.cancel_unwanted(session, job)
    return job


def retry(session: Session, job_id: int) -> Job:
    """Queue a failed or cancelled job again, under the same number. Runs that were finished are kept."""
    job = lock(session, Job, job_id)
    if job.status not in (Status.FAILED, Status.CANCELLED):
        raise LabError(f"Job {job.id} is {job.status}. Only a failed or cancelled job can be retried.")
    job.status = Status.QUEUED
    job.verdict = job.headline = job.error = job.finished_at = None
    chosen = [comparison.candidate.corpus for comparison in job.comparisons]
    for comparison in job.comparisons:
        session.delete(comparison)
    _start(session, job, chosen)
    return job


def recent(
    session: Session,
    *,
    active: bool = False,
    history: str | None = None,
    with_quiet: bool = True,
    page: int = 1,
    size: int = paging.PAGE_SIZE,
) -> paging.Page[Job]:
    """Newest first."""
    query = select(Job).options(joinedload(Job.patch), joinedload(Job.baseline), joinedload(Job.user))
    if active:
        query = query.where(Job.status.in_(ACTIVE))
    if not with_quiet:
        query = query.where(~Job.quiet)
    if history:
        query = query.where(Job.history == history)
    return paging.of_query(session, query.order_by(Job.id.desc()), page, size)


def progress(session: Session, job: Job) -> Progress:
    its_runs = runs.of_job(job)
    unfinished = [run for run in its_runs if run.status in ACTIVE]
    in_shards = select(func.sum(Shard.cases_done)).where(Shard.run_id.in_(run.id for run in unfinished))
    done = (session.scalar(in_shards) or 0) + sum(
        run.case_count for run in its_runs if run.status is Status.DONE
    )
    stages = [run.stage for run in unfinished if run.status is Status.RUNNING]
    if job.status not in ACTIVE:
        activity = job.status.capitalize()
    elif not unfinished:
        pairs = [shard.cases_done for shard in timings.shards(session, job)]
        activity = f"Timing, after {count(sum(pairs), 'pair')}" if pairs else "Comparing"
    elif not (workers := fleet.live_workers(session)):
        activity = "Waiting for a worker"
    elif lacking := fleet.lacking(workers, [run.patch for run in unfinished]):
        changed = any(lacking[0].message in worker.builds for worker in workers)
        activity = f"{NO_WORKER} {lacking[0].message}{' as it was when submitted' if changed else ''}"
    else:
        activity = _ACTIVITIES[max(stages, key=list(Stage).index)] if stages else "Queued"
    outlook = (queue.position(session, job), queue.seconds_left(session, job)) if job.status in ACTIVE else ()
    return Progress(done, sum(run.case_count for run in its_runs), activity, *outlook)


def _drafts(request: JobRequest, uploaded: Sequence[patches.Draft]) -> tuple[patches.Draft, patches.Draft]:
    def at_revision(revision: str) -> patches.Draft:
        if request.subject != BUILT_IN_SUBJECT:
            return builds.draft(request.subject, revision)
        return next((each for each in uploaded if each.revision == revision), None) or patches.at_revision(
            revision
        )

    plain = at_revision(request.rev or patches.HEAD)
    patch = (plain.with_diff(request.diff) if request.diff else plain).with_flags(request.flags)
    if request.base:
        baseline = at_revision(request.base)
    elif request.diff or request.flags or request.base_flags:
        baseline = plain
    else:
        baseline = patches.default_baseline(plain)
    return patch, baseline.with_flags(request.base_flags)


def _title(patch: patches.Draft) -> str:
    if patch.build_hash:
        return " ".join([patch.message, *patch.flags])
    return " ".join([*(["A diff"] if patch.diff else []), *patch.flags]) or patch.message


def _start(session: Session, job: Job, chosen: Sequence[Corpus]) -> None:
    session.flush()
    for corpus in chosen:
        # The patch goes first, since it is the likelier to fail at once.
        candidate = runs.ensure(session, job.patch, corpus, job.method, job.priority, job.cases)
        base = runs.ensure(session, job.baseline, corpus, job.method, job.priority, job.cases)
        session.add(Comparison(job_id=job.id, base=base, candidate=candidate))
    session.flush()
    session.expire(job, ["comparisons"])
    comparisons.settle(session, job.id)
    fleet.wake(session)

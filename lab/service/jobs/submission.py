"""Submitting, cancelling and retrying jobs."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict, Field, StrictBool
from sqlalchemy.orm import Session

from lab.analysis.cases import TIMEOUT
from lab.analysis.verdicts import Verdict
from lab.errors import LabError
from lab.service.catalog import corpora, patches, subjects
from lab.service.catalog.uploads import Upload
from lab.service.jobs import driver, lifecycle
from lab.service.jobs.lifecycle import Event, Outcome
from lab.service.measure import fleet, pipeline, runs
from lab.service.measure.runs import Measurement
from lab.service.results import comparisons
from lab.store.database import get, lock, transaction
from lab.store.models import Comparison, Corpus, Job, JobKind, Priority, Run, Status, User
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.kinds.kind import HEAD, Capability, Draft, Kind

_TITLE_CHARACTERS = 200
_AFRESH = "Afresh: "


class JobRequest(BaseModel):
    """What `lab compare` takes. An empty field is one that was not given."""

    model_config = ConfigDict(extra="forbid")

    subject: str = DEFAULT_SUBJECT
    corpora: list[str] = []
    method: str | None = None
    rev: str | None = None
    diff: str | None = None
    flags: list[str] = []
    base: str | None = None
    base_diff: str | None = None
    base_flags: list[str] = []
    base_reason: str | None = Field(
        default=None, max_length=500, description="Why that baseline. The job shows it."
    )
    title: str | None = None
    uploads: list[Upload] = Field(
        default=[], max_length=2, description="`rev` and `base` may name their commits."
    )
    fresh: StrictBool = Field(default=False, description="Measure both sides, whatever results are stored.")

    @property
    def needs_default_baseline(self) -> bool:
        return not (self.base or self.diff or self.flags or self.base_diff or self.base_flags)


def submit(
    session: Session,
    request: JobRequest,
    user: User | None = None,
    *,
    as_kind: JobKind = JobKind.TRIAL,
    cases: list[str] | None = None,
) -> Job:
    """`cases` are the names of the only ones to measure."""
    subject_id, kind = subjects.open_kind(request.subject)
    names, method = [*dict.fromkeys(request.corpora or [corpora.BUNDLED])], request.method or None
    with transaction() as own:
        chosen = corpora.choose(own, kind, names, method)
    patch, baseline = _drafts(kind, request)
    notices = [*dict.fromkeys([*patch.notices, *baseline.notices, *filter(None, [request.base_reason])])]
    notices += [f"{method} matches no case of {it}." for it in names if all(c.name != it for c in chosen)]
    if patches.is_same_compiler(patch, baseline):
        notices.append("The patch and its baseline have the same compiler source and flags.")
    job = Job(
        kind=as_kind,
        title=request.title or kind.title(patch),
        patch=patches.store(session, subject_id, patch),
        baseline=patches.store(session, subject_id, baseline),
        method=method,
        cases=cases,
        notices=notices,
        user_id=user.id if user else None,
        priority=Priority.PERSON,
    )
    return measure(session, job, [get(session, Corpus, it.id) for it in chosen], afresh=request.fresh)


def measure_afresh(session: Session, job_id: int, user: User | None = None) -> Job:
    """A new job for the same two sides, whose runs take the place of the stored ones from now on."""
    old = get(session, Job, job_id)
    if not can_be_measured(old):
        raise LabError(f"The results of job {old.id} were imported, so the lab cannot measure them.")
    job = Job(
        kind=JobKind.TRIAL,
        title=_AFRESH + old.title,
        patch=old.patch,
        baseline=old.baseline,
        has_baseline=old.has_baseline,
        method=old.method,
        cases=old.cases,
        user_id=user.id if user else None,
        priority=Priority.PERSON,
    )
    subjects.lock_those_of(session, [old.patch, old.baseline])
    new = {
        run: runs.ensure(session, Measurement.of(run), job.priority, afresh=True) for run in runs.of_job(old)
    }
    return enqueue(
        session, job, [Comparison(base=new[it.base], candidate=new[it.candidate]) for it in old.comparisons]
    )


def request_like(session: Session, job: Job) -> JobRequest:
    """What asks for the same comparison."""
    patch, baseline = job.patch, job.baseline
    request = JobRequest(
        subject=patch.subject.name,
        corpora=[comparison.candidate.corpus.name for comparison in job.comparisons],
        method=None if job.cases else job.method,
        rev=patch.revision,
        diff=patches.diff_text(session, patch),
        flags=patch.flags,
        base_diff=patches.diff_text(session, baseline),
        base_flags=baseline.flags,
        title=job.title if _has_own_title(job) else None,
    )
    if baseline.revision != patch.revision or request.needs_default_baseline:
        request.base = baseline.revision or HEAD
    return request


def _has_own_title(job: Job) -> bool:
    """Whether a person wrote it. One that was generated would not describe an edited patch."""
    generated = subjects.kind_of(job.patch.subject).title(patches.outline(job.patch))[:_TITLE_CHARACTERS]
    return job.kind is JobKind.TRIAL and job.title != generated and not job.title.startswith(_AFRESH)


def can_be_measured(job: Job) -> bool:
    return all(subjects.can(patch.subject, Capability.MEASURE) for patch in (job.patch, job.baseline))


def measure(
    session: Session, job: Job, chosen: Iterable[Corpus], *, afresh: bool = False, stored: Sequence[Run] = ()
) -> Job:
    """Queue a new job over those corpora. `stored` runs stand for a baseline that cannot be measured."""
    bases, pairs = {run.corpus_id: run for run in stored}, []
    for corpus in chosen:
        patch, baseline = (
            Measurement(side, corpus, job.method, job.cases) for side in (job.patch, job.baseline)
        )
        # The patch goes first, since it is the likelier to fail at once.
        candidate = runs.ensure(session, patch, job.priority, afresh=afresh)
        base = bases.get(corpus.id) or runs.ensure(session, baseline, job.priority, afresh=afresh)
        pairs.append(Comparison(base=base, candidate=candidate))
    return enqueue(session, job, pairs)


def enqueue(session: Session, job: Job, pairs: list[Comparison]) -> Job:
    """Store a new job whose runs have been chosen. If they are all done, so is it."""
    job.title, job.comparisons = job.title[:_TITLE_CHARACTERS], pairs
    session.add(job)
    session.flush()
    if job.history and job.place is None:
        job.place = job.id
    _start(session, job)
    return job


def cancel(session: Session, job_id: int) -> Job:
    """A regression that it has found stays."""
    job = lock(session, Job, job_id)
    headline = job.headline if job.verdict is Verdict.REGRESSION else "The job was cancelled."
    lifecycle.move(job, Event.CANCEL, Outcome(job.verdict, headline, stage=job.stage, checked=job.checked))
    runs.cancel_unwanted(session, job)
    return job


def retry(session: Session, job_id: int) -> Job:
    """Queue a failed or cancelled job again, under the same number. Runs that were finished are kept."""
    job = lock(session, Job, job_id)
    lifecycle.move(job, Event.RETRY)
    job.followed_up = False
    if searched := comparisons.bisection(session, job):
        session.delete(searched)
    subjects.lock_those_of(session, [job.patch, job.baseline])
    again = {run: _again(session, job, run) for run in runs.of_job(job)}
    for each in job.comparisons:
        each.base, each.candidate = again[each.base], again[each.candidate]
        each.verdict = each.summary = each.changes = each.uncompared = None
    session.flush()
    _start(session, job)
    return job


def _again(session: Session, job: Job, run: Run) -> Run:
    if job.kind is JobKind.RUNS:
        return runs.finished(session, run.id)
    is_sound = run.status is Status.DONE and TIMEOUT not in run.statuses and runs.has_results(session, run)
    if is_sound and not runs.is_at_hand(session, run.patch):
        return run
    return runs.ensure(session, Measurement.of(run), job.priority)


def _start(session: Session, job: Job) -> None:
    for run in runs.of_job(job):
        pipeline.start(session, run)
    driver.advance(session, job.id)
    fleet.wake(session)


def _drafts(kind: Kind, request: JobRequest) -> tuple[Draft, Draft]:
    sent = {upload.commit: upload.draft(kind) for upload in request.uploads}

    def at(revision: str) -> Draft:
        return sent.get(revision) or kind.resolve(revision)

    baseline = plain = at(request.rev or HEAD)
    patch = kind.with_flags(kind.with_diff(plain, request.diff) if request.diff else plain, request.flags)
    if request.base:
        baseline = at(request.base)
    elif request.needs_default_baseline:
        baseline = kind.default_baseline(plain)
    if request.base_diff:
        baseline = kind.with_diff(baseline, request.base_diff)
    return patch, kind.with_flags(baseline, request.base_flags)

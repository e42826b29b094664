"""Results that another tool measured, stored as a run and compared with those imported before."""

from dataclasses import asdict

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select, true
from sqlalchemy.orm import Session

from lab.analysis.cases import OK
from lab.errors import LabError
from lab.service.catalog import corpora, patches, subjects
from lab.service.catalog.names import check_name
from lab.service.jobs import placement, submission
from lab.service.measure import runs
from lab.service.results import history
from lab.store import results
from lab.store.database import transaction, upsert
from lab.store.models import (
    OF_A_SCHEDULE,
    Alert,
    Comparison,
    Corpus,
    Job,
    JobKind,
    Patch,
    Priority,
    Run,
    Schedule,
    Subject,
    User,
)
from lab.subjects import imported
from lab.subjects.imported.collector import Imported
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.kinds import imported as kinds

CORPUS = "imported"

_EARLIER_RUNS = 20
_WARNINGS = 20
_REVISION_CHARACTERS = 200
_NOTHING_SHARED = "The earlier imports have no case in common with this one."


class ImportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    subject: str = Field(description="What was measured. Its history has this name.")
    rev: str = Field(description="Which version of it.")
    base: str | None = Field(None, description="The revision to compare with; by default the one before.")
    before: str | None = Field(None, description="For an older revision: the imported one that it precedes.")
    corpus: str = Field(CORPUS, description="A name for the suite of benchmarks.")


def store(
    session: Session, request: ImportRequest, file_name: str, data: bytes, user: User | None = None
) -> tuple[Job, bool]:
    """The job that compares the results, and whether it is new. The same results again are stored once."""
    _check(request)
    with transaction() as own:
        _check_history(own, request.subject)
        known = _metrics_so_far(own, request)
    found = imported.read(file_name, data, known)
    subject = subjects.ensure(session, request.subject, kinds.Imported)
    corpus = _corpus(session, request.corpus, found)
    run = _run(session, _patch(session, subject, request.rev, file_name), corpus, found)
    its_jobs = select(Job).filter_by(kind=JobKind.IMPORT).where(Job.comparisons.any(candidate_id=run.id))
    earlier = session.scalars(its_jobs.order_by(Job.id)).all()
    place = placement.of(session, request.subject, request.rev, request.before)
    for job in earlier:
        if request.base in (None, job.baseline.revision):
            return job, False
    base = _baseline(session, run, found, request.base, place.number)
    more = len(found.warnings) - _WARNINGS
    job = Job(
        kind=JobKind.IMPORT,
        title=f"{run.patch.label}: {file_name}",
        patch=run.patch,
        baseline=(base or run).patch,
        has_baseline=base is not None,
        priority=Priority.PERSON,
        notices=[
            *filter(None, [place.reason]),
            *([_NOTHING_SHARED] if known and not base and place.number is None else []),
            *found.warnings[:_WARNINGS],
            *([f"{more:,} more are left out."] if more > 0 else []),
        ],
        user_id=user.id if user else None,
    )
    if not earlier:  # Another baseline makes no second point.
        job.history, job.place = request.subject, place.number
    return submission.enqueue(session, job, [Comparison(base=base or run, candidate=run)]), True


def _check(request: ImportRequest) -> None:
    check_name(request.subject, "subject")
    check_name(request.corpus, "corpus")
    if request.subject in (DEFAULT_SUBJECT, history.DEMO):
        raise LabError(f"The name {request.subject} is taken. Choose another for what was measured.")
    if not (request.rev.strip() and request.rev.isprintable() and len(request.rev) <= _REVISION_CHARACTERS):
        raise LabError(f"A revision is one line of up to {_REVISION_CHARACTERS} characters.")


def _check_history(session: Session, name: str) -> None:
    is_scheduled = session.scalar(select(Schedule.id).filter_by(name=name))
    if is_scheduled or history.is_fed_by(session, name, *OF_A_SCHEDULE):
        raise LabError(f"The history {name} is a schedule's. Choose another name for what was measured.")


def _metrics_so_far(session: Session, request: ImportRequest) -> set[str]:
    points = history.series(
        session, request.subject, request.corpus, limit=_EARLIER_RUNS, with_summaries=False
    )
    return {metric for point in points for metric in point.metrics}


def _patch(session: Session, subject: Subject, revision: str, file_name: str) -> Patch:
    """One for each revision, however often it is imported, so that it has one alert."""
    known = select(Patch).filter_by(subject_id=subject.id, revision=revision).outerjoin(Alert)
    return session.scalar(known.order_by(Alert.id.is_(None), Patch.id).limit(1)) or patches.store(
        session, subject.id, kinds.Imported(subject.name).draft(revision, file_name)
    )


def _run(session: Session, patch: Patch, corpus: Corpus, found: Imported) -> Run:
    """The subject's lock keeps the same results from being stored twice."""
    alike = select(Run).join(Patch).filter_by(subject_id=patch.subject_id, revision=patch.revision)
    for known in session.scalars(alike.where(Run.corpus_id == corpus.id).order_by(Run.id)).all():
        if results.load(session, known.id) == {result.case: result for result in found.results}:
            return known
    metrics = [asdict(metric) for metric in found.metrics]
    run = Run(patch=patch, corpus=corpus, priority=Priority.PERSON, metrics=metrics)
    session.add(run)
    session.flush()
    runs.finish(session, run, found.results)
    return run


def _corpus(session: Session, name: str, found: Imported) -> Corpus:
    if not session.scalar(select(Corpus.id).filter_by(name=name).limit(1)):
        _add_corpus(session, name, found)
    if not (corpus := corpora.latest(session, name)).is_imported:
        raise LabError(f"The corpus {name} is measured by the lab. Give imported results another corpus.")
    return corpus


def _add_corpus(session: Session, name: str, found: Imported) -> None:
    """It has one version and no content, whatever benchmarks come and go."""
    names = [result.case for result in found.results]
    empty: dict[str, object] = {key: [] for key in ("classes", "classpath", "programs", "skipped")}
    new = upsert(session, Corpus).values(
        name=name,
        version=1,
        digest="",
        expected={},
        osr=False,
        case_count=len(names),
        case_names=names,
        **empty,
    )
    session.execute(new.on_conflict_do_nothing())


def _baseline(
    session: Session, run: Run, found: Imported, revision: str | None, place: float | None
) -> Run | None:
    """The import of `revision`, or else of the nearest one before `place`, that shares a case."""
    patch = run.patch
    points = select(Run).join(Comparison, Comparison.candidate_id == Run.id).join(Job).join(Run.patch)
    others = points.where(Job.history == patch.subject.name, Run.corpus_id == run.corpus_id, Run.id != run.id)
    if revision:
        others = others.where(Patch.revision == revision)
    else:
        others = others.where(
            Patch.revision != patch.revision, true() if place is None else Job.place < place
        )
    measured = {result.case for result in found.results}
    for other in session.scalars(others.order_by(*history.NEWEST_FIRST).limit(_EARLIER_RUNS)).all():
        if any(r.status == OK and r.case in measured for r in results.each(session, other.id)):
            return other
    if revision:
        raise LabError(
            f"No import of {patch.subject.name} at {revision!r} has a benchmark in common with this one."
        )
    return None

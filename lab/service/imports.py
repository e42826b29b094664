"""Results that another tool measured, stored as a run and compared with those imported before."""

from dataclasses import asdict

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.cases import OK
from lab.errors import LabError
from lab.service import corpora, history, jobs, patches, runs
from lab.store import results
from lab.store.database import upsert
from lab.store.models import BUILT_IN_SUBJECT, Comparison, Corpus, Job, Patch, Priority, Run, Status, User
from lab.subjects import imported
from lab.subjects.imported.collector import Imported
from lab.subjects.source import Source

CORPUS = "imported"

_EARLIER_RUNS = 20
_WARNINGS = 20
_REVISION_CHARACTERS = 200


class ImportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    subject: str = Field(description="What was measured. Its history has this name.")
    rev: str = Field(description="Which version of it.")
    base: str | None = Field(None, description="The revision to compare with; by default the one before.")
    corpus: str = Field(CORPUS, description="A name for the suite of benchmarks.")


def store(
    session: Session, request: ImportRequest, file_name: str, data: bytes, user: User | None = None
) -> tuple[Job, bool]:
    """The job that compares the results, and whether it is new. The same results again are stored once."""
    _check(request)
    found = imported.read(file_name, data)
    corpus = _corpus(session, request.corpus, found)
    content = patches.identify([request.rev, [result.as_row() for result in found.results]])
    draft = patches.Draft(request.rev, file_name, Source({}), subject=request.subject, build_hash=content)
    patch = patches.store(session, draft)
    run = runs.ensure(session, patch, corpus, None, Priority.PERSON)
    if run.status is not Status.DONE:
        run.metrics = [asdict(metric) for metric in found.metrics]
        runs.finish(session, run, found.results)
    its_jobs = select(Job).where(Job.comparisons.any(Comparison.candidate_id == run.id)).order_by(Job.id)
    earlier = session.scalars(its_jobs).all()
    for job in earlier:
        if request.base in (None, job.baseline.revision):
            return job, False
    more = len(found.warnings) - _WARNINGS
    job = jobs.enqueue(
        session,
        patch,
        _baseline(session, run, found, request.base),
        [corpus],
        title=f"{patch.label}: {file_name}",
        priority=Priority.PERSON,
        notices=[*found.warnings[:_WARNINGS], *([f"{more:,} more are left out."] if more > 0 else [])],
        user=user,
        history=None if earlier else request.subject,  # Another baseline makes no second point.
    )
    return job, True


def _check(request: ImportRequest) -> None:
    corpora.check_name(request.subject, "subject")
    corpora.check_name(request.corpus, "corpus")
    if request.subject in (BUILT_IN_SUBJECT, history.DEMO):
        raise LabError(f"The name {request.subject} is taken. Choose another for what was measured.")
    if not (request.rev.strip() and request.rev.isprintable() and len(request.rev) <= _REVISION_CHARACTERS):
        raise LabError(f"A revision is one line of up to {_REVISION_CHARACTERS} characters.")


def _corpus(session: Session, name: str, found: Imported) -> Corpus:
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
    if not (corpus := corpora.latest(session, name)).is_imported:
        raise LabError(f"The corpus {name} is measured by the lab. Give imported results another corpus.")
    return corpus


def _baseline(session: Session, run: Run, found: Imported, revision: str | None) -> Patch:
    """The newest import of another revision that shares a case. With none, the run stands alone."""
    patch = run.patch
    others = (
        select(Run)
        .join(Patch)
        .where(Run.corpus_id == run.corpus_id, Patch.subject == patch.subject, Run.id != run.id)
        .where(Patch.revision == revision if revision else Patch.revision != patch.revision)
        .where(Run.reuse_key.is_not(None))
    )
    measured = {result.case for result in found.results if result.status == OK}
    for other in session.scalars(others.order_by(Run.id.desc()).limit(_EARLIER_RUNS)).all():
        if any(r.status == OK and r.case in measured for r in results.each(session, other.id)):
            return other.patch
    if revision:
        raise LabError(
            f"No import of {patch.subject} at {revision!r} has a benchmark in common with this one."
        )
    return patch

"""What a history knows that a baseline does not: a case's last good result, and how noisy it is."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session, contains_eager

from lab.analysis.cases import OK, CaseResult
from lab.service.catalog import tolerances
from lab.service.results import history
from lab.store import results
from lab.store.models import QUIET, Comparison, Corpus, Job, Run

_NIGHTS_OF_FAILING = 60
_LENDING_RUNS = 20


def last_good(session: Session, comparison: Comparison, cases: Collection[str]) -> dict[str, CaseResult]:
    found: dict[str, CaseResult] = {}
    if cases and comparison.job.kind not in QUIET:
        for run in _earlier_runs(session, comparison, _NIGHTS_OF_FAILING):
            if wanted := {*cases} - found.keys():
                found |= {it.case: it for it in results.each(session, run.id, only=wanted) if it.status == OK}
    return found


def lend_samples(session: Session, comparison: Comparison, cases: Sequence[CaseResult]) -> None:
    """Where an imported case has one sample, its values in the imports so far show the noise instead."""
    noisy = [name for name, metric in tolerances.declared(comparison.base).items() if metric.kind == "noisy"]
    lonely = [(it, name) for it in cases for name in noisy if name in it.metrics and name not in it.samples]
    if lonely:
        lenders = [run.id for run in _earlier_runs(session, comparison, _LENDING_RUNS)]
        earlier = results.load_values(session, lenders, noisy)
        for case, name in lonely:
            case.samples = {**case.samples, name: earlier[name][case.case] or [case.metrics[name]]}


def _earlier_runs(session: Session, comparison: Comparison, limit: int) -> list[Run]:
    """Of the nearest history as far as the baseline, newest first, while its flags and units are the same."""
    base, name = comparison.base, history.nearest(session, comparison.job, comparison.base.corpus.name)
    if name is None or (name == history.DEMO and comparison.job.history is None):
        return []
    points = select(Job.place, Job.id).join(Job.comparisons).where(Job.history == name, history.MEASURED)
    points = points.where(Job.id != comparison.job_id).order_by(*history.NEWEST_FIRST)
    if its_own := session.execute(points.where(Comparison.candidate_id == base.id).limit(1)).first():
        points = points.where(tuple_(Job.place, Job.id) <= tuple(its_own))
    of_corpus = points.join(Comparison.candidate).join(Run.corpus).where(Corpus.name == base.corpus.name)
    runs = (
        of_corpus.with_only_columns(Run, maintain_column_froms=True)
        .join(Run.patch)
        .options(contains_eager(Run.patch))
    )
    units = {name: metric.unit for name, metric in tolerances.declared(base).items()}

    def is_alike(run: Run) -> bool:
        same_units = all(units.get(name, it.unit) == it.unit for name, it in tolerances.declared(run).items())
        same_subject = run.patch.subject_id == base.patch.subject_id
        return same_units and same_subject and run.patch.flags == base.patch.flags

    return [*takewhile(is_alike, session.scalars(runs.limit(limit)).unique().all())]

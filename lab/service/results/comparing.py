"""Compares two runs that are done, and stores what it finds."""

import gc

from sqlalchemy.orm import Session

from lab.analysis.cases import OK, CaseResult
from lab.analysis.comparison import alone, compare, returning, with_returned_parts
from lab.analysis.gaps import GapKind, uncompared, with_varying
from lab.service.catalog import tolerances
from lab.service.measure import runs
from lab.service.results import precedents
from lab.store import results, summaries
from lab.store.models import Comparison

Cases = dict[str, CaseResult]


def tune_collector() -> None:
    """Results hold no cycles, and looking for some takes a third of the time of comparing two runs."""
    gc.set_threshold(200_000)


def compare_runs(session: Session, comparison: Comparison) -> None:
    job, corpus = comparison.job, comparison.candidate.corpus
    base, candidate = (results.load(session, run) for run in (comparison.base_id, comparison.candidate_id))
    base_metrics, metrics = (
        tolerances.metrics_of(session, corpus.name, run) for run in (comparison.base, comparison.candidate)
    )
    if job.metrics:  # Whatever failed in the meantime has an alert of its own.
        base, candidate = _ok_in(base, candidate), _ok_in(candidate, base)
    same_cases = runs.have_same_cases(comparison)
    last_good = precedents.last_good(session, comparison, returning(base, candidate))
    base = with_returned_parts(base, candidate, last_good)
    varying = [case for case, why in comparison.uncompared or [] if why == GapKind.VARYING]
    comparison.uncompared = with_varying(uncompared(base, candidate, same_cases=same_cases), varying)
    if not job.has_baseline:
        summaries.write(comparison, alone(candidate, metrics))
        comparison.changes = []
        return
    if corpus.is_imported:
        precedents.lend_samples(session, comparison, [*base.values(), *last_good.values()])
    found, comparison.changes = compare(
        base,
        candidate,
        metrics,
        same_cases=same_cases,
        base_metrics=base_metrics,
        lost_is_regression=not corpus.is_imported and job.patch.subject_id == job.baseline.subject_id,
        last_good=last_good,
        only=job.metrics,
        varying=varying,
    )
    summaries.write(comparison, found)


def _ok_in(one: Cases, other: Cases) -> Cases:
    return {case: it for case, it in one.items() if case in other and it.status == other[case].status == OK}

"""Lists all the cases of a run, a corpus or a history, whether they moved or not."""

import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lab.analysis.cases import finder
from lab.analysis.metrics import Metric
from lab.service import paging
from lab.service.catalog import corpora, tolerances
from lab.service.measure import runs
from lab.service.results import comparisons, history
from lab.store import results
from lab.store.models import Comparison, Corpus, Job, JobKind, Run

NEWEST_RUNS = 100  # Of a corpus. A case that none of them has is found in its own run or history.
BY_NAME, BY_STATUS = "case", "status"


class Place(NamedTuple):
    """A run that has a case, and a job that shows it. Retrying a job can leave a run with none."""

    run_id: int
    job_id: int | None


class Row(NamedTuple):
    case: str
    job_id: int | None
    status: str | None  # None if it has not been measured.
    values: Mapping[str, float]
    metrics: Mapping[str, Metric]  # As its own run declares them.


class Hit(NamedTuple):
    case: str
    corpus: str
    job_id: int | None


@dataclass(frozen=True)
class Table:
    metrics: list[Metric]  # Those that some row has, on any page.
    page: paging.Page[Row]


Places = Mapping[str, Place | None]  # By case.


def of_run(session: Session, run: Run, job: Job | None) -> Places:
    return _places(session, {run.id: job.id if job else None})


def of_history(session: Session, name: str, corpus: str) -> Places:
    """Also those that it no longer measures."""
    points = _compared(corpus).join(Comparison.job).where(Job.history == name, history.MEASURED)
    return _places(session, dict(iter(session.execute(points.limit(history.MAX_POINTS)))))


def of_corpus(session: Session, corpus: Corpus) -> Places:
    """Of that version."""
    return _with_unmeasured(session, corpus, _compared(corpus.name).where(Corpus.id == corpus.id))


def search(session: Session, text: str) -> list[Hit]:
    """In every corpus, and its earlier versions too."""
    finds = finder(text)
    return sorted(
        Hit(case, corpus.name, place and place.job_id)
        for corpus in corpora.newest_versions(session)
        for case, place in _with_unmeasured(session, corpus, _compared(corpus.name)).items()
        if finds(case)
    )


def without_difference(session: Session, comparison: Comparison, text: str, metric: str | None) -> list[Hit]:
    """The cases that a search of the differences would have found, had they moved."""
    if comparison.changes is None:  # They have expired.
        return []
    finds, corpus = finder(text), comparison.candidate.corpus.name
    moved = {row[comparisons.CASE] for row in comparisons.stored_changes(comparison, metric, text)}
    every = results.names(session, [comparison.base_id, comparison.candidate_id])
    return sorted(Hit(case, corpus, comparison.job_id) for case in every.keys() - moved if finds(case))


def table(
    session: Session,
    places: Places,
    *,
    search: str = "",
    order: str = BY_NAME,
    reverse: bool = False,
    page: int = 1,
    size: int = sys.maxsize,
) -> Table:
    """`order` may be a metric's name. Cases that lack it come last, in either direction."""
    finds = finder(search)
    rows = _rows(session, {case: place for case, place in places.items() if finds(case)})
    rows.sort(key=lambda row: row.case, reverse=reverse and order == BY_NAME)
    if order == BY_STATUS:
        rows.sort(key=lambda row: row.status or "", reverse=reverse)
    elif order != BY_NAME:
        sign = -1 if reverse else 1
        rows.sort(key=lambda row: (order not in row.values, sign * row.values.get(order, 0)))
    declared = {row.job_id: row.metrics for row in rows}.values()
    metrics = {name: metric for each in declared for name, metric in each.items()}
    shown = [metric for name, metric in metrics.items() if any(name in row.values for row in rows)]
    return Table(shown, paging.of_list(rows, page, size))


def jobs_of(session: Session, run_ids: Collection[int]) -> dict[int, Job]:
    """By run, the first job that measured it as its patch, or else as its baseline."""
    found: dict[int, Job] = {}
    for side in (Comparison.base_id, Comparison.candidate_id):
        first = select(func.min(Comparison.id)).where(side.in_(run_ids)).group_by(side)
        jobs = select(side, Job).join(Comparison.job).where(Comparison.id.in_(first))
        for run_id, job in session.execute(jobs):
            if run_id not in found or job.kind is not JobKind.RUNS:
                found[run_id] = job
    return found


def _compared(corpus: str) -> Select[int, int]:
    """The corpus's runs, newest first, each with the last job whose patch it is."""
    return (
        select(Comparison.candidate_id, func.max(Comparison.job_id))
        .join(Comparison.candidate)
        .join(Run.corpus)
        .where(Corpus.name == corpus, Comparison.verdict.is_not(None), runs.HAS_RESULTS)
        .group_by(Comparison.candidate_id)
        .order_by(Comparison.candidate_id.desc())
    )


def _with_unmeasured(session: Session, corpus: Corpus, compared: Select[int, int]) -> Places:
    asked_for = compared.join(Comparison.job).where(Job.kind.not_in((JobKind.STEP, JobKind.RUNS)))
    measured = _places(session, dict(iter(session.execute(asked_for.limit(NEWEST_RUNS)))))
    # A corpus of files names its files, and its runs name the functions in them.
    listed = [] if corpus.is_files and measured else corpus.case_names
    return {**dict.fromkeys(listed), **measured}


def _places(session: Session, jobs: Mapping[int, int | None]) -> Places:
    places = {run_id: Place(run_id, job_id) for run_id, job_id in jobs.items()}
    return {case: places[run_id] for case, run_id in results.names(session, jobs).items()}


def _rows(session: Session, places: Places) -> list[Row]:
    by_place: dict[Place | None, set[str]] = defaultdict(set)
    for case, place in places.items():
        by_place[place].add(case)
    rows = [Row(case, None, None, {}, {}) for case in by_place.pop(None, ())]
    measured = {place.run_id: place for place in by_place if place}
    for run in session.scalars(select(Run).where(Run.id.in_(measured)).order_by(Run.id)).all():
        place, metrics = measured[run.id], tolerances.declared(run)
        found = results.each(session, run.id, by_place[place])
        rows += (Row(it.case, place.job_id, it.status, it.metrics, metrics) for it in found)
    return rows

"""Lists all the cases of a run, a corpus or a history, whether they moved or not."""

import sys
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from itertools import repeat
from math import inf
from operator import neg
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lab.analysis.cases import found_among
from lab.analysis.metrics import Metric
from lab.service import paging
from lab.service.catalog import corpora, tolerances
from lab.service.measure import runs
from lab.service.results import differences, history
from lab.store import results
from lab.store.models import Comparison, Corpus, Job, JobKind, Run
from lab.store.recent import recent

NEWEST_RUNS = 100  # Of a corpus. A case that none of them has is found in its own run or history.
BY_NAME, BY_STATUS = "case", "status"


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
    metrics: list[Metric]  # Those that the runs of its rows measured.
    page: paging.Page[Row]


class Places(NamedTuple):
    runs: Mapping[str, int | None]  # By case, the newest run that has it.
    jobs: Mapping[int, int | None]  # By run, a job that shows it. Retrying a job can leave a run with none.
    stamp: Hashable  # Of the results of those runs.

    def job_of(self, case: str) -> int | None:
        return self.jobs.get(self.runs[case] or 0)


def of_run(session: Session, run: Run, job: Job | None) -> Places:
    return _places(session, {run.id: job.id if job else None})


def of_history(session: Session, name: str, corpus: str) -> Places:
    """Also those that it no longer measures."""
    points = _compared(corpus).join(Comparison.job).where(Job.history == name, history.MEASURED)
    return _places(session, dict(iter(session.execute(points.limit(history.MAX_POINTS)))))


def of_corpus(session: Session, corpus: Corpus) -> Places:
    """Of that version."""
    return _with_unmeasured(session, corpus, _compared(corpus.name).where(Corpus.id == corpus.id))


def search(session: Session, text: str, *, page: int = 1, size: int = paging.PAGE_SIZE) -> paging.Page[Hit]:
    """In every corpus, and its earlier versions too."""
    places = {
        it.name: _with_unmeasured(session, it, _compared(it.name)) for it in corpora.newest_versions(session)
    }
    named = [(case, corpus) for corpus, its in places.items() for case in found_among(its.runs, text)]
    found = paging.of_sorted(named, page, size)
    return found.holding([Hit(case, corpus, places[corpus].job_of(case)) for case, corpus in found.items])


def without_difference(
    session: Session, comparison: Comparison, text: str, metric: str | None
) -> paging.Page[str]:
    """The first of the cases that a search of the differences would have found, had they moved."""
    if not (text and comparison.has_changes):
        return paging.of_list([], 1, paging.PAGE_SIZE)
    sides = _places(session, dict.fromkeys([comparison.base_id, comparison.candidate_id]))
    moved, size = differences.cases(comparison, metric), _size(sides.runs)
    unmoved = recent.get((sides.stamp, moved), lambda: sorted(sides.runs.keys() - moved), lambda _: size)
    return paging.of_list([*found_among(unmoved, text)], 1, paging.PAGE_SIZE)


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
    names = found_among(places.runs, search)
    if order == BY_NAME:
        shown = paging.of_sorted(names, page, size, reverse=reverse)
    else:
        ranked = paging.of_sorted(_ranked(session, places, names, order, reverse), page, size)
        shown = ranked.holding([case for _, case in ranked.items])
    rows, metrics = dict[str, Row](), dict[str, Metric]()
    for run_id, cases in _by_run(places, shown.items).items():
        run = session.get_one(Run, run_id)
        declared, found = tolerances.declared(run), [*results.each(session, run_id, {*cases})]
        rows |= {it.case: Row(it.case, places.jobs[run_id], it.status, it.metrics, declared) for it in found}
        metrics |= {
            name: metric
            for name, metric in declared.items()
            if (name in run.totals and not metric.parts) or any(name in it.metrics for it in found)
        }
    listed = [rows.get(case) or Row(case, None, None, {}, {}) for case in shown.items]
    return Table([*metrics.values()], shown.holding(listed))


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
    if corpus.is_files and measured.jobs:
        return measured
    key = measured.stamp, corpus.id, corpus.created_at
    every = recent.get(key, lambda: {**dict.fromkeys(corpus.case_names), **measured.runs}, _size)
    return measured._replace(runs=every)


def _places(session: Session, jobs: Mapping[int, int | None]) -> Places:
    stamp = results.stamp(session, jobs)
    return Places(recent.get(stamp, lambda: results.names(session, jobs), _size), jobs, stamp)


def _size(by_case: Mapping[str, object]) -> int:
    """As `recent` counts it. Its key takes room too."""
    return 10_000 + 30 * len(by_case)


def _by_run(places: Places, names: Collection[str]) -> dict[int, Collection[str]]:
    """Those that were measured, oldest run first."""
    if names and len(run_ids := {*places.runs.values()}) == 1:
        return dict.fromkeys(filter(None, run_ids), names)
    cases = defaultdict(list)
    for case in names:
        cases[places.runs[case]].append(case)
    return {run_id: cases[run_id] for run_id in sorted(filter(None, cases))}


def _ranked(
    session: Session, places: Places, names: Collection[str], order: str, reverse: bool
) -> list[tuple[float, str]]:
    ranks = recent.get((places.stamp, order), lambda: _ranks(session, places, order), _size)
    numbers = map(ranks.get, names, repeat(-inf if reverse else inf))
    return [*zip(map(neg, numbers) if reverse else numbers, names, strict=True)]


def _ranks(session: Session, places: Places, order: str) -> dict[str, float]:
    """The number that each case is sorted by, if it has one."""
    values: dict[str, Any] = {}
    for run_id, cases in _by_run(places, places.runs).items():
        values.update(results.field(session, run_id, None if order == BY_STATUS else order, cases))
    if order == BY_STATUS:
        ranks = {status: rank for rank, status in enumerate(sorted({*values.values()}))}
        return {case: ranks[status] for case, status in values.items()}
    return {case: value for case, value in values.items() if value is not None}

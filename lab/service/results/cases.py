"""Lists all the cases of a run, a corpus or a history, whether they moved or not."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lab.analysis.cases import found_among
from lab.analysis.metrics import Metric
from lab.service import paging
from lab.service.catalog import corpora, tolerances
from lab.service.measure import runs
from lab.service.results import comparisons, history
from lab.store import results
from lab.store.models import Comparison, Corpus, Job, JobKind, Run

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
        it.name: _with_unmeasured(session, it, _compared(it.name), text)
        for it in corpora.newest_versions(session)
    }
    named = [(case, corpus) for corpus, its in places.items() for case in its.runs]
    found = paging.of_sorted(named, page, size)
    return found.holding([Hit(case, corpus, places[corpus].job_of(case)) for case, corpus in found.items])


def without_difference(
    session: Session, comparison: Comparison, text: str, metric: str | None
) -> paging.Page[str]:
    """The first of the cases that a search of the differences would have found, had they moved."""
    if not (text and comparison.has_changes):
        return paging.of_list([], 1, paging.PAGE_SIZE)
    unmoved = results.names(session, [comparison.base_id, comparison.candidate_id], text)
    for row in comparisons.stored_changes(comparison, metric):
        unmoved.pop(row[comparisons.CASE], None)
    return paging.of_sorted(unmoved, 1, paging.PAGE_SIZE)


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
        shown = paging.of_sorted(names, page, size, key=_key(session, places, names, order, reverse))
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


def _with_unmeasured(
    session: Session, corpus: Corpus, compared: Select[int, int], search: str = ""
) -> Places:
    asked_for = compared.join(Comparison.job).where(Job.kind.not_in((JobKind.STEP, JobKind.RUNS)))
    measured = _places(session, dict(iter(session.execute(asked_for.limit(NEWEST_RUNS)))), search)
    # A corpus of files names its files, and its runs name the functions in them.
    if corpus.is_files and measured.jobs:
        return measured
    unmeasured = dict.fromkeys(
        filterfalse(measured.runs.__contains__, found_among(corpus.case_names, search))
    )
    return measured._replace(runs={**measured.runs, **unmeasured}) if unmeasured else measured


def _places(session: Session, jobs: Mapping[int, int | None], search: str = "") -> Places:
    return Places(results.names(session, jobs, search), jobs)


def _by_run(places: Places, names: Collection[str]) -> dict[int, Collection[str]]:
    """Those that were measured, oldest run first."""
    if names and len(run_ids := {*places.runs.values()}) == 1:
        return dict.fromkeys(filter(None, run_ids), names)
    cases = defaultdict(list)
    for case in names:
        cases[places.runs[case]].append(case)
    return {run_id: cases[run_id] for run_id in sorted(filter(None, cases))}


def _key(
    session: Session, places: Places, names: Collection[str], order: str, reverse: bool
) -> Callable[[str], tuple[float, str]]:
    values: dict[str, Any] = {}
    for run_id, cases in _by_run(places, names).items():
        values.update(results.field(session, run_id, None if order == BY_STATUS else order, cases))
    if order == BY_STATUS:
        ranks = {status: rank for rank, status in enumerate(sorted({*values.values()}, reverse=reverse))}
        return lambda case: (ranks.get(values.get(case), inf), case)
    sign = -1 if reverse else 1
    return lambda case: (inf if (value := values.get(case)) is None else sign * value, case)

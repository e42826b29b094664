"""Per-case results, stored by column in compressed pages.

A row for each case would take a year of nightlies over java.base to 20 million rows. Here a case's page
is `crc32(name) % page_count`, so one case's history reads one page of each run. A page's names, kinds and
fingerprints seldom change, and are a blob that runs share. The rest is a JSON list for each metric, which
compresses well and lets a new metric in without a migration.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import chain, groupby, repeat, starmap
from operator import attrgetter, itemgetter
from typing import Any, TypedDict

from msgspec import Struct
from sqlalchemy import BigInteger, LargeBinary, Row, exists, func, insert, literal, select, type_coerce
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.store import blobs
from lab.store.columns import pack, read_json, unpack
from lab.store.models import Blob, ResultPage, Run
from lab.store.recent import recent

_CASES_A_PAGE = 256
_TO_FILL_A_PAGE = 4  # With that many cases for each page, hardly a page has none.
_PACKED = type_coerce(ResultPage.columns, LargeBinary)


class _Named(Struct, array_like=True, gc=False):
    """The start of a case's identity."""

    case: str


class _Statuses(TypedDict):
    status: list[str]


def save(session: Session, run: Run, results: Collection[CaseResult]) -> None:
    run.case_count = len(results)
    run.statuses = dict(Counter(result.status for result in results))
    run.page_count = 1 << (len(results) // _CASES_A_PAGE).bit_length()
    pages: list[list[CaseResult]] = [[] for _ in range(run.page_count)]
    for result in sorted(results, key=attrgetter("case")):
        pages[spread(result.case) % run.page_count].append(result)
    digests = blobs.put_all(
        session, [pack([(r.case, r.kind, r.fingerprint) for r in page]) for page in pages]
    )
    rows = [
        {"run_id": run.id, "number": number, "cases_blob": digests[number], "columns": _columns(page)}
        for number, page in enumerate(pages)
    ]
    session.execute(insert(ResultPage), rows)


def load(session: Session, run_id: int) -> dict[str, CaseResult]:
    return {result.case: result for result in each(session, run_id)}


def each(session: Session, run_id: int, only: Set[str] | None = None) -> Iterator[CaseResult]:
    """The pages are read at once. Each is unpacked in its turn, which may be after the transaction."""
    pages = _pages(session, run_id, only)
    return (result for cases, columns in pages for result in _results(cases, columns, only))


def stamp(session: Session, run_ids: Iterable[int]) -> Hashable:
    """A key for those runs' results. They never change, but they expire, and an id may be used again."""
    stored = select(Run.id, Run.created_at).where(
        Run.id.in_(run_ids), exists().where(ResultPage.run_id == Run.id)
    )
    return frozenset(map(tuple, session.execute(stored)))


def field(
    session: Session, run_id: int, metric: str | None, cases: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """A metric, or with None the status, of those cases and of some others. None stands for no value."""

    def of_page(identities: bytes, columns: bytes) -> Iterator[tuple[str, Any]]:
        if metric is None:
            column = unpack(columns, _Statuses)["status"]
        else:
            column = _metrics(columns, (metric,)).get(metric, repeat(None))
        return zip(recent.unpack(identities, _names), column, strict=False)

    return chain.from_iterable(starmap(of_page, _pages(session, run_id, cases)))


def names(session: Session, run_ids: Iterable[int]) -> dict[str, int]:
    """Each case of those runs, with the newest of them that has it. No result is unpacked."""
    newest = (
        select(ResultPage.cases_blob, func.max(ResultPage.run_id).label("run_id"))
        .where(ResultPage.run_id.in_(run_ids))
        .group_by(ResultPage.cases_blob)
        .subquery()
    )
    pages = select(Blob.data, newest.c.run_id).join(newest, Blob.digest == newest.c.cases_blob)
    found: dict[str, int] = {}
    for data, run_id in sorted(session.execute(pages), key=itemgetter(1)):
        found.update(zip(recent.unpack(data, _names), repeat(run_id)))
    return found


def load_case(session: Session, case: str, run_ids: Iterable[int]) -> dict[int, CaseResult]:
    """One case's result in each of those runs that has it."""
    its_page = ResultPage.number == literal(spread(case), BigInteger) % Run.page_count
    query = select(Run.id, ResultPage.cases_blob, _PACKED).join_from(Run, ResultPage)
    pages = session.execute(query.where(Run.id.in_(run_ids), its_page)).all()
    places = {
        digest: [(row, it) for row, it in enumerate(recent.unpack(data)) if it[0] == case]
        for digest, data in blobs.read_all(session, (page.cases_blob for page in pages)).items()
    }
    return {
        run_id: _result(identity, unpack(columns), row)
        for run_id, cases_blob, columns in pages
        for row, identity in places[cases_blob]
    }


def load_values(
    session: Session, run_ids: Iterable[int], metrics: Collection[str]
) -> dict[str, dict[str, list[float]]]:
    """By metric and case, its values in those runs, newest first. Far quicker than to `load` each."""
    query = select(ResultPage.run_id, ResultPage.cases_blob, _PACKED).where(ResultPage.run_id.in_(run_ids))
    # A streak is the pages of neighbouring runs that have the same cases.
    streaks: list[tuple[str, list[dict[str, Any]]]] = []
    growing: dict[str, list[dict[str, Any]]] = {}
    for _, of_run in groupby(session.execute(query.order_by(ResultPage.run_id.desc())), itemgetter(0)):
        before, growing = growing, {}
        for _, cases_blob, columns in of_run:
            pages = growing[cases_blob] = before.get(cases_blob, [])
            if not pages:
                streaks.append((cases_blob, pages))
            pages.append(_metrics(columns, (*metrics,)))
    identities = blobs.read_all(session, (cases_blob for cases_blob, _ in streaks))
    found: dict[str, dict[str, list[float]]] = {metric: defaultdict(list) for metric in metrics}
    for cases_blob, pages in streaks:
        cases = recent.unpack(identities[cases_blob], _names)
        for metric, by_case in found.items():
            rows = zip(*(page[metric] for page in pages if metric in page), strict=True)
            for case, values in zip(cases, rows, strict=False):
                by_case[case] += values if all(values) else [it for it in values if it is not None]
    return found


def spread(case: str) -> int:
    return zlib.crc32(case.encode(errors="backslashreplace"))


def _columns(page: Sequence[CaseResult]) -> dict[str, Any]:
    names = sorted(set[str]().union(*(result.metrics for result in page)))
    return {
        "status": [result.status for result in page],
        "reason": [result.reason for result in page],
        "code_hash": [result.code_hash for result in page],
        "metrics": {name: [result.metrics.get(name) for result in page] for name in names},
        "samples": {row: result.samples for row, result in enumerate(page) if result.samples},
        "program_hash": {row: result.program_hash for row, result in enumerate(page) if result.program_hash},
    }


def _names(identities: bytes) -> list[str]:
    return [it.case for it in read_json(identities, list[_Named])]


def _metrics(columns: bytes, names: tuple[str, ...]) -> dict[str, list[float | None]]:
    """Those that the page has."""
    found: dict[str, list[float | None]] = unpack(columns, _with_only(names))["metrics"]
    return found


@lru_cache
def _with_only(metrics: tuple[str, ...]) -> object:
    typed_dict: Any = TypedDict  # To mypy it is syntax, which takes no variables.
    return typed_dict("Page", {"metrics": typed_dict("Metrics", dict.fromkeys(metrics, list), total=False)})


def _pages(session: Session, run_id: int, cases: Collection[str] | None) -> Sequence[Row[bytes, bytes]]:
    """Each one's cases and columns, still packed. With `cases`, it may leave out those that have none."""
    pages = select(Blob.data, _PACKED).join_from(ResultPage, Blob).where(ResultPage.run_id == run_id)
    if cases is not None and len(cases) < _TO_FILL_A_PAGE * (
        count := session.get_one(Run, run_id).page_count
    ):
        pages = pages.where(ResultPage.number.in_({spread(case) % count for case in cases}))
    return session.execute(pages).all()


def _results(cases: bytes, columns: bytes, only: Set[str] | None) -> Iterable[CaseResult]:
    if only is None:
        return _whole(unpack(cases), unpack(columns))
    page = recent.unpack(columns)
    return (_result(it, page, row) for row, it in enumerate(recent.unpack(cases)) if it[0] in only)


def _whole(identities: Sequence[Sequence[str]], columns: dict[str, Any]) -> list[CaseResult]:
    """The `_result` of every row, in half the time."""
    metrics: list[dict[str, float]] = [{} for _ in identities]
    for name, column in columns["metrics"].items():
        for its, value in zip(metrics, column, strict=True):
            if value is not None:
                its[name] = value
    outcomes = columns["status"], columns["reason"], columns["code_hash"]
    found = [*map(CaseResult, *zip(*identities, strict=True), *outcomes, metrics)]
    for row, samples in columns["samples"].items():
        found[int(row)].samples = samples
    for row, program_hash in columns.get("program_hash", {}).items():
        found[int(row)].program_hash = program_hash
    return found


def _result(identity: Sequence[str], columns: dict[str, Any], row: int) -> CaseResult:
    case, kind, fingerprint = identity
    metrics = {name: column[row] for name, column in columns["metrics"].items() if column[row] is not None}
    status, reason, code_hash = columns["status"][row], columns["reason"][row], columns["code_hash"][row]
    samples = columns["samples"].get(str(row), {}) if columns["samples"] else {}
    program_hash = columns["program_hash"].get(str(row)) if columns.get("program_hash") else None
    return CaseResult(case, kind, fingerprint, status, reason, code_hash, metrics, samples, (), program_hash)

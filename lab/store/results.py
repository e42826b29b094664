"""Per-case results, stored by column in compressed pages.

A row for each case would take a year of nightlies over java.base to 20 million rows. Here a case's page
is `crc32(name) % page_count`, so one case's history reads one page of each run. A page's names, kinds and
fingerprints seldom change, and are a blob that runs share. The rest is a JSON list for each metric, which
compresses well and lets a new metric in without a migration.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cache
from typing import Any

from sqlalchemy import BigInteger, LargeBinary, func, insert, literal, select, type_coerce
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.store import blobs
from lab.store.columns import pack, unpack
from lab.store.models import Blob, ResultPage, Run

_CASES_A_PAGE = 256


def save(session: Session, run: Run, results: Collection[CaseResult]) -> None:
    run.case_count = len(results)
    run.statuses = dict(Counter(result.status for result in results))
    run.page_count = 1 << (len(results) // _CASES_A_PAGE).bit_length()
    pages: list[list[CaseResult]] = [[] for _ in range(run.page_count)]
    for result in sorted(results, key=lambda result: result.case):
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
    packed = type_coerce(ResultPage.columns, LargeBinary)
    pages = select(Blob.data, packed).join_from(ResultPage, Blob).where(ResultPage.run_id == run_id)
    if only is not None and (count := session.get_one(Run, run_id).page_count):
        pages = pages.where(ResultPage.number.in_({spread(case) % count for case in only}))
    unpacked = ((unpack(cases), unpack(columns)) for cases, columns in session.execute(pages).all())
    return (
        _result(identity, columns, row)
        for cases, columns in unpacked
        for row, identity in enumerate(cases)
        if only is None or identity[0] in only
    )


def names(session: Session, run_ids: Iterable[int]) -> dict[str, int]:
    """Each case of those runs, with the newest of them that has it. No result is unpacked."""
    newest = (
        select(ResultPage.cases_blob, func.max(ResultPage.run_id).label("run_id"))
        .where(ResultPage.run_id.in_(run_ids))
        .group_by(ResultPage.cases_blob)
        .subquery()
    )
    pages = select(Blob.data, newest.c.run_id).join(newest, Blob.digest == newest.c.cases_blob)
    oldest_first = session.execute(pages.order_by(newest.c.run_id))
    return {case: run_id for data, run_id in oldest_first for case, *_ in unpack(data)}


def load_case(session: Session, case: str, run_ids: Iterable[int]) -> dict[int, CaseResult]:
    """One case's result in each of those runs that has it."""
    its_page = ResultPage.number == literal(spread(case), BigInteger) % Run.page_count
    pages = select(Run.id, ResultPage.cases_blob, ResultPage.columns).join_from(Run, ResultPage)

    @cache
    def place(cases_blob: str) -> list[tuple[int, Sequence[str]]]:
        return [(row, it) for row, it in enumerate(unpack(blobs.read(session, cases_blob))) if it[0] == case]

    return {
        run_id: _result(identity, columns, row)
        for run_id, cases_blob, columns in session.execute(pages.where(Run.id.in_(run_ids), its_page))
        for row, identity in place(cases_blob)
    }


def load_values(
    session: Session, run_ids: Iterable[int], metrics: Iterable[str]
) -> dict[str, dict[str, list[float]]]:
    """By metric and case, its values in those runs, newest first. Far quicker than to `load` each."""
    pages = select(ResultPage.cases_blob, ResultPage.columns).where(ResultPage.run_id.in_(run_ids))
    cases = cache(lambda digest: [case for case, *_ in unpack(blobs.read(session, digest))])
    found: dict[str, dict[str, list[float]]] = {metric: defaultdict(list) for metric in metrics}
    for cases_blob, columns in session.execute(pages.order_by(ResultPage.run_id.desc())):
        for metric in found.keys() & columns["metrics"].keys():
            by_case = found[metric]
            for case, value in zip(cases(cases_blob), columns["metrics"][metric], strict=True):
                if value is not None:
                    by_case[case].append(value)
    return found


def spread(case: str) -> int:
    return zlib.crc32(case.encode(errors="backslashreplace"))


def _columns(page: Sequence[CaseResult]) -> dict[str, Any]:
    names = sorted({name for result in page for name in result.metrics})
    return {
        "status": [result.status for result in page],
        "reason": [result.reason for result in page],
        "code_hash": [result.code_hash for result in page],
        "metrics": {name: [result.metrics.get(name) for result in page] for name in names},
        "samples": {row: result.samples for row, result in enumerate(page) if result.samples},
        "program_hash": {row: result.program_hash for row, result in enumerate(page) if result.program_hash},
    }


def _result(identity: Sequence[str], columns: dict[str, Any], row: int) -> CaseResult:
    case, kind, fingerprint = identity
    metrics = {name: column[row] for name, column in columns["metrics"].items() if column[row] is not None}
    status, reason, code_hash = columns["status"][row], columns["reason"][row], columns["code_hash"][row]
    samples = columns["samples"].get(str(row), {})
    program_hash = columns["program_hash"].get(str(row)) if "program_hash" in columns else None
    return CaseResult(case, kind, fingerprint, status, reason, code_hash, metrics, samples, (), program_hash)

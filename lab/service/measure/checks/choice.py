"""Which checks a job gets."""

from random import Random
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis.cases import METHOD, OK
from lab.analysis.checks import batches_of
from lab.checks import calls, naming, suite
from lab.settings import settings
from lab.store import results, summaries
from lab.store.models import Comparison, Job, JobKind, Status

FRESH = "fresh"

_FRESH_SEEDS = range(10**6, 10**12)


class Choice(NamedTuple):
    batches: list[str]
    calls_methods: bool
    notes: list[str]


def for_job(session: Session, job: Job) -> Choice:
    if job.night_id:
        named = batches_of(job.cases or ())
        note = f"This job repeats only checks that failed in job {job.night_id}."
        return Choice([name for name in named if suite.find(name)], calls.BATCH in named, [note])
    is_night = job.kind is JobKind.NIGHT and job.schedule_id is not None
    known = [*suite.BATCHES, calls.BATCH, naming.NAME, *[FRESH] * is_night]
    wanted = _wanted(known)
    batches, notes = [name for name in dict.fromkeys(wanted) if suite.find(name)], []
    if left_out := [name for name in known if name not in wanted]:
        notes.append(f"LAB_CHECKS left out {'all' if left_out == known else ', '.join(left_out)}.")
    if FRESH in wanted and is_night:
        first = Random(f"{job.id} {job.created_at}").choice(_FRESH_SEEDS)
        batches += [*(batch.name for batch in suite.generated(first)), *_still_open(session, job, batches)]
        notes.append(f"Tonight's own seeds start at {first}.")
    return Choice(batches, calls.BATCH in wanted, notes)


def names_methods(job: Job) -> bool:
    return not job.night_id and naming.NAME in _wanted([naming.NAME])


def methods(session: Session, comparison: Comparison) -> dict[str, int]:
    """Those that the patch compiled, with the size of each."""
    compiled = (
        it for it in results.each(session, comparison.candidate_id) if (it.kind, it.status) == (METHOD, OK)
    )
    return dict(sorted((it.case, int(it.metrics.get("bytecode_size", 0))) for it in compiled))


def _wanted(known: list[str]) -> list[str]:
    named = settings().checks.replace(",", " ").split()
    return named + known * ("all" in named)


def _still_open(session: Session, night: Job, chosen: list[str]) -> list[str]:
    """Seeds that have failed run every night until they pass, or a history would seem to have recovered."""
    earlier = select(Job).filter_by(history=night.history, kind=JobKind.NIGHT, status=Status.DONE)
    last = session.scalar(earlier.where(Job.id < night.id).order_by(Job.id.desc()).limit(1))
    found = summaries.read(last.comparisons[0]).checks if last else None
    failing = [name for name, passed in found.passed.items() if not passed] if found else []
    return [name for name in failing if name not in chosen and suite.find(name)]

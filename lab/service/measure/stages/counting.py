"""Judges the time of compiling by instructions. Each side is a shard, and its count stays with its run."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis import counts, experiment
from lab.analysis.comparison import amended
from lab.analysis.counts import Count
from lab.service.catalog import patches, subjects, tolerances
from lab.service.measure import workloads
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.service.measure.stages.timing import timed
from lab.settings import settings
from lab.store import results, summaries
from lab.store.database import get, transaction, upsert
from lab.store.models import Comparison, Job, JobKind, StoredCount
from lab.subjects.contents import identify
from lab.subjects.protocol import counting
from lab.subjects.sandbox.process import SubjectError

_COUNT = TypeAdapter(Count)
_BUDGETS = 10  # Of LAB_TIMING_SECONDS. A count that is cut short is worth nothing, so it gets longer.


class Counting(ComparisonStage):
    name = "count"
    activity = "Counting instructions"
    left_undone = "counted"

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        sides = comparison.base, comparison.candidate
        if (
            settings().counter == "none"
            or not timed(comparison, "count")
            or patches.is_same_compiler(*(side.patch for side in sides))
            or _is_about_the_clock(session, comparison.job)
            or not (sample := _sample(session, comparison))
        ):
            return []
        return [[side.id, sample] for side in sides]

    def perform(self, attempt: Attempt) -> object:
        if not (counter := counting.counter_here()):
            return None
        (run_id, sample), conditions = attempt.shard.cases, counting.conditions(counter)
        key = identify([conditions, sample])
        with transaction() as session:
            run, stored = workloads.read_run(session, run_id), session.get(StoredCount, (run_id, key))
        if not stored:
            deadline = time.monotonic() + _BUDGETS * settings().timing_seconds

            def pulse() -> None:
                attempt.pulse()
                if time.monotonic() > deadline:
                    raise SubjectError(f"That took more than {_BUDGETS} times LAB_TIMING_SECONDS.")

            names = [it.name for it in tolerances.declared(run).values() if it.is_timed_by("count")]
            flags = subjects.kind_of(run.patch.subject).counting_flags or dict.fromkeys(names[:1], ())
            found = counting.count(workloads.of_run(run, attempt.report), sample, flags, counter, pulse)
            with transaction() as session:
                new = upsert(session, StoredCount).values(
                    run_id=run_id, key=key, content=_COUNT.dump_python(found)
                )
                session.execute(new.on_conflict_do_nothing())
        return [key, *conditions]

    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        """What is left unjudged here goes on to pairs."""
        if outputs[0] != outputs[1]:
            job, corpus = comparison.job, comparison.candidate.corpus.label
            job.notices = [*job.notices, f"{corpus} was not counted. Its two sides met unlike workers."]
        elif outputs[0]:
            key, counter, cpu, *_ = outputs[0]
            base, candidate = (
                _COUNT.validate_python(session.get_one(StoredCount, (run, key)).content)
                for run in (comparison.base_id, comparison.candidate_id)
            )
            declared, found = tolerances.declared(comparison.base), []
            for each in timed(comparison, "count"):
                name, tolerance = each.metric.name, each.metric.run_tolerance
                if name in base.instructions.keys() & candidate.instructions.keys():
                    is_the_corpus_s = tolerance != declared[name].run_tolerance
                    limit = tolerance if is_the_corpus_s else counts.TOLERANCE
                    found.append(counts.judge(each, base, candidate, limit, counter, cpu))
            summaries.write(comparison, amended(summaries.read(comparison), found))


def _is_about_the_clock(session: Session, job: Job) -> bool:
    """A trend was seen on the clock. A step of a bisection is judged as the loss that it follows was."""
    if job.kind is not JobKind.STEP or job.night_id is None:
        return job.kind is JobKind.TREND
    whole = (summaries.read(it) for it in get(session, Job, job.night_id).comparisons if it.summary)
    return bool(job.cases) or not any(m.timing and m.timing.counted for it in whole for m in it.metrics)


def _sample(session: Session, comparison: Comparison) -> Sequence[str]:
    """One that the baseline has been counted on, so that it is counted once."""
    base, candidate = (results.load(session, run) for run in (comparison.base_id, comparison.candidate_id))
    metrics = [each.metric for each in timed(comparison, "count")]
    usable = experiment.timed_on_both(base, candidate, metrics)
    stored = session.scalars(select(StoredCount.content).filter_by(run_id=comparison.base_id))
    earlier = (it["cases"] for it in stored if set(it["cases"]) <= set(usable))
    return next(earlier, None) or experiment.sample_to_count([base[case] for case in usable], metrics)

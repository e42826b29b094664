"""Judges the time of compiling by instructions. Each side is a shard, and its count stays with its run."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.analysis import counts, experiment
from lab.analysis.amending import amended
from lab.analysis.counts import Count
from lab.service.catalog import patches, subjects, tolerances
from lab.service.measure import workloads
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.service.measure.stages.timing import both_runs, is_about_the_clock, timed
from lab.settings import settings
from lab.store import summaries
from lab.store.database import transaction, upsert
from lab.store.models import Comparison, StoredCount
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
            or is_about_the_clock(session, comparison.job, "count")
        ):
            return []
        return [[side.id] for side in sides]

    def perform(self, attempt: Attempt) -> object:
        if not ((counter := counting.counter_here()) and (sample := _sample(attempt.comparison_id))):
            return None
        run_id, conditions = attempt.shard.cases[0], counting.conditions(counter)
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
                if (name := each.metric.name) in base.instructions.keys() & candidate.instructions.keys():
                    limit = counts.tolerance_of(each.metric, declared[name])
                    found.append(counts.judge(each, base, candidate, limit, counter, cpu))
            summaries.write(comparison, amended(summaries.read(comparison), found))


def _sample(comparison_id: int) -> Sequence[str]:
    """One that the baseline has been counted on, so that it is counted once."""
    base, candidate = both_runs(comparison_id)
    with transaction() as session:
        comparison = session.get_one(Comparison, comparison_id)
        metrics = [each.metric for each in timed(comparison, "count")]
        stored = select(StoredCount.content).filter_by(run_id=comparison.base_id).order_by(StoredCount.key)
        earlier = [it["cases"] for it in session.scalars(stored)]
    usable = experiment.timed_on_both(base, candidate, metrics)
    fresh = experiment.sample_to_count([base[case] for case in usable], metrics)

    def work(cases: Sequence[str]) -> float:
        return sum(base[case].metrics.get(metric.name, 0) for case in cases for metric in metrics)

    # One that was chosen beside a patch that failed on most cases would show little.
    fitting = (cases for cases in earlier if set(cases) <= set(usable) and work(cases) >= work(fresh) / 2)
    return next(fitting, fresh)

"""Times the programs that each side has compiled, in pairs, with a budget of their own."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis import run_times
from lab.analysis.comparison import amended
from lab.analysis.experiment import Plan
from lab.service.catalog import patches
from lab.service.measure.stages import timing
from lab.service.measure.stages.stage import Attempt
from lab.settings import settings
from lab.store import results, summaries
from lab.store.database import transaction
from lab.store.models import Comparison
from lab.subjects.sandbox import cpu


class Running(timing.Timing):
    name = "run"
    activity = "Timing programs"
    left_undone = "timed running its programs"

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        if not (timed := timing.timed(comparison, "pairs")):
            return []
        metrics, sides = [each.metric for each in timed], (comparison.base, comparison.candidate)
        base, candidate = (results.load(session, run.id) for run in sides)
        long, short = run_times.choose(base, candidate, metrics)
        if not (long or short) or patches.is_same_compiler(*(run.patch for run in sides)):
            timing.declare_unchanged(comparison, timed)
        elif long:
            return [[long, short]]
        else:
            whole = amended(summaries.read(comparison), [], run_times.left_out(metrics, short))
            summaries.write(comparison, whole)
        return []

    def perform(self, attempt: Attempt) -> object:
        long, short = attempt.shard.cases
        with transaction() as session:
            comparison = session.get_one(Comparison, attempt.shard.comparison_id)
            metrics = [each.metric for each in timing.timed(comparison, "pairs")]
            cases = {it.case: it for it in results.each(session, comparison.candidate_id, set(long))}
            plan = Plan(str(comparison.id), metrics, timing.number_of_tests(comparison.job), long, [], cases)
        stopwatch, budget = (
            timing.stopwatch_of(comparison.id, metrics, attempt.pulse),
            settings().timing_seconds,
        )
        with stopwatch.keeping_its_subjects():
            found = run_times.conduct(
                plan, short, timing.with_progress(stopwatch, attempt), budget, cpu.identity()
            )
        return timing.FINDINGS.dump_python(found, mode="json")

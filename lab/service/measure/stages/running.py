"""Judges the time of the programs that each side has compiled. Their pairs have a budget of their own."""

from lab.analysis import counts, run_times
from lab.analysis.experiment import Findings, Plan
from lab.service.catalog import tolerances
from lab.service.measure.stages import timing
from lab.service.measure.stages.stage import Attempt
from lab.settings import settings
from lab.store.database import transaction
from lab.store.models import Comparison
from lab.subjects.sandbox import cpu


class Running(timing.Timing):
    name = "run"
    activity = "Timing programs"
    left_undone = "timed running its programs"
    way = "pairs"

    def judge(self, attempt: Attempt) -> Findings:
        base, candidate = timing.both_runs(attempt.comparison_id)
        with transaction() as session:
            comparison = session.get_one(Comparison, attempt.comparison_id)
            timed, tests = timing.timed(comparison, self.way), timing.number_of_tests(comparison.job)
            metrics = [each.metric for each in timed]
            has_own_metrics = comparison.base.metrics is not None
            may_count = not has_own_metrics and not timing.is_about_the_clock(
                session, comparison.job, self.way
            )
            tolerance = counts.tolerance_of(metrics[0], tolerances.declared(comparison.base)[metrics[0].name])
        if may_count and (found := run_times.by_counts(timed[0], base, candidate, tolerance)):
            return found
        long, short = run_times.choose(base, candidate, metrics)
        if not long:
            return Findings([] if short else timing.unchanged(timed), [], run_times.left_out(metrics, short))
        plan = Plan(str(comparison.id), metrics, tests, long, [], {case: candidate[case] for case in long})
        stopwatch = timing.stopwatch_of(comparison.id, metrics, attempt.pulse)
        with stopwatch.keeping_its_subjects():
            time_pair = timing.with_progress(stopwatch, attempt)
            return run_times.conduct(plan, short, time_pair, settings().timing_seconds, cpu.identity())

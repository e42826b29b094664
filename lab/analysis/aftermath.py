"""What later runs say of a regression: that it is gone, or that they show the same one again.

docs/metrics.md states these rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lab.analysis.cases import OK, CaseResult
from lab.analysis.comparison import compare
from lab.analysis.metrics import Metric, run_totals
from lab.analysis.verdicts import Verdict

Results = Mapping[str, CaseResult]


@dataclass(frozen=True)
class Step:
    """From one run to another."""

    before: Results
    after: Results

    def failures(self) -> set[tuple[str, str]]:
        """Each case that newly fails, and how."""
        _, changes = compare(self.before, self.after, {})
        return {(change.case, change.status) for change in changes if change.status != OK}

    def values(self, metric: Metric) -> dict[str, tuple[Mapping[str, float], Mapping[str, float]]]:
        """The metrics on both sides, of each case that has this one and was not edited."""
        return {
            name: (old.metrics, new.metrics)
            for name, old in self.before.items()
            if (new := self.after.get(name))
            and new.fingerprint == old.fingerprint
            and metric.measured(old.metrics)
            and metric.measured(new.metrics)
        }

    def moves(self, metric: Metric) -> dict[str, tuple[float, float]]:
        key = _key(metric)
        pairs = ((name, old.get(key, 0), new.get(key, 0)) for name, (old, new) in self.values(metric).items())
        return {name: (old, new) for name, old, new in pairs if old != new}

    def past_tolerance(self, metric: Metric) -> set[str | None]:
        """The cases that regress, and None if the total does."""
        shared = self.values(metric)
        before, after = ({name: side[name] for name in shared} for side in (self.before, self.after))
        _, changes = compare(before, after, {metric.name: metric})
        found: set[str | None] = {c.case for c in changes if c.metric and c.verdict is Verdict.REGRESSION}
        old, new = (run_totals([pair[side] for pair in shared.values()], [metric]) for side in (0, 1))
        if old and new and metric.worsening(old[metric.name], new[metric.name]) > metric.run_tolerance:
            found.add(None)
        return found


def has_recovered(step: Step, now: Results, metric: Metric) -> bool:
    """Whether all that regressed is within tolerance again. A case that cannot show it keeps its loss."""
    comparable = Step(step.before, now).values(metric)
    since = Step(step.before, {**step.after, **{name: now[name] for name in comparable}})
    return not step.past_tolerance(metric) & since.past_tolerance(metric)


def has_stopped_failing(step: Step, now: Results, *, same_cases: bool) -> bool:
    failing = {case for case, _ in Step(step.before, now).failures() if same_cases or case in now}
    return not any(case in failing for case, _ in step.failures())


def contains(results: Results, step: Step, metric: Metric) -> bool:
    """Whether a run has the step behind it: most cases that moved are past the middle of their move."""
    key = _key(metric)
    past = [
        (results[name].metrics[key] - old) / (new - old) > 0.5
        for name, (old, new) in step.moves(metric).items()
        if name in results and key in results[name].metrics
    ]
    return 2 * sum(past) > len(past)


def is_accepted(step: Step, accepted: Sequence[Step], metric: Metric) -> bool:
    """Whether a step is no worse than it would be to make accepted changes to its baseline."""
    pending = [each for each in accepted if not contains(step.before, each, metric)]
    choices = [[each] for each in pending] + ([pending] if len(pending) > 1 else [])
    references = (_reference(step.before, choice, metric) for choice in choices)
    return any(not Step(reference, step.after).past_tolerance(metric) for reference in references)


def _reference(base: Results, accepted: Sequence[Step], metric: Metric) -> Results:
    """Where several changes move one case, it takes the worst of them, and not their sum."""
    key, options = _key(metric), dict[str, list[Mapping[str, float]]]()
    for step in accepted:
        for name, (old, new) in step.values(metric).items():
            if name in base and key in base[name].metrics and old.get(key) != new.get(key):
                now = base[name].metrics
                keys = {metric.name, *(metric.parts or ())} & now.keys() & old.keys() & new.keys()
                moved = {each: _moved(now[each], old[each], new[each]) for each in keys}
                options.setdefault(name, []).append({**now, **moved})
    worst = max if metric.better == "lower" else min
    chosen = {name: worst(each, key=lambda metrics: metrics[key]) for name, each in options.items()}
    return {**base, **{name: replace(base[name], metrics=metrics) for name, metrics in chosen.items()}}


def _moved(now: float, old: float, new: float) -> float:
    """By the same amount, or in proportion if the value has grown since."""
    return max(0, now + (new - old) * (max(1, now / old) if old else 1))


def _key(metric: Metric) -> str:
    """The number that tells whether a case moved. Some metrics exist only for a whole run."""
    return metric.parts[0] if metric.parts and metric.aggregate == "mean" else metric.name

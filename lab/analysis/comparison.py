"""Two runs side by side. docs/metrics.md states these rules."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import compress
from math import inf, isnan
from typing import NamedTuple

from lab.analysis import checks, gaps, samples, trades
from lab.analysis.cases import (
    BAILOUT,
    CHECK,
    CRASH,
    FAILED,
    MISSING,
    OK,
    PART,
    PROGRAM,
    TIMEOUT,
    WRONG,
    CaseResult,
)
from lab.analysis.checks import Findings
from lab.analysis.gaps import Gap, GapKind, Pair
from lab.analysis.metrics import Metric, Total
from lab.analysis.verdicts import Verdict, overall

FAILURES = "failures"  # Stands for the cases that newly fail or lose a metric, where a metric's name could.
OTHER_OUTPUT = "its output or exit code differs from the baseline's"

_WORST_FIRST = (WRONG, CRASH, TIMEOUT, FAILED, MISSING, BAILOUT)


class Change(NamedTuple):
    """One difference in one case: a metric moved, or, with no `metric`, its status or its code changed.

    `verdict` is `unchanged` for a difference within the tolerance.
    """

    case: str
    kind: str
    verdict: Verdict
    metric: str | None = None
    base: float | None = None
    candidate: float | None = None
    status: str = OK
    reason: str | None = None


@dataclass(frozen=True)
class Coverage:
    compared: int = 0  # Both sides are `ok`, or a last good result stands in. Totals cover these alone.
    changed: int = 0  # Of those, the ones with any exact difference.
    failed: int = 0  # Newly.
    fixed: int = 0
    still_failing: int = 0
    only_base: int = 0
    only_candidate: int = 0


@dataclass(frozen=True)
class Growth:
    name: str
    share: float  # Of all that grew.


@dataclass(frozen=True)
class Counted:
    """The instructions that each side executed and, for a regression, where more work was done."""

    counter: str
    base: int
    candidate: int
    phases: tuple[Growth, ...] = ()
    functions: tuple[Growth, ...] = ()


@dataclass(frozen=True)
class Timing:
    """What counts, or else pairs of processes, showed of a timed metric, over a sample of the cases."""

    verdict: Verdict  # Of the sample's total, whatever single cases did.
    change: float
    interval: tuple[float, float] | None  # None with too few pairs.
    pairs: int
    cases: int
    cpu: str
    counted: Counted | None = None


@dataclass(frozen=True)
class MetricSummary:
    metric: Metric
    base: Total
    candidate: Total
    verdict: Verdict
    worse: int = 0  # Cases, by any amount.
    better: int = 0
    regressed: int = 0  # Cases, by more than the tolerance.
    timing: Timing | None = None  # With it, `base` and `candidate` are the sample's.
    of_runs: tuple[Total, Total] | None = None  # Once pairs have amended those two: what they were before.
    traded: int = 0  # Cases that grew to cost less, if without them the total is no regression.


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    cases: Coverage
    metrics: list[MetricSummary]
    accepted: tuple[str, ...] = ()  # What would be a regression, were it not accepted or `restored`.
    has_baseline: bool = True
    gaps: tuple[Gap, ...] = ()  # All that was not compared.
    restored: tuple[str, ...] = ()  # Those of `accepted` that only go back to their last good values.
    checks: Findings | None = None
    miscompiled: tuple[str, ...] = ()  # Methods of the corpus.

    def of(self, metric: str) -> MetricSummary | None:
        return next((each for each in self.metrics if each.metric.name == metric), None)

    @property
    def has_failures(self) -> bool:
        """Whether FAILURES is a cause of regression."""
        is_lost = any(gap.verdict is Verdict.REGRESSION for gap in self.gaps)
        return (bool(self.cases.failed) or is_lost) and FAILURES not in self.accepted


def compare(
    base: Mapping[str, CaseResult],
    candidate: Mapping[str, CaseResult],
    metrics: Mapping[str, Metric],
    *,
    same_cases: bool = True,
    base_metrics: Mapping[str, Metric] | None = None,
    lost_is_regression: bool = True,
    last_good: Mapping[str, CaseResult] | None = None,
    only: Collection[str] | None = None,
    varying: Collection[str] = (),
) -> tuple[Summary, list[Change]]:
    """The summary, and every exact difference, in the order of `ranking`.

    `same_cases` says that both sides had the same methods and programs, so that to lose one is to fail.
    `metrics` are the candidate's declarations, and `base_metrics` the baseline's if it has its own.
    `lost_is_regression` says that the patch itself declares and reports them. Then it must keep the
    baseline's, and is judged by those, so that it cannot weaken its own checks.
    `last_good` has earlier results of the cases that are `returning`.
    `only` narrows it to those metrics or, if it is empty, to failures, which lost metrics are among.
    `varying` are programs whose output differs from run to run, and so is not compared.
    """
    left_out = gaps.uncompared(base, candidate, same_cases=same_cases)
    pairs, changes = _pair_up(base, candidate, {row.case for row in left_out}, last_good or {}, varying)
    statuses = Counter(change.verdict for change in changes)

    declared = metrics if base_metrics is None else base_metrics
    loss = Verdict.REGRESSION if lost_is_regression else Verdict.INCONCLUSIVE
    summaries, differences, found_gaps = (
        [],
        list[Change](),
        gaps.of_cases(gaps.with_varying(left_out, varying)),
    )
    lost: dict[str, list[Metric]] = {}
    for name in [name for name in {**metrics, **declared} if not only or name in only]:
        shared = gaps.overlap(name, declared.get(name), metrics.get(name), pairs, loss)
        found_gaps += shared.gaps
        for _, after in shared.lost if lost_is_regression else ():
            lost.setdefault(after.case, []).append(declared[name])
        if shared.both and (only is None or name in only):
            found, moved = _judge_metric((declared if lost_is_regression else metrics)[name], shared.both)
            if (found.base.value, found.candidate.value) != (None, None):
                summaries.append(found)
                differences += moved
    changed = {change.case for change in differences}
    recoded = [b for a, b in pairs if a.code_hash != b.code_hash and b.case not in changed]
    changes += [_failure(candidate[case], MISSING, _lost(its)) for case, its in lost.items()]
    changes += differences
    changes += [Change(b.case, b.kind, Verdict.UNCHANGED, reason="different code") for b in recoded]

    why = Counter(row.why for row in left_out)
    cases = Coverage(
        compared=len(pairs),
        changed=len(changed) + len(recoded),
        failed=statuses[Verdict.REGRESSION],
        fixed=statuses[Verdict.IMPROVEMENT],
        still_failing=why[GapKind.STILL_FAILING] + why[GapKind.CANNOT_RUN],
        only_base=why[GapKind.REMOVED],
        only_candidate=why[GapKind.ADDED],
    )
    summary = _judged(Summary(Verdict.UNCHANGED, cases, summaries, gaps=gaps.merged(found_gaps)))
    return summary, sorted(changes, key=ranking(summary))


def returning(base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult]) -> set[str]:
    """The cases that come back from failing, and the parts that come back with them."""
    failed = (name for name, before in base.items() if before.status != OK)
    back = {name for name in failed if name in candidate and candidate[name].status == OK}
    new_parts = (name for name in candidate.keys() - base.keys() if candidate[name].kind == PART)
    return back | {name for name in new_parts if name.partition(" in ")[2] in back}


def with_returned_parts(
    base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult], last_good: Mapping[str, CaseResult]
) -> dict[str, CaseResult]:
    """The baseline lacks the parts of a case that failed. Their last good results stand in."""
    stand_ins = {name: _stand_in(last_good[name], candidate[name]) for name in last_good.keys() - base.keys()}
    return {**base, **{name: result for name, result in stand_ins.items() if result}}


def alone(results: Mapping[str, CaseResult], metrics: Mapping[str, Metric]) -> Summary:
    """Of a run that has nothing to be compared with: its totals, and no verdict on any."""
    summary, _ = compare(results, results, metrics)
    unjudged = [replace(each, verdict=Verdict.INCONCLUSIVE) for each in summary.metrics]
    verdict = Verdict.ERROR if summary.verdict is Verdict.ERROR else Verdict.INCONCLUSIVE
    return replace(summary, verdict=verdict, metrics=unjudged, has_baseline=False)


def combine(summaries: Sequence[Summary]) -> Summary:
    """Several corpora as one. Each keeps its own verdict, so a large one cannot dilute a small one's loss."""
    by_name: dict[str, list[MetricSummary]] = {}
    for summary in summaries:
        for each in summary.metrics:
            by_name.setdefault(each.metric.name, []).append(each)
    metrics = [
        _most_telling(parts)
        or MetricSummary(
            parts[0].metric,
            Total.of([part.base for part in parts]),
            Total.of([part.candidate for part in parts]),
            overall(part.verdict for part in parts),
            worse=sum(part.worse for part in parts),
            better=sum(part.better for part in parts),
            regressed=sum(part.regressed for part in parts),
        )
        for parts in by_name.values()
    ]
    cases = Coverage(*map(sum, zip(*(astuple(summary.cases) for summary in summaries), strict=True)))
    checked = [summary.checks for summary in summaries if summary.checks]
    all_gaps = gaps.merged(gap for summary in summaries for gap in summary.gaps)
    return Summary(
        _held_back(overall(summary.verdict for summary in summaries), all_gaps),
        cases,
        metrics,
        accepted=tuple(dict.fromkeys(topic for summary in summaries for topic in summary.accepted)),
        has_baseline=any(summary.has_baseline for summary in summaries),
        gaps=all_gaps,
        restored=tuple(dict.fromkeys(topic for summary in summaries for topic in summary.restored)),
        checks=checks.total(checked) if checked else None,
        miscompiled=tuple(dict.fromkeys(method for summary in summaries for method in summary.miscompiled)),
    )


def excused(summary: Summary, *, accepted: Sequence[str] = (), restored: Sequence[str] = ()) -> Summary:
    """Those metrics, or FAILURES, are at an accepted or a last good level, and against it are unchanged."""
    topics = (*summary.accepted, *accepted, *restored)
    metrics = [
        replace(m, verdict=Verdict.UNCHANGED) if m.metric.name in topics else m for m in summary.metrics
    ]
    return _judged(
        replace(summary, metrics=metrics, accepted=topics, restored=(*summary.restored, *restored))
    )


def with_checks(summary: Summary, found: Findings) -> Summary:
    """Each group of failed checks counts as one case, which excusing the other failures did not cover."""
    summary = replace(summary, gaps=gaps.merged([*summary.gaps, *gaps.unchecked(found.broken)]))
    if not found.failures:
        return replace(summary, verdict=_held_back(summary.verdict, summary.gaps), checks=found)
    return replace(
        summary,
        verdict=Verdict.REGRESSION,
        cases=replace(summary.cases, failed=summary.cases.failed + len(found.failures)),
        accepted=tuple(topic for topic in summary.accepted if topic != FAILURES),
        restored=tuple(topic for topic in summary.restored if topic != FAILURES),
        checks=found,
    )


def with_miscompiled(summary: Summary, methods: Iterable[str]) -> Summary:
    return replace(summary, miscompiled=tuple(dict.fromkeys([*methods, *summary.miscompiled])))


def amended(summary: Summary, timed: Iterable[MetricSummary], untimed: Iterable[Gap] = ()) -> Summary:
    """With what counts or pairs have found, and what they left out."""
    found = {each.metric.name: each for each in timed}
    metrics = [
        replace(found[each.metric.name], of_runs=each.of_runs or (each.base, each.candidate))
        if each.metric.name in found
        else each
        for each in summary.metrics
    ]
    verdict = overall([summary.verdict, *(each.verdict for each in metrics)])
    return replace(
        summary,
        verdict=_held_back(verdict, summary.gaps),
        metrics=metrics,
        gaps=gaps.merged([*summary.gaps, *untimed]),
    )


def _most_telling(parts: Sequence[MetricSummary]) -> MetricSummary | None:
    """Intervals do not add up, so one corpus speaks for all. Unchanged, only if every one is."""
    order = [Verdict.REGRESSION, Verdict.IMPROVEMENT, Verdict.INCONCLUSIVE, Verdict.UNCHANGED]
    return min(parts, key=lambda part: order.index(part.verdict)) if any(p.timing for p in parts) else None


def _pair_up(
    base: Mapping[str, CaseResult],
    candidate: Mapping[str, CaseResult],
    left_out: set[str],
    last_good: Mapping[str, CaseResult],
    varying: Collection[str],
) -> tuple[list[Pair], list[Change]]:
    """The cases whose metrics can be compared, and a row for each that newly fails or stopped failing."""
    pairs, rows = [], []
    for name in {**base, **candidate}:
        if name in left_out:
            continue
        if (after := candidate.get(name)) is None:
            rows.append(_failure(base[name], MISSING, "the subject no longer lists this case"))
            continue
        if after.status != OK:
            rows.append(_failure(after, after.status, after.reason))
            continue
        was = base[name].status
        before = base[name] if was == OK else _stand_in(last_good.get(name), after)
        if before and after.kind == PROGRAM and before.code_hash != after.code_hash:
            if name not in varying:
                rows.append(_failure(after, WRONG, OTHER_OUTPUT))
                continue
            after = replace(after, code_hash=before.code_hash)
        if before:
            pairs.append((before, after))
        if was != OK:
            rows.append(Change(name, after.kind, Verdict.IMPROVEMENT, reason=f"was: {was}"))
    return pairs, rows


def _stand_in(good: CaseResult | None, now: CaseResult) -> CaseResult | None:
    """None if the case was edited since. A metric that went in the meantime is not this patch's loss."""
    if good is None or (good.status, good.fingerprint) != (OK, now.fingerprint):
        return None
    return replace(good, metrics={name: value for name, value in good.metrics.items() if name in now.metrics})


def _failure(case: CaseResult, status: str, reason: str | None) -> Change:
    return Change(case.case, case.kind, Verdict.REGRESSION, status=status, reason=reason)


def _lost(metrics: Iterable[Metric]) -> str:
    return f"the subject no longer reports {', '.join(f'{each.name} ({each.unit})' for each in metrics)}"


def _judge_metric(metric: Metric, pairs: Sequence[Pair]) -> tuple[MetricSummary, list[Change]]:
    if metric.ignores_same_code:
        pairs = [(a, a if _is_same_code(a, b) else b) for a, b in pairs]
    moved = list(_moved(metric, pairs)) if metric.kind != "timed" else []
    summary = _summarize(metric, pairs, moved)
    if metric.may_buy_speed and summary.verdict is Verdict.REGRESSION:
        return _less_trades(summary, pairs, moved)
    if (
        metric.is_of_compiled_code
        and summary.verdict is Verdict.IMPROVEMENT
        and trades.interprets_more(pairs)
    ):
        return replace(summary, verdict=Verdict.INCONCLUSIVE), moved
    return _beyond_noise(summary, pairs, moved) if metric.kind == "noisy" else (summary, moved)


def _is_same_code(before: CaseResult, after: CaseResult) -> bool:
    """A program's hash is of what it printed, and says nothing of its code."""
    return bool(after.code_hash) and before.code_hash == after.code_hash and after.kind != PROGRAM


def _moved(metric: Metric, pairs: Iterable[Pair]) -> Iterator[Change]:
    for before, after in pairs:
        base, candidate = before.metrics.get(metric.name), after.metrics.get(metric.name)
        if base != candidate and base is not None and candidate is not None:
            yield Change(
                after.case, after.kind, case_verdict(metric, base, candidate), metric.name, base, candidate
            )


def _summarize(metric: Metric, pairs: Sequence[Pair], moved: Sequence[Change]) -> MetricSummary:
    base = metric.total([before.metrics for before, _ in pairs])
    candidate = metric.total([after.metrics for _, after in pairs])
    if metric.kind == "timed":
        return MetricSummary(metric, base, candidate, Verdict.INCONCLUSIVE)
    regressed = sum(change.verdict is Verdict.REGRESSION for change in moved)
    worse = sum(_worsening(change, metric) > 0 for change in moved)
    verdict = Verdict.REGRESSION if regressed else total_verdict(metric, base.value, candidate.value)
    return MetricSummary(metric, base, candidate, verdict, worse, len(moved) - worse, regressed)


def _less_trades(
    summary: MetricSummary, pairs: Sequence[Pair], moved: list[Change]
) -> tuple[MetricSummary, list[Change]]:
    """Judge a regression again, without the cases that grew in order to cost less."""
    traded = trades.for_speed(metric := summary.metric, pairs)
    # A method still has a limit. A program's length only ever stood for its cost.
    rows = [
        row._replace(verdict=Verdict.UNCHANGED) if row.case in traded and row.kind == PROGRAM else row
        for row in moved
    ]
    rest = _summarize(metric, [(a, a if b.case in traded else b) for a, b in pairs], rows)
    if rest.verdict is Verdict.REGRESSION:
        return summary, moved
    return replace(summary, verdict=Verdict.UNCHANGED, regressed=0, traded=len(traded)), rows


def _beyond_noise(
    as_if_exact: MetricSummary, pairs: Sequence[Pair], moved: Sequence[Change]
) -> tuple[MetricSummary, list[Change]]:
    """Keep of a noisy metric's differences only those that its samples bear out."""
    metric = as_if_exact.metric
    tested = [(a, b) for a, b in pairs if not (metric.ignores_same_code and _is_same_code(a, b))]
    taken = {b.case: (a.samples_of(metric.name), b.samples_of(metric.name)) for a, b in tested}
    p = samples.p_values(list(taken.values()))
    discovered = set(compress(taken, samples.discoveries(p)))
    real = [change for change in moved if change.case in discovered]
    verdicts = {change.verdict if change.case in discovered else _doubted(change.verdict) for change in moved}
    total = total_verdict(metric, as_if_exact.base.value, as_if_exact.candidate.value)
    shift = samples.shift_of_sum(list(taken.values()))
    is_borne_out = shift * ((as_if_exact.candidate.value or 0) - (as_if_exact.base.value or 0)) > 0
    verdicts.add(total if is_borne_out else _doubted(total))
    if any(map(isnan, p)):
        verdicts.add(Verdict.INCONCLUSIVE)
    verdict = overall(verdicts)
    if verdict is Verdict.UNCHANGED and Verdict.INCONCLUSIVE in verdicts:
        verdict = Verdict.INCONCLUSIVE
    return replace(_summarize(metric, pairs, real), verdict=verdict), real


def _doubted(verdict: Verdict) -> Verdict:
    return verdict if verdict is Verdict.UNCHANGED else Verdict.INCONCLUSIVE


def case_verdict(metric: Metric, base: float | None, candidate: float | None) -> Verdict:
    if base is None or candidate is None or abs(candidate - base) < metric.case_minimum:
        return Verdict.UNCHANGED
    return _judge(metric.worsening(base, candidate), metric.case_tolerance)


def total_verdict(metric: Metric, base: float | None, candidate: float | None) -> Verdict:
    if base is None or candidate is None:
        return Verdict.INCONCLUSIVE
    if is_below_floor(metric, base, candidate):
        return Verdict.UNCHANGED
    return _judge(metric.worsening(base, candidate), metric.run_tolerance)


def is_below_floor(metric: Metric, base: float, candidate: float) -> bool:
    """Near zero, a noisy total moves by percentages that mean nothing. An exact difference is real."""
    return metric.kind == "noisy" and abs(candidate - base) < metric.case_minimum


def _judge(worsening: float, tolerance: float) -> Verdict:
    if abs(worsening) <= tolerance:
        return Verdict.UNCHANGED
    return Verdict.REGRESSION if worsening > 0 else Verdict.IMPROVEMENT


def _judged(summary: Summary) -> Summary:
    verdict = Verdict.REGRESSION if summary.has_failures else _verdict(summary.cases, summary.metrics)
    return replace(summary, verdict=_held_back(verdict, summary.gaps))


def _held_back(verdict: Verdict, found: Iterable[Gap]) -> Verdict:
    """Some gaps allow no pass."""
    passes = verdict in (Verdict.IMPROVEMENT, Verdict.UNCHANGED)
    doubted = any(gap.verdict is Verdict.INCONCLUSIVE for gap in found)
    return Verdict.INCONCLUSIVE if passes and doubted else verdict


def _verdict(cases: Coverage, metrics: Sequence[MetricSummary]) -> Verdict:
    if not cases.compared and not cases.fixed:
        return Verdict.ERROR
    noisy = {each.verdict for each in metrics if each.metric.kind == "noisy"}
    if noisy == {Verdict.INCONCLUSIVE} and not cases.fixed:
        moved = (each.verdict for each in metrics if each.verdict is not Verdict.UNCHANGED)
        return overall(moved)
    at_least = Verdict.IMPROVEMENT if cases.fixed else Verdict.UNCHANGED
    return overall([at_least, *(each.verdict for each in metrics)])


def _worsening(change: Change, metric: Metric) -> float:
    return metric.worsening(change.base or 0, change.candidate or 0)


def ranking(summary: Summary) -> Callable[[Change], tuple[int, float, str]]:
    """The key that sorts rows: all that caused a verdict, gravest first, and then the other moves."""
    by_name = {each.metric.name: each for each in summary.metrics}
    moved_totals: dict[str, set[Verdict]] = {}
    for each in summary.metrics:
        metric = each.metric
        if total_verdict(metric, each.base.value, each.candidate.value) is each.verdict:
            # A mean of another metric over some of the cases has no rows but that one's.
            rows = metric.parts[0] if metric.parts and metric.aggregate == "mean" else metric.name
            moved_totals.setdefault(rows, set()).add(each.verdict)

    def key(row: Change) -> tuple[int, float, str]:
        if row.status != OK:
            gravity = _WORST_FIRST.index(row.status) + (row.kind == CHECK) / 2  # After the corpus's own.
            return 0 if summary.has_failures else 3, gravity, row.case
        if (found := by_name.get(row.metric or "")) is None:
            return (4, -inf, row.case) if row.verdict == Verdict.IMPROVEMENT else (6, 0, row.case)
        worsening = _worsening(row, found.metric)
        if row.verdict == Verdict.REGRESSION:
            return 3 if row.metric in summary.accepted else 1, -worsening, row.case
        towards = Verdict.REGRESSION if worsening > 0 else Verdict.IMPROVEMENT
        if towards in moved_totals.get(found.metric.name, ()):
            share = abs((row.candidate or 0) - (row.base or 0)) / (abs(found.base.amount) or 1)
            if found.base.is_logarithm:
                share = abs(worsening) / (found.base.weight or 1)
            return 2 if worsening > 0 else 4, -share, row.case
        return (5, worsening, row.case) if row.verdict == Verdict.IMPROVEMENT else (6, -worsening, row.case)

    return key

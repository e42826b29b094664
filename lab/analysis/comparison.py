"""Two runs side by side. docs/metrics.md states these rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from math import isnan

from lab.analysis import gaps, samples, trades
from lab.analysis.cases import MISSING, OK, PART, PROGRAM, WRONG, CaseResult, whole_of
from lab.analysis.gaps import GapKind, Pair
from lab.analysis.metrics import Metric
from lab.analysis.ranking import ranking
from lab.analysis.summary import Change, Coverage, MetricSummary, Summary, judged
from lab.analysis.verdicts import Verdict, case_verdict, strictly, total_verdict

OTHER_OUTPUT = "its output or exit code differs from the baseline's"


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
    summaries, differences = [], list[Change]()
    found_gaps = gaps.of_cases(gaps.with_varying(left_out, varying))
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
    summary = judged(Summary(Verdict.UNCHANGED, cases, summaries, gaps=gaps.merged(found_gaps)))
    return summary, sorted(changes, key=ranking(summary))


def returning(base: Mapping[str, CaseResult], candidate: Mapping[str, CaseResult]) -> set[str]:
    """The cases that come back from failing, and the parts that come back with them."""
    failed = (name for name, before in base.items() if before.status != OK)
    back = {name for name in failed if name in candidate and candidate[name].status == OK}
    new_parts = (name for name in candidate.keys() - base.keys() if candidate[name].kind == PART)
    return back | {name for name in new_parts if whole_of(name) in back}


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
    if metric.kind == "noisy":
        return _beyond_noise(metric, pairs)
    moved = list(_moved(metric, pairs)) if metric.kind != "timed" else []
    summary = _summarize(metric, pairs, moved)
    if summary.verdict is Verdict.REGRESSION and metric.may_buy_speed:
        return _less_trades_for_speed(summary, pairs, moved)
    if summary.verdict is Verdict.IMPROVEMENT:
        if metric.is_of_compiled_code and trades.interprets_more(pairs):
            return replace(summary, verdict=Verdict.INCONCLUSIVE), moved
        if metric.may_buy_speed:
            return _less_trades_for_size(summary, pairs, moved)
    return summary, moved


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
    worse = sum(change.worsening(metric) > 0 for change in moved)
    verdict = Verdict.REGRESSION if regressed else total_verdict(metric, base.value, candidate.value)
    return MetricSummary(metric, base, candidate, verdict, worse, len(moved) - worse, regressed)


def _less_trades_for_speed(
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


def _less_trades_for_size(
    summary: MetricSummary, pairs: Sequence[Pair], moved: list[Change]
) -> tuple[MetricSummary, list[Change]]:
    """Judge an improvement again, without the cases that may have paid for it in speed."""
    dearer = trades.for_size(summary.metric, pairs)
    rest = _summarize(summary.metric, [(a, a if b.case in dearer else b) for a, b in pairs], moved)
    if rest.verdict is Verdict.IMPROVEMENT:
        return summary, moved
    rows = [row._replace(verdict=Verdict.UNCHANGED) if row.case in dearer else row for row in moved]
    return replace(summary, verdict=Verdict.UNCHANGED, dearer=len(dearer)), rows


def _beyond_noise(metric: Metric, pairs: Sequence[Pair]) -> tuple[MetricSummary, list[Change]]:
    """Keep of a noisy metric's differences only those that its samples bear out."""
    name = metric.name
    tested = [(a, b) for a, b in pairs if not _is_same_code(a, b)] if metric.ignores_same_code else pairs
    taken = [(a.samples_of(name), b.samples_of(name)) for a, b in tested]
    p = samples.p_values(taken)
    is_real = samples.discoveries(p)
    real = [*_moved(metric, compress(tested, is_real.tolist()))]
    doubted = compress(tested, (~is_real).tolist())
    as_if_exact = {case_verdict(metric, a.metrics.get(name), b.metrics.get(name)) for a, b in doubted}
    verdicts = {change.verdict for change in real} | {*map(_doubted, as_if_exact)}
    summary = _summarize(metric, pairs, real)
    base, candidate = summary.base.value, summary.candidate.value
    total = total_verdict(metric, base, candidate)
    rise = (candidate or 0) - (base or 0)
    is_borne_out = total is Verdict.UNCHANGED or samples.shift_of_sum(taken) * rise > 0
    verdicts.add(total if is_borne_out else _doubted(total))
    if any(map(isnan, p.tolist())):
        verdicts.add(Verdict.INCONCLUSIVE)
    return replace(summary, verdict=strictly(verdicts)), real


def _doubted(verdict: Verdict) -> Verdict:
    return verdict if verdict is Verdict.UNCHANGED else Verdict.INCONCLUSIVE

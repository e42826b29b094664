"""Runs the patch's compiled code against an oracle: docs/checks.md.

A shard has one batch of generated checks, by its name, or some of the corpus's methods, with their sizes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy.orm import Session

from lab.analysis import checks
from lab.analysis.amending import with_checks, with_miscompiled
from lab.analysis.cases import CHECK, CRASH, FAILED
from lab.analysis.checks import Failure, Findings
from lab.analysis.ranking import ranking
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.checks import calls, judging, suite
from lab.checks.kernels import batched
from lab.service.catalog import subjects
from lab.service.measure import workloads
from lab.service.measure.checks import choice
from lab.service.measure.checks.sides import Side
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.store import summaries
from lab.store.database import transaction
from lab.store.models import Comparison
from lab.subjects.kinds.kind import Capability
from lab.wording.checks import account

OLDER_ORACLE = "The patch is the installed compiler, so the baseline's interpreter was the oracle."
OWN_ORACLE = "Where the baseline could not be the oracle, the patch's own interpreter was."

_METHODS_A_SHARD = 500
_FINDINGS = TypeAdapter(Findings)


class Checking(ComparisonStage):
    name = "check"
    activity = "Checking"
    left_undone = "checked in full"
    needs = Capability.CHECK

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        chosen = choice.for_job(session, comparison.job)
        methods = choice.methods(session, comparison) if chosen.calls_methods else {}
        shards: list[list[Any]] = [[dict(some)] for some in batched(methods.items(), _METHODS_A_SHARD)]
        # Generated checks depend on no corpus, so a job's first comparison has them for all.
        shards += [[name] for name in chosen.batches if comparison is comparison.job.comparisons[0]]
        if not shards:
            self.conclude(session, comparison, [])
        return shards

    def perform(self, attempt: Attempt) -> object:
        with transaction() as session:
            comparison = session.get_one(Comparison, attempt.comparison_id)
            base = workloads.read_run(session, comparison.base_id)
        patch, baseline = (Side.of(run, attempt.pulse) for run in (attempt.run, base))
        installed = Side(subjects.kind_of(attempt.run.patch.subject).oracle(), attempt.pulse)
        judge = partial(_judge, attempt, patch, baseline)
        # A lab that runs from the checkout in which the patch was made would let it agree with itself.
        if installed.launch.source_hash == patch.launch.source_hash != baseline.launch.source_hash:
            found = _by_older_oracle(judge, Side(baseline.launch, attempt.pulse), installed)
        else:
            found = judge(installed)
        return _FINDINGS.dump_python(found, mode="json")

    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        self.conclude_in_part(session, comparison, outputs, [])

    def conclude_in_part(
        self, session: Session, comparison: Comparison, outputs: Sequence[Any], lost: Sequence[list[Any]]
    ) -> None:
        """What the other shards found still counts, but nothing passes with a part missing."""
        broken = [calls.BATCH if isinstance(work, dict) else work for [work] in lost]
        left_out = Findings(notes=choice.for_job(session, comparison.job).notes, broken=broken)
        found = checks.regrouped(checks.total([*map(_FINDINGS.validate_python, outputs), left_out]))
        called = [it.source for it in found.failures if calls.FAMILY in it.families and not it.is_crash]
        summary = with_miscompiled(with_checks(summaries.read(comparison), found), called)
        summaries.write(comparison, summary)
        if found.failures:
            rows = [*summaries.changes(comparison), *map(_row, found.failures)]
            comparison.changes = sorted(rows, key=ranking(summary))


def _judge(attempt: Attempt, patch: Side, baseline: Side, oracle: Side) -> Findings:
    [work] = attempt.shard.cases
    if isinstance(work, dict):
        corpus = workloads.classes_of(attempt.run.corpus)
        testers = (partial(side.make_calls, corpus) for side in (patch, baseline))
        found = calls.judge(work, oracle.invent_calls(corpus, list(work)), *testers)
        return checks.of_batch(calls.BATCH, found)
    batch = suite.find(work)
    assert batch
    found = judging.judge(batch, patch.run_programs, baseline.run_programs, oracle.run_programs)
    return checks.of_batch(batch.name, found)


def _by_older_oracle(judge: Callable[[Side], Findings], older: Side, installed: Side) -> Findings:
    found = judge(older)
    if not found.checked and not found.failures and (second := judge(installed)).checked:
        return replace(second, notes=[*second.notes, OWN_ORACLE])
    if found.inherited:  # Where both compilers differ from the older interpreter, it may be what is wrong.
        second = judge(installed)
        found = replace(
            found, inherited=second.inherited, passed=found.passed if found.failures else second.passed
        )
    return replace(found, notes=[*found.notes, OLDER_ORACLE])


def _row(failure: Failure) -> Change:
    status = CRASH if failure.is_crash else FAILED
    return Change(failure.check, CHECK, Verdict.REGRESSION, status=status, reason=account(failure))

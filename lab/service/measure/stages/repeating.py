"""Runs a program again under the baseline, before the patch is blamed for another output."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis import gaps
from lab.analysis.cases import OK
from lab.analysis.comparison import OTHER_OUTPUT
from lab.service.measure import workloads
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.store import results, summaries
from lab.store.models import Comparison
from lab.subjects.protocol.conversation import Conversation
from lab.subjects.protocol.measuring import output_hash

# A race may show in one run of many. All programs are run once, and then in rounds while there is time.
_ROUNDS = 30
_SECONDS = 10


class Repeating(ComparisonStage):
    name = "repeat"
    activity = "Running programs again"
    left_undone = "searched for programs whose output varies"
    may_acquit = True

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        differing = {row.case for row in summaries.changes(comparison) if row.reason == OTHER_OUTPUT}
        if not differing:
            return []
        now = {it.case: it for it in results.each(session, comparison.candidate_id, differing)}
        before = (it for it in results.each(session, comparison.base_id, differing) if it.status == OK)
        programs = [[it.case, it.code_hash, it.runs_as(now[it.case])] for it in before]
        return [programs] if programs else []

    def perform(self, attempt: Attempt) -> list[str]:
        sides = workloads.of_comparison(attempt.comparison_id)
        deadline, exit_codes = time.monotonic() + _SECONDS, dict[str, int]()
        steady = {case: printed for case, printed, is_same_code in attempt.shard.cases if not is_same_code}
        with Conversation(*sides[0], attempt.pulse) as base:
            for _ in range(_ROUNDS):
                for case, printed in list(steady.items()):
                    if (again := base.measure(case)).status == OK and output_hash(again) != printed:
                        exit_codes[case] = again.exit_code
                        del steady[case]
                if time.monotonic() > deadline:
                    break
        # Whatever a program prints, it must still end as it did.
        with Conversation(*sides[1], attempt.pulse) as patch:
            now = {case: patch.measure(case) for case in exit_codes}
        alike = [case for case, it in now.items() if (it.status, it.exit_code) == (OK, exit_codes[case])]
        return alike + [case for case, _, is_same_code in attempt.shard.cases if is_same_code]

    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        [varying] = outputs
        comparison.uncompared = gaps.with_varying(comparison.uncompared or [], varying)

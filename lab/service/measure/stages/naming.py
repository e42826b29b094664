"""Names the miscompiled method of each wrong program: docs/checks.md. A shard has one program."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy.orm import Session

from lab.analysis.amending import with_miscompiled
from lab.analysis.cases import CRASH, OK, PROGRAM, TIMEOUT, WRONG, CaseResult
from lab.analysis.summary import Change
from lab.checks import naming
from lab.checks.naming import Culprit, NotFound
from lab.errors import LabError
from lab.service.measure import workloads
from lab.service.measure.checks import choice
from lab.service.measure.stages.stage import Attempt, ComparisonStage
from lab.settings import settings
from lab.store import results, summaries
from lab.store.database import transaction
from lab.store.models import Comparison
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol import measuring
from lab.subjects.protocol.conversation import Conversation, SubjectUnusable
from lab.subjects.protocol.messages import Case
from lab.subjects.source.flags import switches_to_turn_off
from lab.wording.checks import blame
from lab.wording.reasons import gist

MAX_PROGRAMS = 20

_PATIENCE = 2  # A whole search may take this many times as long as a case.
_EVERY_METHOD = "-XX:ProfileStartThreshold=0"


class Naming(ComparisonStage):
    name = "name"
    activity = "Finding the miscompiled method"
    left_undone = "searched for a miscompiled method"
    needs = Capability.CHECK

    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        wrong = [row.case for row in summaries.changes(comparison) if _is_wrong(row)]
        is_wanted = wrong and summaries.read(comparison).has_failures and choice.names_methods(comparison.job)
        return [[program] for program in wrong[:MAX_PROGRAMS] if is_wanted]

    def perform(self, attempt: Attempt) -> object:
        [program] = attempt.shard.cases
        with transaction() as session:
            base_id = session.get_one(Comparison, attempt.comparison_id).base_id
            base = results.load_case(session, program, [base_id])[base_id]
        try:
            return {"program": program, "culprit": asdict(culprit_of(attempt, base))}
        except (NotFound, LabError) as error:
            return {"program": program, "why": gist(str(error))}

    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        culprits = {it["program"]: Culprit(**it["culprit"]) for it in outputs if "culprit" in it}
        why = {it["program"]: it.get("why") for it in outputs}

        def named(row: Change) -> Change:
            if found := culprits.get(row.case):
                return row._replace(reason=f"{blame(**asdict(found))}: {row.reason}")
            cause = why.get(row.case, f"only {MAX_PROGRAMS} programs are searched")
            return row._replace(reason=f"no method is named, since {cause}: {row.reason}")

        comparison.changes = [named(row) if _is_wrong(row) else row for row in summaries.changes(comparison)]
        methods = [method for found in culprits.values() for method in found.methods]
        summaries.write(comparison, with_miscompiled(summaries.read(comparison), methods))


def _is_wrong(row: Change) -> bool:
    return row.kind == PROGRAM and row.status in (WRONG, CRASH)


def culprit_of(attempt: Attempt, base: CaseResult) -> Culprit:
    """`base` is the baseline's result for a program that the attempt's run gets wrong."""
    run, case = attempt.run, Case(case=base.case, kind=PROGRAM)
    launch, workload = workloads.of_run(run, attempt.report)
    expected = workloads.expected_output(run, case.case)
    deadline = time.monotonic() + _PATIENCE * settings().case_seconds

    def under(flags: Sequence[str]) -> Conversation:
        return Conversation(launch, replace(workload, flags=flags), attempt.pulse)

    def is_right(flags: list[str]) -> bool:
        try:
            with under(flags) as subject:
                result = measuring.result_of(case, measuring.ask(subject, case), expected)
        except SubjectUnusable:
            if flags[-1] in switches:  # Such as the only collector, which cannot be turned off.
                return False
            raise
        if result.status == TIMEOUT or time.monotonic() > deadline:
            raise NotFound("the search took too long")
        return result.status == OK and (base.status != OK or result.code_hash == base.code_hash)

    with under([*run.patch.flags, _EVERY_METHOD]) as subject:
        ran = _methods_in(subject.profile(case.case))
    switches = switches_to_turn_off(run.patch.flags, workloads.source_of(run.patch))
    return naming.search(ran, run.patch.flags, switches, is_right)


def _methods_in(profile: bytes) -> list[str]:
    try:
        return [*json.loads(profile)["methods"].keys()]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise NotFound("its profile cannot be read") from None

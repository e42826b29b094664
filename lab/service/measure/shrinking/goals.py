"""What a case shows that can be shrunk."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from lab.analysis import checks
from lab.analysis.cases import BAILOUT, CHECK, CRASH, METHOD, OK, OSR, PROGRAM, WRONG, CaseResult
from lab.analysis.metrics import Metric
from lab.analysis.summary import Summary
from lab.analysis.verdicts import Verdict, case_verdict
from lab.errors import LabError, NotFound
from lab.service.measure import runs
from lab.store import results, summaries
from lab.store.models import Comparison
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol.probing import failed

_PREFERRED = "code_size"


class Goal(NamedTuple):
    case: str
    kind: str
    status: str = OK  # Under the patch.
    reason: str | None = None
    base: CaseResult | None = None
    metric: Metric | None = None  # One that got worse, if the case did not fail.
    is_beyond_tolerance: bool = False

    @property
    def symptom(self) -> str:
        """How that of a test must begin. A check has kept too little of a crash to say more."""
        if self.metric:
            return self.metric.name
        return (
            self.status
            if self.status == WRONG or not self.reason
            else failed(self.status, self.reason).symptom
        )


def goal_of(session: Session, comparison: Comparison, case: str) -> Goal:
    """It raises LabError to say why there is none."""
    job, sides, summary = comparison.job_id, [comparison.base, comparison.candidate], summary_of(comparison)
    if checks.parts_of(case):
        for failure in summary.checks.failures if summary.checks else ():
            if failure.check == case:
                return Goal(case, CHECK, CRASH if failure.is_crash else WRONG)
        raise NotFound(f"Job {job} lists no failed check {case!r}.")
    found = results.load_case(session, case, [run.id for run in sides])
    if not found:
        raise NotFound(f"Job {job} has no result for {case!r}.")
    base, candidate = (found.get(run.id) for run in sides)
    if not base or not candidate or base.status != OK:
        raise LabError(
            f"{case} cannot be shrunk, since it must pass under the baseline and run under the patch."
        )
    if goal := goal_in(summary, base, candidate):
        return goal
    raise LabError(
        f"{case} shows nothing to shrink in job {job}. The lab shrinks a wrong program, a failed check, "
        "and a method that crashes the compiler, is refused by it, or gets worse code."
    )


def summary_of(comparison: Comparison) -> Summary:
    """It raises LabError if no case of the comparison can be shrunk."""
    job = comparison.job_id
    if not all(runs.can(run, Capability.CHECK) for run in (comparison.base, comparison.candidate)):
        raise LabError(
            f"Only the built-in JIT's cases can be shrunk, and job {job} measured another subject."
        )
    if comparison.summary is None or not comparison.has_changes:
        raise LabError(f"Job {job} has no results for single cases.")
    return summaries.read(comparison)


def goal_in(summary: Summary, base: CaseResult, candidate: CaseResult) -> Goal | None:
    if base.status != OK:
        return None
    goal = Goal(candidate.case, candidate.kind, candidate.status, candidate.reason, base)
    if candidate.kind == PROGRAM:
        is_other_output = candidate.status == OK and candidate.code_hash != base.code_hash
        return goal._replace(status=WRONG) if is_other_output else goal if candidate.status != OK else None
    if candidate.kind not in (METHOD, OSR):
        return None
    if candidate.status != OK:
        return goal if candidate.status in (CRASH, BAILOUT) else None
    worse = []
    for metric in (each.metric for each in summary.metrics if each.metric.kind == "exact"):
        old, new = base.metrics.get(metric.name), candidate.metrics.get(metric.name)
        if old is not None and new is not None and metric.worsening(old, new) > 0:
            is_regression = case_verdict(metric, old, new) is Verdict.REGRESSION
            worse.append(goal._replace(metric=metric, is_beyond_tolerance=is_regression))
    return max(worse, key=_urgency, default=None)


def _urgency(goal: Goal) -> tuple[bool, bool]:
    return bool(goal.metric and goal.metric.name == _PREFERRED), goal.is_beyond_tolerance

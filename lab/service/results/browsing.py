"""Looking into a job: one of its comparisons, what that left out, and one case in full."""

import sys

from sqlalchemy.orm import Session

from lab.analysis import gaps
from lab.analysis.cases import CaseResult
from lab.analysis.gaps import GapKind, Uncompared
from lab.analysis.verdicts import Verdict
from lab.errors import NotFound
from lab.service import paging
from lab.service.measure import runs
from lab.store import results
from lab.store.models import Comparison, Job


def comparison_of(job: Job, corpus: str | None) -> Comparison:
    """The job's comparison over that corpus, or with no name the one that has the worst verdict."""
    named = [each for each in job.comparisons if not corpus or each.candidate.corpus.name == corpus]
    if not named:
        raise NotFound(f"Job {job.id} did not measure a corpus {corpus!r}.")
    return min(named, key=lambda each: list(Verdict).index(each.verdict or Verdict.ERROR))


def uncompared(
    session: Session,
    comparison: Comparison,
    *,
    why: GapKind | None = None,
    page: int = 1,
    size: int = sys.maxsize,
) -> paging.Page[Uncompared]:
    """The cases that are on one side only, or fail on both."""
    rows = comparison.uncompared
    if rows is None and comparison.has_changes:  # Release 0.1 only counted them.
        sides = (results.load(session, run) for run in (comparison.base_id, comparison.candidate_id))
        rows = gaps.uncompared(*sides, same_cases=runs.have_same_cases(comparison))
    return paging.of_list(
        [Uncompared(case, GapKind(its)) for case, its in rows or [] if why in (None, its)], page, size
    )


def both_sides(
    session: Session, comparison: Comparison, case: str
) -> tuple[CaseResult | None, CaseResult | None]:
    """A case under the baseline and under the patch."""
    measured = [run.id for run in (comparison.base, comparison.candidate) if run.page_count]
    found = results.load_case(session, case, measured)
    if not found:
        raise NotFound(f"Job {comparison.job_id} has no result for {case!r}.")
    return found.get(comparison.base_id), found.get(comparison.candidate_id)

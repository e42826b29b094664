"""A short history for a new lab. These are ordinary jobs, measured like any other."""

import difflib
import re
from collections.abc import Iterable

from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service.catalog import corpora, patches, subjects
from lab.service.jobs import submission
from lab.service.results import history
from lab.store.models import Job, JobKind, Priority
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.kinds.kind import HEAD, Draft
from lab.subjects.source.tree import FOLDER, Source

_NO_PRUNING = "-XX:-ProfileExceptionHandlers"
_SINGLE_PASS = "-XX:FrequencyEstimator=single-pass"
_NAIVE = "-XX:VerifyStrategy=naive"
_STEPS: tuple[tuple[str, list[str]], ...] = (
    (
        "Demo: a naive verifier, no handler pruning, single-pass frequencies",
        [_NAIVE, _NO_PRUNING, _SINGLE_PASS],
    ),
    ("Demo: verify only what each step has changed", [_NO_PRUNING, _SINGLE_PASS]),
    ("Demo: prune exception handlers that were never entered", [_SINGLE_PASS]),
    ("Demo: iterate block frequencies to a fixpoint", []),
)
_HARMFUL = "Demo: a harmful patch, which turns handler profiling off"


def drafts() -> list[tuple[str, Draft]]:
    """Each with its title."""
    _, kind = subjects.open_kind(DEFAULT_SUBJECT)
    head = kind.resolve(HEAD)
    assert head.source
    steps = [(title, kind.with_flags(head, flags)) for title, flags in _STEPS]
    return [*steps, (_HARMFUL, kind.with_diff(head, _harmful_diff(head.source)))]


def queue(session: Session, steps: Iterable[tuple[str, Draft]]) -> None:
    subject, corpus = subjects.find(session, DEFAULT_SUBJECT), corpora.latest(session, corpora.BUNDLED)
    before = None
    for title, draft in steps:
        # The harmful patch is measured first, so that a newcomer soon has an alert to look at. Last comes
        # the naive verifier, which is slow.
        is_slow = _NAIVE in (*draft.flags, *(before.flags if before else ()))
        patch = patches.store(session, subject.id, draft)
        job = Job(
            kind=JobKind.NIGHT,
            title=title,
            patch=patch,
            baseline=before or patch,
            has_baseline=before is not None,
            priority=Priority.BACKGROUND + (title == _HARMFUL) - is_slow,
            history=history.DEMO,
        )
        submission.measure(session, job, [corpus])
        before = patch


def _harmful_diff(source: Source) -> str:
    """Made from the source at hand, so that it goes on applying as the compiler changes."""
    old = source.files["flags.toml"].decode()
    new = re.sub(r"(\[ProfileExceptionHandlers\][^\[]*?default = )true", r"\1false", old)
    if new == old:
        raise LabError("ProfileExceptionHandlers is not on by default.")
    path = f"{FOLDER}/flags.toml"
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))

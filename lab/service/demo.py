"""A short history for a new lab. These are ordinary jobs, measured like any other."""

import difflib
import re

from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service import corpora, history, jobs, patches
from lab.store.models import Priority
from lab.subjects.source import FOLDER, Source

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


def queue(session: Session) -> None:
    head = patches.at_revision(patches.HEAD)
    steps = [(title, head.with_flags(flags)) for title, flags in _STEPS]
    steps.append((_HARMFUL, head.with_diff(_harmful_diff(head.source))))
    chosen = [corpora.latest(session, corpora.BUNDLED)]
    before = None
    for title, draft in steps:
        # The harmful patch is measured first, so that a newcomer soon has an alert to look at. Last comes
        # the naive verifier, which is slow.
        is_slow = _NAIVE in (*draft.flags, *(before.flags if before else ()))
        priority = Priority.BACKGROUND + (title == _HARMFUL) - is_slow
        patch = patches.store(session, draft)
        jobs.enqueue(
            session, patch, before or patch, chosen, title=title, priority=priority, history=history.DEMO
        )
        before = patch


def _harmful_diff(source: Source) -> str:
    """Made from the source at hand, so that it goes on applying as the compiler changes."""
    old = source.files["flags.toml"].decode()
    new = re.sub(r"(\[ProfileExceptionHandlers\][^\[]*?default = )true", r"\1false", old)
    if new == old:
        raise LabError("ProfileExceptionHandlers is not on by default.")
    path = f"{FOLDER}/flags.toml"
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))

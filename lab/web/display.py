"""What templates use to turn values into words."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from flask import g
from jinja2 import Environment

from lab.analysis.metrics import Metric
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.service.catalog import tolerances
from lab.service.jobs import reports, submission
from lab.service.jobs.progress import Queue
from lab.service.records import ACTIVE, Job, Role, utcnow
from lab.service.results import comparisons
from lab.service.results.differences import BIN_EDGES, Bin
from lab.web import access, addresses
from lab.web.database import db
from lab.wording import checks, gaps, timings
from lab.wording.numbers import count, noun_for, show, show_change, show_difference, show_timing
from lab.wording.reasons import gist, without_cache_paths


class Look(NamedTuple):
    tone: str  # A class of lab.css.
    icon: str  # One of Bootstrap's.


_LOOKS = {
    Look("worse", "exclamation-triangle-fill"): ("regression", "open", "not isolated", "cannot run"),
    Look("worse", "x-octagon-fill"): ("error", "failed", "crash", "timeout", "wrong", "missing", "bailout"),
    Look("better", "check-circle-fill"): ("improvement", "recovered", "ok"),
    Look("unsure", "eye-fill"): ("acknowledged",),
    Look("neutral", "check-circle"): ("unchanged", "accepted", "done", "better"),
    Look("neutral", "question-circle"): ("inconclusive",),
    Look("neutral", "exclamation-circle"): ("worse",),
    Look("neutral", "shield-lock"): ("bubblewrap", "Landlock"),
    Look("busy", "hourglass-split"): ("queued",),
    Look("busy", "play-circle-fill"): ("running",),
}
_SECONDS_IN = {"day": 86400, "hour": 3600, "minute": 60}
_DIFF_MARKS = {"+++": "hunk", "---": "hunk", "@@": "hunk", "+": "added", "-": "removed"}


def equip(templates: Environment) -> None:
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.filters.update(
        ago=ago,
        bin_label=bin_label,
        checked=comparisons.checked,
        checks=comparisons.checks,
        counted=count,
        describe_gap=gaps.describe,
        diff_mark=diff_mark,
        gist=gist,
        grouped="{:,}".format,
        noun=noun_for,
        outcome=outcome,
        notices=reports.notices,
        progress=lambda job: queue().progress(job),
        why_uncompared=gaps.why,
        timing_methods=lambda summary: timings.methods(
            {it.metric.title: it.timing for it in summary.metrics}
        ),
        without_cache_paths=without_cache_paths,
    )
    templates.globals.update(
        ACTIVE=ACTIVE,
        NOTHING_CHECKED=checks.NOTHING,
        Role=Role,
        can_be_measured=submission.can_be_measured,
        here=addresses.here,
        is_offered=access.is_offered,
        look=look,
        may=access.may,
        metrics_of=tolerances.declared,
        own_address=addresses.own_address,
        show=show,
        show_change=show_change,
        show_difference=show_difference,
        show_timing=show_timing,
        tone_of=tone_of,
        verdict_of=verdict_of,
        way_back=addresses.way_back,
        visitor=access.visitor,
    )


def queue() -> Queue:
    """One for each request, however many jobs its page lists."""
    shared: Queue = g.setdefault("queue", Queue(db()))
    return shared


def look(word: str) -> Look:
    return next((look for look, words in _LOOKS.items() if word in words), Look("neutral", "dash-circle"))


def outcome(job: Job) -> str:
    return job.verdict or job.status


def tone_of(metric: Metric, base: float | None, candidate: float | None) -> str:
    """For a difference that is real. Noise gets no colour."""
    if base is None or candidate is None or base == candidate:
        return "neutral"
    return "worse" if metric.worsening(base, candidate) > 0 else "better"


def verdict_of(row: Change, metrics: Mapping[str, Metric]) -> str:
    """A difference within the tolerance is still worse or better."""
    if row.verdict is Verdict.UNCHANGED and (metric := metrics.get(row.metric or "")):
        return tone_of(metric, row.base, row.candidate)
    return row.verdict


def bin_label(bin: Bin) -> str:
    limit = next((edge for edge in BIN_EDGES if edge > bin.least), None)
    span = f"{bin.least * 100:g} to {limit:.0%}" if limit else f"{bin.least:.0%} or more"
    return f"{'up' if bin.rose else 'down'} {span}"


def ago(moment: datetime) -> str:
    seconds = (utcnow() - moment).total_seconds()
    for unit, length in _SECONDS_IN.items():
        if abs(seconds) >= length:
            span = count(int(abs(seconds) // length), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now" if seconds > 0 else "within a minute"


def diff_mark(line: str) -> str:
    return next((mark for start, mark in _DIFF_MARKS.items() if line.startswith(start)), "")

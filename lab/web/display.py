"""What templates use to turn values into words."""

import re
import shlex
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote, urlencode

from flask import g, request
from jinja2 import Environment

from lab.analysis.metrics import Metric
from lab.analysis.summary import Change
from lab.analysis.verdicts import Verdict
from lab.service.catalog import tolerances
from lab.service.jobs import reports, submission
from lab.service.jobs.progress import Queue
from lab.service.records import ACTIVE, Corpus, Job, Role, utcnow
from lab.service.results import comparisons
from lab.service.results.browsing import BIN_EDGES, Bin
from lab.web import access
from lab.web.database import db
from lab.wording import checks, gaps, timings
from lab.wording.numbers import count, show, show_change, show_difference, show_timing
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
        here=here,
        is_offered=access.is_offered,
        look=look,
        may=access.may,
        metrics_of=tolerances.declared,
        own_address=own_address,
        show=show,
        show_change=show_change,
        show_difference=show_difference,
        show_timing=show_timing,
        tone_of=tone_of,
        verdict_of=verdict_of,
        way_back=way_back,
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


def here(anchor: str | None = None, **changed: object) -> str:
    """This page's address with some of its query changed. It goes back to page 1 unless told otherwise."""
    query = {**request.args.to_dict(), "page": None, **changed}
    return f"?{urlencode({k: v for k, v in query.items() if v})}{f'#{anchor}' if anchor else ''}"


def own_address(anchor: str | None = None) -> str:
    if "own_address" not in g:  # Each row of a list asks for it.
        g.own_address = request.script_root + quote(request.path) + here(page=request.args.get("page"))
    return f"{g.own_address}{f'#{anchor}' if anchor else ''}"


def way_back() -> str | None:
    """The list that led to this page. Anyone can write such a link, so only a path in the lab is taken."""
    back = request.args.get("back", "")
    return back if re.fullmatch(r"/\w[!-~]*", back) else None


def command_for(job: Job, corpus: Corpus, case: str) -> str:
    """What measures this one case again. The job's page offers the diffs under those file names."""
    words = ["lab", "compare", "--corpus", corpus.name, "--method", case]
    words += ["--subject", job.patch.subject.name]
    for option, revision in (("--rev", job.patch.revision), ("--base", job.baseline.revision)):
        words += [option, revision] if revision else []
    words += ["--diff", f"job-{job.id}.diff"] if job.patch.diff_blob else []
    words += ["--base-diff", f"job-{job.id}-baseline.diff"] if job.baseline.diff_blob else []
    words += [f"--flag={flag}" for flag in job.patch.flags]
    words += [f"--base-flag={flag}" for flag in job.baseline.flags]
    return shlex.join(words)

"""What templates use to turn values into words."""

import shlex
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from flask import request
from jinja2 import Environment

from lab.analysis.comparison import count
from lab.analysis.metrics import Metric, show_change
from lab.analysis.reasons import gist, without_cache_paths
from lab.service import jobs, runs
from lab.service.browsing import BIN_EDGES, Bin
from lab.store.columns import utcnow
from lab.store.models import ACTIVE, BUILT_IN_SUBJECT, Corpus, Job, Role
from lab.web import access
from lab.web.database import db


class Look(NamedTuple):
    tone: str  # A class of lab.css.
    icon: str  # One of Bootstrap's.


_LOOKS = {
    Look("worse", "exclamation-triangle-fill"): ("regression", "open", "not isolated"),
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
        counted=count,
        diff_mark=diff_mark,
        gist=gist,
        grouped="{:,}".format,
        outcome=outcome,
        progress=lambda job: jobs.progress(db(), job),
        without_cache_paths=without_cache_paths,
    )
    templates.globals.update(
        ACTIVE=ACTIVE,
        Role=Role,
        difference=difference,
        here=here,
        look=look,
        may=access.may,
        metrics_of=runs.metrics,
        show_change=show_change,
        tone_of=tone_of,
        visitor=access.visitor,
    )


def look(word: str) -> Look:
    return next((look for look, words in _LOOKS.items() if word in words), Look("neutral", "dash-circle"))


def outcome(job: Job) -> str:
    return job.verdict or job.status


def tone_of(metric: Metric, base: float | None, candidate: float | None) -> str:
    """For a difference that is real. Noise gets no colour."""
    if base is None or candidate is None or base == candidate:
        return "neutral"
    return "worse" if metric.worsening(base, candidate) > 0 else "better"


def difference(metric: Metric, base: float, candidate: float) -> str:
    if metric.unit == "ratio":
        return f"{(candidate - base) * 100:+.3g} points"
    return ("+" if candidate > base else "") + metric.show(candidate - base)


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


def command_for(job: Job, corpus: Corpus, case: str) -> str:
    """What measures this one case again. The job's page offers the diff under that file name."""
    words = ["lab", "compare", "--corpus", corpus.name, "--method", case]
    built_in = job.patch.subject == BUILT_IN_SUBJECT
    words += [] if built_in else ["--subject", job.patch.subject]
    for option, revision in (("--rev", job.patch.revision), ("--base", job.baseline.revision)):
        words += [option, revision[:12] if built_in else revision] if revision else []
    words += ["--diff", f"job-{job.id}.diff"] if job.patch.diff_blob else []
    words += [f"--flag={flag}" for flag in job.patch.flags]
    words += [f"--base-flag={flag}" for flag in job.baseline.flags]
    return shlex.join(words)

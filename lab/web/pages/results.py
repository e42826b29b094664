"""What a job found: its progress, then its comparison, and each case in full."""

import shlex

from flask import Blueprint, Response, render_template, request

from lab.analysis.gaps import GapKind
from lab.analysis.summary import Change, MetricSummary, Summary
from lab.analysis.verdicts import Verdict
from lab.errors import NotFound
from lab.service import paging
from lab.service.catalog import patches, tolerances
from lab.service.jobs import lists, reports
from lab.service.nightly import bisections, nights
from lab.service.records import ACTIVE, Comparison, Corpus, Job
from lab.service.results import browsing, cases, comparisons, differences, history, shrinks
from lab.service.results.differences import Order
from lab.service.triage import alerts
from lab.web import charts, downloads
from lab.web.addresses import is_reversed, page_number, search_text
from lab.web.breakdowns import Program
from lab.web.causes import Cause
from lab.web.database import db
from lab.web.display import queue, verdict_of

pages = Blueprint("results", __name__, url_prefix="/jobs/<int:job_id>")

DIFF_LINES = 2000


@pages.get("")
def job(job_id: int) -> str:
    comparison = _comparison(job_id)
    job = comparison.job
    shown = {
        "job": job,
        "alert": alerts.for_job(db(), job) if job.verdict in (Verdict.REGRESSION, Verdict.ERROR) else None,
        "bisection": reports.bisection(db(), job),
        "is_unexamined": nights.is_unexamined(job),
        "can_be_bisected": bisections.is_possible(job),
        "diff": (patches.diff_text(db(), job.patch) or "").splitlines(),
        "diff_lines": DIFF_LINES,
    }
    summary = comparisons.summary(comparison)
    if summary is None and job.status in ACTIVE:
        return render_template(
            "job/running.html", ahead=queue().position(job) - 1, logs=queue().logs(job), **shown
        )
    if summary is None:
        return render_template("job/job.html", **shown)
    if not job.has_baseline:
        return render_template("job/first.html", comparison=comparison, summary=summary, **shown)
    focus = _focus(summary)
    return render_template(
        "job/comparison.html",
        comparison=comparison,
        summary=summary,
        focus=focus,
        bins=differences.distribution(comparison, focus.metric.name) if focus else [],
        unmoved=cases.without_difference(db(), comparison, search_text(), request.args.get("metric")),
        changes=_changes(comparison, page=page_number(), size=paging.PAGE_SIZE),
        **shown,
    )


@pages.get("/case")
def case(job_id: int) -> str:
    comparison, name = _comparison(job_id), request.args.get("name", "")
    job, corpus = comparison.job, comparison.candidate.corpus
    base, candidate = browsing.both_sides(db(), comparison, name)
    told_by = history.nearest(db(), job, corpus.name)
    series = history.case_series(db(), told_by, corpus.name, name) if told_by else []
    return render_template(
        "job/case.html",
        job=job,
        corpus=corpus,
        name=name,
        metrics=tolerances.declared(comparison.candidate),
        base=base,
        candidate=candidate,
        moved=differences.estimated(comparison, name),
        command=_command_for(job, corpus, name),
        can_be_shrunk=shrinks.is_possible(comparison, base, candidate),
        cause=Cause.ask_for(comparison, base, candidate),
        program=Program.ask_for(comparison, base, candidate),
        history=told_by,
        charts=charts.charts(corpus.name, series),
    )


@pages.get("/compiled")
def compiled(job_id: int) -> str:
    """A method as a program compiled it, which may be a library's, and no case."""
    comparison, name = _comparison(job_id), request.args.get("name", "")
    method, number = request.args.get("method", ""), request.args.get("compilation", type=int)
    program = Program.named(comparison, name)
    return render_template(
        "job/compiled.html",
        job=comparison.job,
        corpus=comparison.candidate.corpus,
        program=program,
        method=method,
        cause=program.ask_for_method(method, number),
    )


@pages.get("/uncompared")
def uncompared(job_id: int) -> str:
    comparison, why = _comparison(job_id), request.args.get("why", type=GapKind)
    page = browsing.uncompared(db(), comparison, why=why, page=page_number(), size=paging.PAGE_SIZE)
    return render_template(
        "job/uncompared.html", job=comparison.job, corpus=comparison.candidate.corpus, page=page
    )


@pages.get("/changes.csv")
def export(job_id: int) -> Response:
    comparison = _comparison(job_id)
    metrics = tolerances.declared(comparison.candidate)
    rows = (
        (row.case, row.kind, verdict_of(row, metrics), *row[3:], *differences.movement(row))
        for row in _changes(comparison).items
    )
    return downloads.table([(*Change._fields, Order.DIFFERENCE, Order.CHANGE), *rows], f"job-{job_id}")


@pages.get("/diff")
def diff(job_id: int) -> Response:
    if text := patches.diff_text(db(), lists.find(db(), job_id).patch):
        return downloads.file(text, "text/plain", f"job-{job_id}.diff")
    raise NotFound(f"Job {job_id} has no diff.")


@pages.get("/baseline-diff")
def baseline_diff(job_id: int) -> Response:
    if text := patches.diff_text(db(), lists.find(db(), job_id).baseline):
        return downloads.file(text, "text/plain", f"job-{job_id}-baseline.diff")
    raise NotFound(f"The baseline of job {job_id} has no diff.")


def _comparison(job_id: int) -> Comparison:
    return browsing.comparison_of(lists.find(db(), job_id), request.args.get("corpus"))


def _changes(comparison: Comparison, **which: int) -> paging.Page[Change]:
    return differences.of(
        comparison,
        metric=request.args.get("metric"),
        search=search_text(),
        order=request.args.get("order", Order.WORST, type=Order),
        reverse=is_reversed(),
        **which,
    )


def _focus(summary: Summary) -> MetricSummary | None:
    """The metric whose distribution is shown: the one asked for, or else the one that matters most."""
    return max(
        (each for each in summary.metrics if each.worse or each.better),
        key=lambda each: (
            each.metric.name == request.args.get("metric"),
            each.verdict is summary.verdict,
            each.worse + each.better,
        ),
        default=None,
    )


def _command_for(job: Job, corpus: Corpus, case: str) -> str:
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

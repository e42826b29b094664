"""A case being cut down to a small test, and that test."""

import shlex

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from lab.service.jobs import lists
from lab.service.results import browsing, shrinks
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest
from lab.web.addresses import way_back
from lab.web.database import db

pages = Blueprint("shrinks", __name__, url_prefix="/jobs/<int:job_id>/shrink")


@pages.get("")
def show(job_id: int) -> str:
    report = shrinks.report(db(), job_id, _wanted())
    command = ["lab", "shrink", str(job_id), report.case, "--corpus", report.corpus, "--output", "shrunk"]
    job = lists.find(db(), job_id)
    corpus = browsing.comparison_of(job, report.corpus).candidate.corpus
    return render_template(
        "job/shrink.html", job=job, corpus=corpus, report=report, command=shlex.join(command)
    )


@pages.post("")
def start(job_id: int) -> Response:
    return _shown(shrinks.start(db(), job_id, _wanted()))


@pages.post("/cancel")
def cancel(job_id: int) -> Response:
    return _shown(shrinks.cancel(db(), job_id, _wanted()))


def _wanted() -> ShrinkRequest:
    return ShrinkRequest(name=request.args.get("name", ""), corpus=request.args.get("corpus"))


def _shown(report: ShrinkReport) -> Response:
    db().commit()
    page = url_for(".show", job_id=report.job, corpus=report.corpus, name=report.case, back=way_back())
    return redirect(page, 303)

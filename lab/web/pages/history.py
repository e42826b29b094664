"""Each metric over a history's patches."""

from flask import Blueprint, Response, render_template, request

from lab.errors import NotFound
from lab.service import paging
from lab.service.results import history
from lab.web import charts, downloads
from lab.web.addresses import page_number
from lab.web.database import db

pages = Blueprint("history", __name__)


@pages.get("/history/<name>/<corpus>.csv")
def export(name: str, corpus: str) -> Response:
    if not (points := history.series(db(), name, corpus)):
        raise NotFound("That history has no finished job yet.")
    metrics = sorted({metric for point in points for metric in point.totals})
    headings = ["job", "run", "submitted", "title", "patch", "corpus_version", "verdict", *metrics]
    rows = (
        [
            p.job_id,
            p.run_id,
            p.at.isoformat(),
            p.title,
            p.patch,
            p.corpus_version,
            p.verdict,
            *map(p.totals.get, metrics),
        ]
        for p in points
    )
    return downloads.table([headings, *rows], "history")


@pages.get("/history")
def index() -> str:
    known = history.names(db())
    name, corpus = request.args.get("name"), request.args.get("corpus")
    chosen = next((each for each in known if name in (None, each[0]) and corpus in (None, each[1])), None)
    if chosen is None and (name or corpus):
        raise NotFound("That history has no finished job yet.")
    points = history.series(db(), *chosen) if chosen else []
    drawn = charts.of_totals(chosen[1], points) if chosen else []
    page = paging.of_list(points[::-1], page_number(), paging.PAGE_SIZE)
    return render_template("history.html", known=known, chosen=chosen, points=points, page=page, charts=drawn)

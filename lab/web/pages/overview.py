"""The front page: is anything wrong, and since when?"""

from flask import Blueprint, render_template

from lab.analysis.metrics import METRICS
from lab.service.jobs import lists
from lab.service.ops import status
from lab.service.results import history
from lab.service.triage import alerts
from lab.web import charts
from lab.web.database import db

pages = Blueprint("overview", __name__)

ROWS = 8
HISTORIES = 3
POINTS = 30
ALWAYS_SHOWN = ("pruning_rate", "code_size", "freq_accuracy", "verify_time")


@pages.get("/")
def front() -> str:
    # What a nightly found comes before people's trials of their own patches.
    unresolved = sorted(
        alerts.unresolved(db()), key=lambda alert: bool(alert.job and not history.of_job(alert.job))
    )
    histories = history.names(db())
    trends = {each: drawn for each in histories[:HISTORIES] if (drawn := _trends(*each))}
    return render_template(
        "front.html",
        alerts=unresolved,
        rows=ROWS,
        status=status.status(db()),
        trends=trends,
        other_histories=[each for each in histories if each not in trends],
        jobs=lists.recent(db(), with_quiet=False, size=ROWS).items,  # A bisection's steps would fill it.
    )


def _trends(name: str, corpus: str) -> list[charts.Chart]:
    every = charts.of_totals(corpus, history.series(db(), name, corpus, limit=POINTS))
    return [
        each
        for each in every
        if each.metric.name in ALWAYS_SHOWN
        or each.points[-1].metrics != METRICS  # Another subject's own.
        or (each.standing and each.standing.worse)
    ]

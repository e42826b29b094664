"""The front page: is anything wrong, and since when?"""

from flask import Blueprint, render_template

from lab.service import alerts, history, jobs, status
from lab.web import charts
from lab.web.database import db

pages = Blueprint("overview", __name__)

ROWS = 8
HISTORIES = 3
POINTS = 30
HEADLINE_METRICS = (
    "pruning_rate",
    "code_size",
    "freq_accuracy",
    "verify_checks",
    "verify_time",
    "compile_time",
)


@pages.get("/")
def front() -> str:
    trends = {
        (name, corpus): charts.of_totals(corpus, history.series(db(), name, corpus, limit=POINTS))
        for name, corpus in history.names(db())[:HISTORIES]
    }
    # What a nightly found comes before people's trials of their own patches.
    unresolved = sorted(alerts.unresolved(db()), key=lambda alert: bool(alert.job and not alert.job.history))
    return render_template(
        "front.html",
        alerts=unresolved,
        rows=ROWS,
        headline_metrics=HEADLINE_METRICS,
        status=status.status(db()),
        trends=trends,
        jobs=jobs.recent(db(), size=ROWS).items,
    )

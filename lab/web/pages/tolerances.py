"""A corpus's tolerances."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from lab.analysis.metrics import significant
from lab.service.catalog import corpora, tolerances
from lab.service.catalog.tolerances import LARGEST, Limits
from lab.service.records import Role
from lab.web.access import needs
from lab.web.database import db

pages = Blueprint("tolerances", __name__, url_prefix="/corpora/<name>/tolerances")


@pages.get("")
def index(name: str) -> str:
    return render_template(
        "tolerances.html",
        corpus=corpora.latest(db(), name),
        metrics=list(tolerances.metrics_of(db(), name).values()),
        defaults=tolerances.defaults(db(), name),
        largest=100 * LARGEST,
    )


@pages.post("")
@needs(Role.ADMIN)
def save(name: str) -> ResponseReturnValue:
    limits = None if "reset" in request.form else _typed_limits()
    metric = tolerances.save(db(), name, request.form.get("metric", ""), limits)
    db().commit()
    flash(f"Jobs that end from now on use these tolerances for {metric.title}.", "success")
    return redirect(url_for(".index", name=name))


def _typed_limits() -> Limits:
    try:
        run, case, minimum = (float(request.form.get(key, "")) for key in ("run", "case", "minimum"))
        return Limits(
            run_tolerance=significant(run / 100), case_tolerance=significant(case / 100), case_minimum=minimum
        )
    except ValueError:
        raise BadRequest(
            f"Give percentages from 0 to {100 * LARGEST:,}, and a minimum of 0 or more."
        ) from None

"""A corpus's tolerances."""

import re
from collections.abc import Mapping

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from wtforms import StringField

from lab.analysis.metrics import Metric, significant
from lab.errors import LabError
from lab.service.catalog import corpora, tolerances
from lab.service.catalog.tolerances import LARGEST, Limits
from lab.service.records import Role
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Table, refusal_shown_in

pages = Blueprint("tolerances", __name__, url_prefix="/corpora/<name>/tolerances")

COLUMNS = {"run": "Total", "case": "One case", "minimum": "and at least"}

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


@pages.get("")
def index(name: str) -> str:
    metrics = tolerances.metrics_of(db(), name)
    return _page(name, metrics, _table(metrics))


@pages.post("")
@needs(Role.ADMIN)
def save(name: str) -> ResponseReturnValue:
    if "seen" not in request.form:
        return _save_one_row(name)
    metrics = tolerances.metrics_of(db(), name)
    form = _table(metrics)
    if form.validate_on_submit():
        with refusal_shown_in(form):
            reset = request.form.getlist("reset")
            edited = [each for each in metrics if any(f"{it}-{each}" in form.edited for it in COLUMNS)]
            typed = {each: _row(form, metrics[each]) for each in edited if each not in reset}
            return _save(name, {**typed, **dict.fromkeys(reset)})
    return _page(name, metrics, form)


def _save_one_row(name: str) -> ResponseReturnValue:
    """For a post that names its metric."""
    try:
        limits = None if "reset" in request.form else _limits(*(request.form.get(it, "") for it in COLUMNS))
    except LabError as error:
        raise BadRequest(str(error)) from None
    return _save(name, {request.form.get("metric", ""): limits})


def _save(name: str, rows: Mapping[str, Limits | None]) -> ResponseReturnValue:
    saved = ", ".join(tolerances.save(db(), name, metric, limits).title for metric, limits in rows.items())
    db().commit()
    told = f"Jobs that end from now on use these tolerances for {saved}." if saved else "Nothing was changed."
    flash(told, "success")
    return redirect(url_for(".index", name=name))


def _page(name: str, metrics: Mapping[str, Metric], form: Table) -> str:
    corpus, defaults = corpora.latest(db(), name), tolerances.defaults(db(), name)
    return render_template(
        "tolerances.html",
        corpus=corpus,
        metrics=[*metrics.values()],
        defaults=defaults,
        form=form,
        columns=COLUMNS,
    )


def _table(metrics: Mapping[str, Metric]) -> Table:
    """Its fields are text, since a browser's field for numbers may drop a comma in silence."""
    fields, stored = {}, {}
    for metric in metrics.values():
        values = 100 * metric.run_tolerance, 100 * metric.case_tolerance, metric.case_minimum
        for (column, label), value in zip(COLUMNS.items(), values, strict=True):
            fields[f"{column}-{metric.name}"] = StringField(f"{metric.title}: {label}")
            stored[f"{column}-{metric.name}"] = f"{value:.12g}"
    return Table.of(fields, stored)


def _row(form: Table, metric: Metric) -> Limits:
    try:
        return _limits(*(form.text(f"{column}-{metric.name}") for column in COLUMNS))
    except LabError as error:
        raise LabError(f"Nothing was saved, because of the row for {metric.title}. {error}") from None


def _limits(*typed: str) -> Limits:
    try:
        run, case, minimum = map(_number, typed)
        return Limits(
            run_tolerance=significant(run / 100), case_tolerance=significant(case / 100), case_minimum=minimum
        )
    except ValueError:
        raise LabError(f"Give percentages from 0 to {100 * LARGEST}, and a minimum of 0 or more.") from None


def _number(text: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text := text.strip()):
        raise LabError(
            f"{text} could be {text.replace(',', '')} or {text.replace(',', '.')}. Write one of those."
        )
    return float(text.replace(",", "."))

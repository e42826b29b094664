"""Alerts, and what people decide about them."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest

from lab.service.records import AlertState
from lab.service.triage import alerts
from lab.web import access
from lab.web.api.schemas import LONGEST_NOTE, Decision
from lab.web.database import db
from lab.web.pages.forms import page_number

pages = Blueprint("alerts", __name__, url_prefix="/alerts")


@pages.get("")
def index() -> str:
    state = request.args.get("state", type=AlertState)
    page = alerts.recent(db(), state=state, page=page_number())
    return render_template("alerts.html", page=page, states=AlertState, chosen=state)


@pages.post("/<int:alert_id>")
def decide(alert_id: int) -> ResponseReturnValue:
    try:
        decision = Decision.model_validate({key: request.form.get(key, "") for key in ("state", "note")})
    except ValidationError:
        raise BadRequest(f"Choose a state, and keep the note within {LONGEST_NOTE:,} characters.") from None
    alert = alerts.set_state(
        db(), alert_id, AlertState(decision.state), note=decision.note, user=access.user()
    )
    db().commit()
    flash(f"The alert is now {alert.state}.", "success")
    return redirect(url_for("results.job", job_id=alert.job_id) if alert.job_id else url_for(".index"))

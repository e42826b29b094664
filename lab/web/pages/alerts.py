"""Alerts, and what people decide about them."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from lab.errors import LabError
from lab.service.records import AlertState
from lab.service.triage import alerts
from lab.web import access
from lab.web.addresses import page_number
from lab.web.api.schemas import LONGEST_NOTE
from lab.web.database import db
from lab.web.pages.forms import back_to_form

pages = Blueprint("alerts", __name__, url_prefix="/alerts")

_CHOICES = set(AlertState) - {AlertState.RECOVERED}


@pages.get("")
def index() -> str:
    state = request.args.get("state", type=AlertState)
    page = alerts.recent(db(), state=state, page=page_number())
    return render_template("alerts.html", page=page, states=AlertState, chosen=state)


@pages.post("/<int:alert_id>")
def decide(alert_id: int) -> ResponseReturnValue:
    """With no state, this saves the note alone."""
    state, note, user = request.form.get("state"), request.form.get("note", ""), access.user()
    if state not in (None, *_CHOICES) or len(note) > LONGEST_NOTE:
        raise BadRequest(f"Choose a state, and keep the note within {LONGEST_NOTE:,} characters.")
    try:
        if state:
            seen = request.form.get("events_seen", type=int)
            alert = alerts.set_state(
                db(), alert_id, AlertState(state), note=note, user=user, events_seen=seen
            )
        elif note.strip():
            alert = alerts.add_note(db(), alert_id, note, user)
        else:
            raise LabError("Nothing was saved. Type a note, or choose a state.")
    except LabError as refusal:
        return back_to_form(refusal)
    db().commit()
    flash(f"The alert is now {alert.state}." if state else "Your note is saved.", "success")
    return redirect(url_for("results.job", job_id=alert.job_id) if alert.job_id else url_for(".index"))

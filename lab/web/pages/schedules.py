"""Nightly runs."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, IntegerField, StringField
from wtforms.validators import InputRequired, NumberRange, Optional

from lab.service.nightly import outlook, schedules
from lab.service.nightly.backfills import MAX_COMMITS
from lab.service.nightly.schedules import ScheduleRequest
from lab.service.records import Role
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Checkboxes, Form, corpus_choices, refusal_shown_in, subject_field
from lab.web.posting.questions import confirm

pages = Blueprint("schedules", __name__, url_prefix="/schedules")


class ScheduleForm(Form):
    name = StringField("Name", [InputRequired()], description="Its history has this name too.")
    cron = StringField(
        "When",
        [InputRequired()],
        description="Cron, such as <code>0 2 * * mon-fri</code> or <code>@daily</code>.",
    )
    time_zone = StringField("Time zone", [InputRequired()], description="Such as UTC or Europe/Oslo.")
    subject = subject_field()
    ref = StringField(
        "Git ref or build", [InputRequired()], description="One such as origin/main is fetched first."
    )
    flags = StringField("Flags")
    corpora = Checkboxes("Corpora", choices=corpus_choices)
    backfill = IntegerField(
        "Past commits to measure",
        [Optional(), NumberRange(0, MAX_COMMITS)],
        description="They fill its history at a low priority, and raise no alert.",
    )
    enabled = BooleanField("Enabled")

    def wanted(self) -> ScheduleRequest:
        texts = {name: self.text(name).strip() for name in ("name", "cron", "time_zone", "subject", "ref")}
        flags = self.text("flags").split()
        return schedules.NewSchedule(
            backfill=(self.backfill.data or 0) if "backfill" in self else 0,
            flags=flags,
            corpora=self.corpora.data or [],
            enabled=self.enabled.data,
            **texts,
        )


@pages.get("")
def index() -> str:
    return render_template("schedules.html", outlooks=outlook.every())


@pages.route("/new", methods=["GET", "POST"])
@pages.route("/<int:schedule_id>", methods=["GET", "POST"])
@needs(Role.ADMIN)
def edit(schedule_id: int | None = None) -> ResponseReturnValue:
    start = ScheduleRequest(name="") if schedule_id is None else schedules.request_of(db(), schedule_id)
    form = ScheduleForm(stored=start.model_dump() | {"flags": " ".join(start.flags)})
    if schedule_id is not None:
        del form.backfill
    if form.validate_on_submit():
        with refusal_shown_in(form):
            schedules.save(db(), form.wanted(), schedule_id, seen=start)
            return redirect(url_for(".index"))
    return render_template("schedule.html", form=form, schedule_id=schedule_id)


@pages.post("/<int:schedule_id>/run")
def run(schedule_id: int) -> ResponseReturnValue:
    job = schedules.run_now(db(), schedule_id)
    db().commit()
    return redirect(url_for("results.job", job_id=job.id))


@pages.post("/<int:schedule_id>/delete")
@needs(Role.ADMIN)
def delete(schedule_id: int) -> ResponseReturnValue:
    name = schedules.request_of(db(), schedule_id).name
    confirm(f"Delete the schedule {name}?", "It runs no more nights. Its jobs and history stay.", "Delete")
    schedules.delete(db(), schedule_id)
    db().commit()
    flash("The schedule is deleted. Its jobs and history stay.", "success")
    return redirect(url_for(".index"))

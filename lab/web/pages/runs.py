"""Choosing any two runs to compare."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import IntegerField
from wtforms.validators import InputRequired

from lab.service.jobs import stored_runs
from lab.service.results import cases
from lab.web import access
from lab.web.addresses import page_number
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("runs", __name__)


class PairForm(Form):
    base = IntegerField("Baseline's run", [InputRequired()])
    candidate = IntegerField("Patch's run", [InputRequired()])


@pages.route("/runs", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    form = PairForm(data={side: request.args.get(side, type=int) for side in ("base", "candidate")})
    if form.validate_on_submit():
        with refusal_shown_in(form):
            job = stored_runs.compare(db(), form.base.data or 0, form.candidate.data or 0, access.user())
            return redirect(url_for("results.job", job_id=job.id))
    page = stored_runs.recent(db(), page=page_number())
    jobs = cases.jobs_of(db(), [run.id for run in page.items])
    return render_template("runs.html", form=form, page=page, jobs=jobs)

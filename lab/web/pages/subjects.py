"""The builds of subjects other than the built-in JIT."""

import shlex

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import StringField
from wtforms.validators import InputRequired

from lab.errors import LabError
from lab.service import builds, fleet
from lab.service.builds import HOTSPOT, BuildRequest
from lab.store.models import Role
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("subjects", __name__, url_prefix="/subjects")


class BuildForm(Form):
    subject = StringField(
        "Subject",
        [InputRequired()],
        default=HOTSPOT,
        description=f"For a JDK, {HOTSPOT}. Otherwise any name.",
    )
    name = StringField("Build", [InputRequired()], description="A job gives this as its revision.")
    place = StringField(
        "A JDK's folder, or a command",
        [InputRequired()],
        description="With absolute paths, as they are on the workers. A command speaks the subject protocol.",
    )

    def wanted(self) -> BuildRequest:
        subject, name, place = (self.text(field).strip() for field in ("subject", "name", "place"))
        if subject == HOTSPOT:
            return BuildRequest(subject=subject, name=name, folder=place)
        try:
            return BuildRequest(subject=subject, name=name, command=shlex.split(place))
        except ValueError as error:
            raise LabError(f"The command cannot be split into words: {error}.") from None


@pages.get("")
def index() -> str:
    workers = fleet.live_workers(db())
    return render_template("subjects.html", builds=[builds.describe(b, workers) for b in builds.every(db())])


@pages.route("/new", methods=["GET", "POST"])
@needs(Role.ADMIN)
def new() -> ResponseReturnValue:
    form = BuildForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            builds.register(db(), form.wanted())
            return redirect(url_for(".index"))
    return render_template("build.html", form=form)


@pages.post("/<subject>/<name>/remove")
@needs(Role.ADMIN)
def remove(subject: str, name: str) -> ResponseReturnValue:
    builds.remove(db(), subject, name)
    db().commit()
    flash("The build is forgotten. What it measured stays.", "success")
    return redirect(url_for(".index"))

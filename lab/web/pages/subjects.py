"""The repositories and builds of subjects other than the built-in JIT."""

import shlex

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import StringField, TextAreaField
from wtforms.validators import InputRequired

from lab.service.catalog import builds, repositories
from lab.service.catalog.builds import BuildRequest
from lab.service.jobs import dependents
from lab.service.measure import fleet
from lab.service.records import Role
from lab.subjects.kinds import JDK_SUBJECT
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in
from lab.web.posting.questions import confirm
from lab.wording.numbers import count

pages = Blueprint("subjects", __name__, url_prefix="/subjects")

_EXAMPLE = """build = "make"
sources = ["*.c"]
compile = "{build}/cc {flags} -c {source} -o {output}"
link = "gcc {object} -o {output}"
"""


class BuildForm(Form):
    subject = StringField(
        "Subject",
        [InputRequired()],
        default=JDK_SUBJECT,
        description=f"For a JDK, {JDK_SUBJECT}. Otherwise any name.",
    )
    name = StringField("Build", [InputRequired()], description="A job gives this as its revision.")
    place = StringField(
        "A JDK's folder, or a command",
        [InputRequired()],
        description="With absolute paths, as they are on the workers. A command speaks the subject protocol.",
    )

    def wanted(self) -> BuildRequest:
        return BuildRequest.typed(*(self.text(field).strip() for field in ("subject", "name", "place")))


class RepositoryForm(Form):
    name = StringField("Subject", [InputRequired()], description="A name used again is given these instead.")
    repository = StringField(
        "Repository", [InputRequired()], description="A URL, or a path on the lab's machines."
    )
    config = TextAreaField(
        "Configuration",
        [InputRequired()],
        default=_EXAMPLE,
        description="TOML. The build runs in a copy of the tree, which is <code>{build}</code> afterwards.",
        render_kw={"rows": 8, "class": "font-monospace", "wrap": "off", "spellcheck": "false"},
    )

    def wanted(self) -> repositories.RepositoryRequest:
        name, repository = (self.text(field).strip() for field in ("name", "repository"))
        return repositories.RepositoryRequest(name=name, repository=repository, config=self.text("config"))


@pages.get("")
def index() -> str:
    return render_template(
        "subjects.html",
        repositories=repositories.every(db()),
        builds=builds.every(db(), fleet.live_workers(db())),
    )


@pages.route("/new", methods=["GET", "POST"])
@needs(Role.ADMIN)
def new() -> ResponseReturnValue:
    form = BuildForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            wanted = form.wanted()
            for old in builds.every(db(), workers=()):
                if (old.subject, old.name) == (wanted.subject, wanted.name):
                    confirm(
                        f"Replace the build {old.subject}/{old.name}?",
                        f"It is now {old.folder or shlex.join(old.command)}. Later jobs get the new one. "
                        + _stranded(old.subject, old.name),
                        "Replace",
                    )
            builds.register(db(), wanted)
            return redirect(url_for(".index"))
    return render_template("form_page.html", form=form, heading="Register a build", button="Register")


@pages.route("/git", methods=["GET", "POST"])
@needs(Role.ADMIN)
def new_repository() -> ResponseReturnValue:
    form = RepositoryForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            wanted = form.wanted()
            for old in repositories.every(db()):
                if old.name == wanted.name:
                    confirm(
                        f"Replace the repository and configuration of {old.name}?",
                        f"It is now {old.repository}. Later jobs and nights use the new ones.",
                        "Replace",
                    )
            db().commit()  # Reaching the repository is slow.
            repositories.register(db(), wanted)
            return redirect(url_for(".index"))
    return render_template(
        "form_page.html", form=form, heading="Register a git repository", button="Register"
    )


@pages.post("/<subject>/remove")
@needs(Role.ADMIN)
def remove_repository(subject: str) -> ResponseReturnValue:
    confirm(
        f"Remove the repository of {subject}?", f"What was measured stays. {_stranded(subject)}", "Remove"
    )
    repositories.remove(db(), subject)
    db().commit()
    flash("The repository is forgotten. What was measured stays.", "success")
    return redirect(url_for(".index"))


@pages.post("/<subject>/<name>/remove")
@needs(Role.ADMIN)
def remove(subject: str, name: str) -> ResponseReturnValue:
    confirm(
        f"Remove the build {subject}/{name}?", f"What it measured stays. {_stranded(subject, name)}", "Remove"
    )
    builds.remove(db(), subject, name)
    db().commit()
    flash("The build is forgotten. What it measured stays.", "success")
    return redirect(url_for(".index"))


def _stranded(subject: str, build: str | None = None) -> str:
    jobs, schedules = dependents.of(db(), subject, build)
    told = (
        f"{count(jobs, 'unfinished job')} would be left waiting for it."
        if jobs
        else "No job is waiting for it."
    )
    return f"{told} These schedules measure it: {', '.join(schedules)}." if schedules else told

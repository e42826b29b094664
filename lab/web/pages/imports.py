"""Importing the results of JMH, LNT and lit."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired
from wtforms import StringField
from wtforms.validators import InputRequired

from lab.service.jobs import imports
from lab.service.records import Role
from lab.subjects import imported
from lab.web import access
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("imports", __name__)


class ImportForm(Form):
    file = FileField(
        "Results",
        [FileRequired("Choose a file of results.")],
        description="JMH's JSON, an LNT report, or lit's results.json.",
    )
    subject = StringField(
        "Subject", [InputRequired()], description="What was measured. It names the history."
    )
    rev = StringField("Revision", [InputRequired()], description="Which version of it.")
    corpus = StringField("Corpus", default=imports.CORPUS, description="A name for the suite of benchmarks.")
    base = StringField("Baseline", description="An imported revision. By default, the one before.")
    before = StringField("Comes before", description="For an older revision: the imported one after it.")

    def wanted(self) -> imports.ImportRequest:
        optional = {name: text for name in ("corpus", "base", "before") if (text := self.text(name).strip())}
        return imports.ImportRequest(
            subject=self.text("subject").strip(), rev=self.text("rev").strip(), **optional
        )


@pages.route("/import", methods=["GET", "POST"])
@needs(Role.SUBMITTER)
def new() -> ResponseReturnValue:
    form = ImportForm(
        data={name: request.args[name] for name in ("subject", "corpus") if name in request.args}
    )
    if form.validate_on_submit():
        with refusal_shown_in(form):
            file = form.file.data
            data = file.read(imported.MAX_BYTES + 1)
            job, is_new = imports.store(db(), form.wanted(), file.filename, data, access.user())
            if not is_new:
                flash("These results were stored before, as this job.", "info")
            return redirect(url_for("results.job", job_id=job.id))
    return render_template("form_page.html", form=form, heading="Import results", button="Import")

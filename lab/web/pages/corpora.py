"""Listing and uploading corpora."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired, MultipleFileField
from wtforms import BooleanField, StringField, TextAreaField
from wtforms.validators import InputRequired

from lab.service.catalog import corpora
from lab.service.records import Role
from lab.web import uploads
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("corpora", __name__)


class CorpusForm(Form):
    name = StringField("Name", [InputRequired()], description="A name used again makes a new version.")
    classes = MultipleFileField("Jars or class files", [FileRequired("Choose a jar or a class file.")])
    nightly = BooleanField("Measure it every night")
    classpath = MultipleFileField("Dependencies", description="They can be inlined, and are not measured.")
    mains = StringField("Main classes", description="Programs to profile and run, separated by spaces.")
    arguments = TextAreaField(
        "Arguments", description="A line for each program that has some: <code>p.Main 1000</code>."
    )
    profile = FileField("Recorded profile", description="From <code>lab jit run --save-profile</code>.")
    osr = BooleanField("Also compile an OSR entry for each loop")
    files = BooleanField("It is a zip of other files, such as C sources, for a subject that reads those")


@pages.get("/corpora")
def index() -> str:
    return render_template("corpora.html", corpora=corpora.newest_versions(db()))


@pages.get("/corpora/<name>")
def corpus(name: str) -> str:
    return render_template(
        "corpus.html", corpus=corpora.latest(db(), name), versions=corpora.versions(db(), name)
    )


@pages.route("/upload", methods=["GET", "POST"])  # Not under /corpora, where it could be a corpus's name.
@needs(Role.SUBMITTER)
def upload() -> ResponseReturnValue:
    form = CorpusForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            added = uploads.add_corpus(
                form.text("name"),
                mains=form.text("mains"),
                arguments=form.text("arguments"),
                osr=form.osr.data,
                nightly=form.nightly.data,
                files=form.files.data,
            )
            return redirect(url_for(".corpus", name=added.name))
    return render_template("upload.html", form=form)

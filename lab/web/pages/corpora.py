"""Listing and uploading corpora."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired, MultipleFileField
from wtforms import BooleanField, SelectField, StringField, TextAreaField
from wtforms.validators import InputRequired

from lab.service.catalog import corpora, jdks
from lab.service.records import Role
from lab.web import uploads
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("corpora", __name__)


def _jdk_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in jdks.offered(db())]


class EverydayForm(Form):
    jdk = SelectField("JDK", choices=_jdk_choices)
    nightly = BooleanField("Measure it every night")


class CorpusForm(Form):
    name = StringField("Name", [InputRequired()], description="A name used again makes a new version.")
    classes = MultipleFileField("Jars or class files", [FileRequired("Choose a jar or a class file.")])
    nightly = BooleanField("Measure it every night")
    classpath = MultipleFileField("Dependencies", description="They can be inlined, and are not measured.")
    mains = StringField("Main classes", description="Programs to profile and run, separated by spaces.")
    arguments = TextAreaField(
        "Arguments", description="A line for each program that has some: <code>p.Main 1000</code>."
    )
    jdk = SelectField(
        "Class library",
        choices=lambda: [("", "The built-in core library"), *_jdk_choices()],
        default="",
        description="That of a JDK is stored with the corpus. Programs can then use all of java.base.",
    )
    profile = FileField("Recorded profile", description="From <code>lab jit run --save-profile</code>.")
    osr = BooleanField("Also compile an OSR entry for each loop")
    files = BooleanField("It is a zip of other files, such as C sources, for a subject that reads those")


@pages.get("/corpora")
def index() -> str:
    newest = corpora.newest_versions(db())
    offers_everyday = all(it.name != corpora.EVERYDAY for it in newest) and bool(jdks.offered(db()))
    return render_template("corpora.html", corpora=newest, offers_everyday=offers_everyday)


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
                jdk=form.text("jdk"),
            )
            return redirect(url_for(".corpus", name=added.name))
    return render_template("upload.html", form=form)


@pages.route("/upload/everyday", methods=["GET", "POST"])
@needs(Role.SUBMITTER)
def everyday() -> ResponseReturnValue:
    form = EverydayForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            added = uploads.add_everyday(form.text("jdk"), nightly=form.nightly.data)
            return redirect(url_for(".corpus", name=added.name))
    return render_template("everyday.html", form=form)

"""Listing, submitting, cancelling and retrying jobs."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField
from werkzeug.datastructures import FileStorage
from wtforms import BooleanField, StringField, TextAreaField
from wtforms.validators import DataRequired

from lab.errors import LabError
from lab.service.catalog import corpora
from lab.service.jobs import lists, submission
from lab.service.nightly import bisections
from lab.service.records import Job, Role
from lab.subjects.kinds.kind import HEAD
from lab.subjects.source.diffs import MAX_DIFF_BYTES
from lab.web import access
from lab.web.access import needs
from lab.web.addresses import page_number, search_text
from lab.web.database import db
from lab.web.pages.forms import Checkboxes, Form, corpus_choices, refusal_shown_in, subject_field
from lab.wording.numbers import count

pages = Blueprint("jobs", __name__, url_prefix="/jobs")


class JobForm(Form):
    diff = TextAreaField(
        "Diff",
        description="From <code>git diff</code>, <code>git format-patch</code> or <code>diff -u</code>. "
        "For the built-in JIT, only files under <code>lab/compiler</code> count.",
    )
    diff_file = FileField("Or a file")
    flags = StringField("Flags", render_kw={"placeholder": "-XX:-Inline -XX:FrequencyEstimator=direct"})
    title = StringField("Title")
    subject = subject_field()
    corpora = Checkboxes("Corpora", [DataRequired("Choose at least one corpus.")], choices=corpus_choices)
    method = StringField("Only cases that match", render_kw={"placeholder": "*/StringUtils.*"})
    same_cases = BooleanField(default=True)  # Only after a job that had a list of them.
    rev = StringField("Revision", render_kw={"placeholder": HEAD})
    base = StringField(
        "Baseline",
        description="By default the revision alone. With no diff or flags, its parent or merge base.",
    )
    base_flags = StringField("The baseline's flags")
    base_diff = TextAreaField("The baseline's patch", description="A diff on top of the baseline.")
    fresh = BooleanField("Measure afresh, whatever results are stored")

    def wanted(self) -> submission.JobRequest:
        diff = self.diff.data if self.text("diff").strip() else None
        if self.diff_file.data:
            if diff:
                raise LabError("Paste a diff or choose a file, not both.")
            diff = _text_of(self.diff_file.data)
        texts = {name: self.text(name).strip() for name in ("title", "subject", "method", "rev", "base")}
        texts["base_diff"] = self.text("base_diff") if self.text("base_diff").strip() else ""
        flags = {name: self.text(name).split() for name in ("flags", "base_flags")}
        return submission.JobRequest.model_validate(
            {"diff": diff, "corpora": self.corpora.data, "fresh": self.fresh.data, **texts, **flags}
        )


@pages.get("")
def index() -> str:
    text, number = search_text(), page_number()
    page = lists.search(db(), text, page=number) if text else lists.recent(db(), page=number)
    return render_template("jobs.html", page=page)


@pages.route("/new", methods=["GET", "POST"])
@needs(Role.SUBMITTER)
def new() -> ResponseReturnValue:
    like = lists.find(db(), number) if (number := request.args.get("like", type=int)) else None
    if like:
        form = JobForm(data=_filled_in_like(like))
    else:
        asked = {name: request.args[name] for name in ("subject", "rev") if name in request.args}
        form = JobForm(corpora=request.args.getlist("corpus") or [corpora.BUNDLED], data=asked)
    if cases := like.cases if like else None:
        form.same_cases.label.text = f"Only the {count(len(cases), 'case')} of #{number}"
    if form.validate_on_submit():
        with refusal_shown_in(form):
            only = cases if form.same_cases.data else None
            if only and form.text("method").strip():
                raise LabError(f"Measure the cases of #{number} or those that match, not both.")
            return _to_page_of(submission.submit(db(), form.wanted(), access.user(), cases=only))
    return render_template("new_job.html", form=form, has_cases=bool(cases))


@pages.post("/<int:job_id>/cancel")
def cancel(job_id: int) -> ResponseReturnValue:
    job = submission.cancel(db(), job_id)
    db().commit()
    return _to_page_of(job)


@pages.post("/<int:job_id>/retry")
def retry(job_id: int) -> ResponseReturnValue:
    job = submission.retry(db(), job_id)
    db().commit()
    return _to_page_of(job)


@pages.post("/<int:job_id>/afresh")
def measure_afresh(job_id: int) -> ResponseReturnValue:
    job = submission.measure_afresh(db(), job_id, access.user())
    db().commit()
    return _to_page_of(job)


@pages.post("/<int:job_id>/bisect")
def bisect(job_id: int) -> ResponseReturnValue:
    job = bisections.request(db(), job_id)
    db().commit()
    return _to_page_of(job)


def _text_of(upload: FileStorage) -> str:
    data = upload.read(MAX_DIFF_BYTES + 1)
    if len(data) > MAX_DIFF_BYTES:
        raise LabError(f"{upload.filename} is larger than the limit of {MAX_DIFF_BYTES >> 20} MB.")
    try:
        text: str = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LabError(f"{upload.filename} is not UTF-8 text.") from None
    if not text.strip():
        raise LabError(f"{upload.filename} is empty.")
    return text


def _to_page_of(job: Job) -> ResponseReturnValue:
    return redirect(url_for("results.job", job_id=job.id))


def _filled_in_like(job: Job) -> dict[str, object]:
    like = submission.request_like(db(), job)
    return like.model_dump() | {"flags": " ".join(like.flags), "base_flags": " ".join(like.base_flags)}

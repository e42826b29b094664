"""All the cases of a job, a run, a corpus or a history, as a table to sort, search and export."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lab.errors import NotFound
from lab.service import paging
from lab.service.catalog import corpora
from lab.service.jobs import lists
from lab.service.measure import runs
from lab.service.results import browsing, cases
from lab.web import downloads
from lab.web.addresses import is_reversed, page_number, search_text
from lab.web.database import db

pages = Blueprint("cases", __name__)


@pages.get("/jobs/<int:job_id>/cases")
def of_job(job_id: int) -> ResponseReturnValue:
    job = lists.find(db(), job_id)
    run = browsing.comparison_of(job, request.args.get("corpus")).candidate
    home = url_for("results.job", job_id=job.id, corpus=run.corpus.name)
    return _table(cases.of_run(db(), run, job), run.corpus.name, f"#{job.id} {job.title}", home)


@pages.get("/runs/<int:run_id>")
def of_run(run_id: int) -> ResponseReturnValue:
    run = runs.finished(db(), run_id)
    places = cases.of_run(db(), run, cases.jobs_of(db(), [run.id]).get(run.id))
    return _table(places, run.corpus.name, f"run {run.id}, of {run.patch.label}", url_for("runs.index"))


@pages.get("/corpora/<name>/cases")
def of_corpus(name: str) -> ResponseReturnValue:
    corpus = corpora.latest(db(), name)
    home = url_for("corpora.corpus", name=name)
    return _table(cases.of_corpus(db(), corpus), name, f"the corpus {corpus.label}", home, is_mixed=True)


@pages.get("/history/<name>/<corpus>/cases")
def of_history(name: str, corpus: str) -> ResponseReturnValue:
    if not (places := cases.of_history(db(), name, corpus)).runs:
        raise NotFound("That history has no finished job yet.")
    home = url_for("history.index", name=name, corpus=corpus)
    return _table(places, corpus, f"the history {name} on {corpus}", home, is_mixed=True)


def _table(
    places: cases.Places, corpus: str, owner: str, home: str, *, is_mixed: bool = False
) -> ResponseReturnValue:
    """`is_mixed` says that each row is from the last job that measured its case."""
    is_download = request.args.get("format") == "csv"
    table = cases.table(
        db(),
        places,
        search=search_text(),
        order=request.args.get("order", cases.BY_NAME),
        reverse=is_reversed(),
        **({} if is_download else {"page": page_number(), "size": paging.PAGE_SIZE}),
    )
    if is_download:
        names = [metric.name for metric in table.metrics]
        rows = ([row.case, row.job_id, row.status, *map(row.values.get, names)] for row in table.page.items)
        return downloads.table([["case", "job", "status", *names], *rows], "cases")
    return render_template(
        "cases.html", table=table, corpus=corpus, owner=owner, home=home, is_mixed=is_mixed
    )

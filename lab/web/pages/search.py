"""One search for cases, jobs and commits."""

from flask import Blueprint, render_template, request

from lab.service import paging
from lab.service.jobs import lists
from lab.service.results import cases
from lab.web.addresses import page_number
from lab.web.database import db

pages = Blueprint("search", __name__)

ROWS = 10


@pages.get("/search")
def index() -> str:
    if not (text := request.args.get("q", "").strip()):
        return render_template("search.html", text=text)
    return render_template(
        "search.html",
        text=text,
        cases=cases.search(db(), text, page=page_number()),
        jobs=lists.search(db(), text, size=ROWS),
        commits=paging.of_list(lists.commits(db(), text), 1, paging.PAGE_SIZE),
    )

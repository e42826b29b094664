"""Puts the application together."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files

from apiflask import APIFlask
from flask import Blueprint
from flask_bootstrap import Bootstrap5

from lab.service.records import recent
from lab.service.results.comparing import tune_collector
from lab.settings import settings
from lab.subjects.corpus.classpath import MAX_FILE_BYTES
from lab.subjects.source.diffs import MAX_DIFF_BYTES
from lab.web import access, api, display, errors, posting
from lab.web.database import close_db
from lab.web.pages import (
    account,
    alerts,
    cases,
    corpora,
    history,
    imports,
    jobs,
    overview,
    reference,
    results,
    runs,
    schedules,
    search,
    shrinks,
    status,
    subjects,
    tolerances,
    users,
)

RECENT_BYTES = 20 * 2**20  # Room for the names and the differences of 55,000 cases.

PAGES = (
    overview,
    jobs,
    results,
    shrinks,
    runs,
    cases,
    search,
    imports,
    reference,
    alerts,
    history,
    corpora,
    tolerances,
    subjects,
    schedules,
    status,
    account,
    users,
)


def create_app() -> APIFlask:
    tune_collector()
    recent.reset(RECENT_BYTES)
    app = APIFlask(
        __name__,
        title="jitlab",
        version=version("jitlab"),
        spec_path="/api/openapi.json",
        docs_path=None,  # APIFlask's viewers load from a CDN.
        json_errors=False,
    )
    app.config.update(
        SECRET_KEY=settings().secret_key or _stored_secret_key(),
        ANONYMOUS_READING=settings().anonymous_reading,
        SESSION_COOKIE_NAME="jitlab",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings().url or "").startswith("https://"),
        MAX_CONTENT_LENGTH=2 * MAX_FILE_BYTES,
        # Above the limit of a diff, whose own message is clearer. A browser doubles each line's end.
        MAX_FORM_MEMORY_SIZE=2 * MAX_DIFF_BYTES,
        BOOTSTRAP_SERVE_LOCAL=True,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]  # A report's metrics have an order.
    Bootstrap5(app)
    app.teardown_appcontext(close_db)
    access.identify(app)
    posting.guard(app)
    access.protect(app)
    errors.explain_errors(app)
    display.equip(app.jinja_env)
    for module in PAGES:
        app.register_blueprint(module.pages)
    app.register_blueprint(_plotly_script())
    api.register(app)
    return app


def _plotly_script() -> Blueprint:
    folder = str(files("plotly") / "package_data")
    return Blueprint("plotly", __name__, static_folder=folder, static_url_path="/plotly")


def _stored_secret_key() -> str:
    """Made on the first start. Of processes that start together, the first to link its key in wins."""
    path = settings().home / "secret_key"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32))
        draft.flush()
        os.link(draft.name, path)
    return path.read_text(encoding="utf-8")

"""Turns whatever went wrong into one message: a page for a browser, `{"message"}` for the API."""

from http import HTTPStatus

from apiflask import APIFlask, HTTPError
from flask import current_app, jsonify, make_response, redirect, render_template, request, url_for
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from lab.errors import Conflict, LabError, NotFound
from lab.service.ops.accounts import TooManyAttempts
from lab.service.ops.health import Unavailable
from lab.web.access import is_api

STATUSES = {
    NotFound: HTTPStatus.NOT_FOUND,
    Conflict: HTTPStatus.CONFLICT,
    Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
    TooManyAttempts: HTTPStatus.TOO_MANY_REQUESTS,
}

_HEADINGS = {
    HTTPStatus.FORBIDDEN: "You may not do that",
    HTTPStatus.NOT_FOUND: "There is nothing here",
    HTTPStatus.METHOD_NOT_ALLOWED: "That address is not for this",
    HTTPStatus.CONFLICT: "Someone else has changed this",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "That is too large",
    HTTPStatus.TOO_MANY_REQUESTS: "Wait a little, and try again",
    HTTPStatus.INTERNAL_SERVER_ERROR: "The lab has failed",
    HTTPStatus.SERVICE_UNAVAILABLE: "The lab is not available",
}
# The lists that lead on from an error, by the first part of its path.
_SECTIONS = ("jobs", "runs", "alerts", "history", "corpora", "subjects", "schedules")


def explain_errors(app: APIFlask) -> None:
    app.register_error_handler(LabError, lambda error: _answer(status_of(error), str(error)))
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(HTTPError, _invalid_input)
    app.register_error_handler(OperationalError, _no_database)


def status_of(error: LabError) -> HTTPStatus:
    return STATUSES.get(type(error), HTTPStatus.UNPROCESSABLE_ENTITY)


def _http_error(error: HTTPException) -> Response:
    if error.code == HTTPStatus.UNAUTHORIZED and not is_api():
        wanted = request.full_path.rstrip("?") if request.method == "GET" else None
        return redirect(url_for("account.sign_in", next=wanted))
    match error:
        case CSRFError():
            message = "The form has expired. Go back, reload the page and send it again."
        case RequestEntityTooLarge():
            message = f"A request may hold at most {(request.max_content_length or 0) >> 20} MiB."
        case _:
            message = error.description or error.name
    response = _answer(HTTPStatus(error.code or 500), message)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _invalid_input(error: HTTPError) -> Response:
    problems = [
        f"{field}: {messages[0]}" for fields in error.detail.values() for field, messages in fields.items()
    ]
    return _answer(HTTPStatus(error.status_code), "; ".join(problems))


def _no_database(error: OperationalError) -> Response:
    current_app.logger.error("The database cannot be used: %s", error.orig)
    return _answer(HTTPStatus.SERVICE_UNAVAILABLE, "The lab cannot reach its database. Try again shortly.")


def _answer(status: HTTPStatus, message: str) -> Response:
    if is_api():
        return make_response(jsonify(message=message), status)
    heading = _HEADINGS.get(status, "The lab could not do that")
    return make_response(
        render_template("error.html", heading=heading, message=message, ways=_ways_on()), status
    )


def _ways_on() -> dict[str, str]:
    """By label, the pages nearest to what was wanted."""
    ways, section = {}, request.path.split("/")[1]
    if (before := request.referrer or "").startswith(request.url_root) and (
        request.method != "GET" or before != request.url
    ):
        ways["Go back"] = before
    job_id = (request.view_args or {}).get("job_id")
    if job_id and (request.args or request.method != "GET"):
        ways[f"Job {job_id}"] = url_for("results.job", job_id=job_id)
    if section in _SECTIONS:
        ways[section.capitalize()] = url_for(f"{section}.index")
    if case := request.args.get("name"):
        ways["Search for that name"] = url_for("search.index", q=case)
    return ways | {"The front page": url_for("overview.front")}

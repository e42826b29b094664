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
from lab.web.access import is_api

STATUSES = {
    NotFound: HTTPStatus.NOT_FOUND,
    Conflict: HTTPStatus.CONFLICT,
    TooManyAttempts: HTTPStatus.TOO_MANY_REQUESTS,
}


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
    body = (
        jsonify(message=message)
        if is_api()
        else render_template("error.html", status=status, message=message)
    )
    return make_response(body, status)

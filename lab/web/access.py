"""Who may do what. One check runs before every view, so a new route is closed until it says otherwise.

Reading needs a viewer, unless LAB_ANONYMOUS_READING allows anyone, and writing needs a submitter.
A browser is known by its cookie, which names a sign-in that the server keeps. Its writes carry a
CSRF token. The API takes a cookie only for reading.
"""

import secrets
from collections.abc import Callable
from typing import TypeVar

from flask import Flask, Response, current_app, g, request, session
from flask_wtf import CSRFProtect
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from lab.service.ops import accounts
from lab.service.records import Role, User
from lab.web.database import db

View = TypeVar("View", bound=Callable[..., object])

HEADERS = {
    # plotly writes its own style sheet. No script runs but the lab's own files.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

_csrf = CSRFProtect()
_roles: dict[object, Role | None] = {}


def identify(app: Flask) -> None:
    """From here on, `visitor` is known."""
    app.config.update(
        PERMANENT_SESSION_LIFETIME=accounts.SIGN_IN_LIFETIME,
        # Or a poll that was under way would put back the cookie from before a sign-in or a sign-out.
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    app.before_request(_identify)


def protect(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    _csrf.init_app(app)
    app.before_request(_check)
    app.after_request(_add_headers)


def needs(role: Role | None) -> Callable[[View], View]:
    """Set the role that a view needs, or with None open it to all. It goes right under the route."""

    def mark(view: View) -> View:
        _roles[view] = role
        return view

    return mark


def is_api() -> bool:
    return request.path.startswith("/api/")


def sign_in(user: User) -> None:
    """The view commits. Forms from before are no longer taken, since they may be another user's."""
    sign_out()
    session.permanent = True
    session.update(sign_in=accounts.begin_sign_in(db(), user), csrf_token=secrets.token_hex())


def sign_out() -> None:
    """The view commits."""
    if secret := session.pop("sign_in", None):
        accounts.end_sign_in(db(), secret)


def trust_post() -> None:
    """It needs no CSRF token, since it has shown in another way that a page of this browser sent it."""
    g.is_trusted = True


def sign_in_secret() -> str:
    secret: str = session.get("sign_in", "")
    return secret


def visitor() -> User | None:
    user: User | None = g.get("visitor")
    return user


def user() -> User:
    """The visitor, in a view that needs one."""
    if found := visitor():
        return found
    raise _unauthorized(
        "This needs a token, sent as `Authorization: Bearer TOKEN`. The dashboard issues them."
    )


def may(role: Role) -> bool:
    found = visitor()
    return found is not None and accounts.may(found, role)


def is_offered(role: Role) -> bool:
    """Whether to show the way to something. A stranger is shown it, and is then asked to sign in."""
    return visitor() is None or may(role)


def demand(role: Role, what: str = "This") -> None:
    if not accounts.may(user(), role):
        raise Forbidden(f"{what} needs the role {role}, and yours is {user().role}.")


def role_needed() -> Role | None:
    """By this request."""
    if request.endpoint is None or _is_static():
        return None
    for_reading = None if current_app.config["ANONYMOUS_READING"] else Role.VIEWER
    view = current_app.view_functions[request.endpoint]
    return _roles.get(view, for_reading if _reads() else Role.SUBMITTER)


def _check() -> None:
    if role := role_needed():
        demand(role)
    if request.endpoint and not is_api() and "is_trusted" not in g:
        _csrf.protect()


def _identify() -> None:
    if _is_static() or request.endpoint == "api_status.health":  # Which must not wait for the database.
        return
    credentials = request.authorization
    if is_api() and credentials and credentials.type == "bearer":
        g.visitor = accounts.owner_of_token(db(), credentials.token or "")
        if g.visitor is None:
            raise _unauthorized("The token is unknown or has been revoked.")
    elif sign_in_secret() and (_reads() or not is_api()):
        g.visitor = _owner_of_cookie()
    db().commit()  # The view may have slow work to do first.


def _owner_of_cookie() -> User | None:
    found = accounts.find_sign_in(db(), sign_in_secret())
    if found and accounts.renew_sign_in(db(), found):
        session.modified = True
    return found.user if found else None


def _reads() -> bool:
    return request.method in ("GET", "HEAD", "OPTIONS")


def _is_static() -> bool:
    return (request.endpoint or "").endswith("static")


def _unauthorized(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("Bearer"))


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if current_app.config["SESSION_COOKIE_SECURE"]:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response

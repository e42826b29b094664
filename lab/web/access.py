"""Who may do what. One check runs before every view, so a new route is closed until it says otherwise.

Reading needs a viewer, unless LAB_ANONYMOUS_READING allows anyone, and writing needs a submitter.
A browser is known by its cookie, and its writes carry a CSRF token. The API takes a cookie only for reading.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flask import Flask, Response, current_app, g, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user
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


@dataclass
class _SignedIn(UserMixin):  # type: ignore[misc]
    user: User

    def get_id(self) -> str:
        return accounts.session_key(self.user)


def protect(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    _csrf.init_app(app)
    LoginManager(app, add_context_processor=False).user_loader(_load_session)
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
    session.clear()
    session.permanent = True
    login_user(_SignedIn(user))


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


def _check() -> None:
    if request.endpoint and request.endpoint.endswith("static"):
        return
    reads = request.method in ("GET", "HEAD", "OPTIONS")
    g.visitor = _identify(reads)
    db().commit()  # The view may have slow work to do first.
    if request.endpoint is None:
        return
    for_reading = None if current_app.config["ANONYMOUS_READING"] else Role.VIEWER
    role = _roles.get(current_app.view_functions[request.endpoint], for_reading if reads else Role.SUBMITTER)
    if role and not accounts.may(user(), role):
        raise Forbidden(f"This needs the role {role}, and yours is {user().role}.")
    if not is_api():
        _csrf.protect()


def _identify(reads: bool) -> User | None:
    credentials = request.authorization
    if is_api() and credentials and credentials.type == "bearer":
        if owner := accounts.owner_of_token(db(), credentials.token or ""):
            return owner
        raise _unauthorized("The token is unknown or has been revoked.")
    if current_user.is_authenticated and (reads or not is_api()):
        signed_in: User = current_user.user
        return signed_in
    return None


def _load_session(key: str) -> _SignedIn | None:
    owner = accounts.owner_of_session(db(), key)
    return _SignedIn(owner) if owner else None


def _unauthorized(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("Bearer"))


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if current_app.config["SESSION_COOKIE_SECURE"]:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response

"""The signed field that says which form a post comes from. Each rendering of a form gets a new one."""

import secrets
import time
from typing import NamedTuple
from urllib.parse import quote, urlencode

from flask import current_app, request, session
from itsdangerous import BadData, URLSafeSerializer
from werkzeug.exceptions import RequestEntityTooLarge

from lab.service.ops import receipts
from lab.web import access

DRAFT = "draft"  # In the query of a page that shows a form as it was filled in.


class Ticket(NamedTuple):
    form: str  # Its name among those of its page. Nothing is kept of a form that has none.
    page: str
    user_id: int | None
    browser: str
    issued: int
    nonce: str

    @property
    def has_expired(self) -> bool:
        """Then the lab may have forgotten that it was sent before."""
        return time.time() - self.issued > receipts.LIFETIME.total_seconds()


def new(form: str = "") -> str:
    user_id = visitor.id if (visitor := access.visitor()) else None
    ticket = Ticket(form, this_page(), user_id, browser(), int(time.time()), secrets.token_urlsafe(16))
    return _signer().dumps(ticket)


def sent() -> Ticket | None:
    # A post from another site comes with no cookie, and an answer with a new one would sign the browser out.
    if request.method != "POST" or access.is_api() or request.headers.get("Sec-Fetch-Site") == "cross-site":
        return None
    try:
        return Ticket(*_signer().loads(request.form.get("ticket", "")))
    except (BadData, RequestEntityTooLarge):  # The CSRF check reports the latter.
        return None


def browser() -> str:
    """Tells one browser from another, whoever signs in or out with it."""
    if "browser" not in session:
        session["browser"] = secrets.token_urlsafe(16)
    name: str = session["browser"]
    return name


def this_page() -> str:
    """The address of the page that the user is on, or sent this form from."""
    if ticket := sent():
        return ticket.page
    query = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != DRAFT])
    return quote(request.script_root + request.path) + (query and f"?{query}")


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="form ticket")

"""What happens to every form of the dashboard between its button and its view.

A form takes part by holding a ticket, which the macros of forms.html and `parts.action` put into it. Then it
takes effect once, keeps its files when it is refused, outlasts a sign-out, and can be answered by a question.
A post with no ticket, such as a script's, goes straight to its view.
"""

from flask import Flask, flash, redirect, request, url_for
from flask_wtf.csrf import validate_csrf
from werkzeug import Response
from wtforms import ValidationError

from lab.service.ops import receipts
from lab.web import access
from lab.web.posting import drafts, once, questions, tickets


def guard(app: Flask) -> None:
    """Its hook goes after the visitor is known, and before they can be refused."""
    app.before_request(_receive)
    app.after_request(once.remember)
    app.teardown_request(once.release)
    app.register_error_handler(questions.Unconfirmed, questions.ask)
    app.jinja_env.globals.update(
        new_ticket=tickets.new,
        this_page=tickets.this_page,
        kept_files=drafts.kept_files,
        typed_in=drafts.typed_in,
    )


def _receive() -> Response | None:
    if (ticket := tickets.sent()) is None:
        return None
    if request.endpoint == "account.sign_out" and ticket.browser == tickets.browser():
        access.trust_post()  # Any page of this browser may sign it out, however old.
        return None
    if answer := once.earlier_answer():
        return answer
    drafts.attach_kept_files()
    if access.role_needed() and not access.visitor():
        flash("Nothing was saved, because you were signed out. Sign in to go back to your form.", "warning")
        return redirect(url_for("account.sign_in", next=drafts.way_back()))
    if ticket.has_expired:
        return _once_more(f"the page was more than {receipts.LIFETIME.days} days old")
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        return _once_more("your sign-in changed after you opened the page")
    return None


def _once_more(cause: str) -> Response:
    flash(f"Nothing was saved, because {cause}. Try again.", "warning")
    return redirect(drafts.way_back())

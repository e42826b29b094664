"""What happens to every form of the dashboard between its button and its view.

A form takes part by holding a ticket, which the macros of forms.html and `parts.action` put into it. Then it
takes effect once, keeps its files when it is refused, outlasts a sign-out, and can be answered by a question.
A post with no ticket, such as a script's, goes straight to its view.
"""

from flask import Flask, flash, redirect, request, url_for
from flask_wtf.csrf import validate_csrf
from werkzeug import Response
from wtforms import ValidationError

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
    if tickets.sent() is None:
        return None
    if answer := once.earlier_answer():
        return answer
    drafts.attach_kept_files()
    if access.role_needed() and not access.visitor():
        flash("Nothing was saved, because you were signed out. Sign in to go back to your form.", "warning")
        return redirect(url_for("account.sign_in", next=drafts.way_back()))
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        flash(
            "Nothing was saved, because your sign-in changed after you opened the page. Try again.", "warning"
        )
        return redirect(drafts.way_back())
    return None

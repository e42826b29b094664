"""Signing in and out, passwords and tokens."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import PasswordField, StringField
from wtforms.validators import InputRequired, Length

from lab.service.ops import accounts
from lab.service.records import Role
from lab.web import access
from lab.web.access import needs
from lab.web.addresses import local_path
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in
from lab.web.posting.questions import confirm

pages = Blueprint("account", __name__)


class SignInForm(Form):
    name = StringField("Name", [InputRequired()], render_kw={"autocomplete": "username", "autofocus": True})
    password = PasswordField("Password", [InputRequired()], render_kw={"autocomplete": "current-password"})


class PasswordForm(Form):
    current = PasswordField("Current password", [InputRequired()])
    password = PasswordField(
        "New password",
        [InputRequired()],
        description=f"At least {accounts.SHORTEST_PASSWORD} characters.",
        render_kw={"autocomplete": "new-password", "minlength": accounts.SHORTEST_PASSWORD},
    )


class TokenForm(Form):
    name = StringField(
        "What is it for?", [InputRequired(), Length(max=100)], render_kw={"placeholder": "laptop"}
    )


@pages.route("/sign-in", methods=["GET", "POST"])
@needs(None)
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            access.sign_in(accounts.sign_in(db(), form.text("name"), form.text("password"), _address()))
            return redirect(local_path("next") or url_for("overview.front"))
    return render_template("account/sign_in.html", form=form)


@pages.post("/sign-out")
@needs(None)
def sign_out() -> ResponseReturnValue:
    access.sign_out()
    db().commit()
    return redirect(url_for("overview.front"))


@pages.route("/welcome/<secret>", methods=["GET", "POST"])
@needs(None)
def welcome(secret: str) -> ResponseReturnValue:
    """A login link. Opening it spends nothing, since chat programs open links to preview them."""
    owner = accounts.owner_of_link(db(), secret)
    form = PasswordForm()
    del form.current
    if form.validate_on_submit():
        with refusal_shown_in(form):
            access.sign_in(accounts.use_login_link(db(), secret, form.text("password")))
            flash(f"Your password is set, and you are signed in as {owner.name}.", "success")
            return redirect(url_for("overview.front"))
    return render_template("account/welcome.html", form=form, owner=owner)


@pages.route("/password", methods=["GET", "POST"])
@needs(Role.VIEWER)
def password() -> ResponseReturnValue:
    form = PasswordForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            user = accounts.sign_in(db(), access.user().name, form.text("current"), _address())
            accounts.set_password(db(), user, form.text("password"))
            access.sign_in(user)
            flash("Your password is changed, and other browsers are signed out.", "success")
            return redirect(url_for("overview.front"))
    return render_template(
        "form_page.html", form=form, heading="Change your password", button="Change password"
    )


@pages.route("/tokens", methods=["GET", "POST"])
@needs(Role.VIEWER)
def tokens() -> ResponseReturnValue:
    form, secret = TokenForm(), None
    if form.validate_on_submit():
        _, secret = accounts.issue_token(db(), access.user(), form.text("name"))
        db().commit()
        form = TokenForm(formdata=None)
    listed = accounts.tokens(db(), access.user())
    return render_template("account/tokens.html", form=form, secret=secret, tokens=listed)


@pages.post("/tokens/<int:token_id>/revoke")
@needs(Role.VIEWER)
def revoke_token(token_id: int) -> ResponseReturnValue:
    token = accounts.find_token(db(), access.user(), token_id)
    confirm(
        f"Revoke the token {token.name} of {token.user.name}?",
        "Whatever uses it is refused from now on.",
        "Revoke",
    )
    accounts.revoke_token(db(), access.user(), token_id)
    db().commit()
    flash(f"The token {token.name} is revoked.", "success")
    return redirect(url_for(".tokens"))


def _address() -> str:
    return request.remote_addr or ""

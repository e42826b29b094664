"""An admin's list of users. Nobody chooses another's password: each user gets a login link."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from wtforms import SelectField, StringField
from wtforms.validators import InputRequired

from lab.service.ops import accounts
from lab.service.records import Role, User
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Form, refusal_shown_in

pages = Blueprint("users", __name__, url_prefix="/users")


class UserForm(Form):
    name = StringField("Name", [InputRequired()])
    role = SelectField(
        "Role",
        choices=list(Role),
        coerce=Role,
        default=Role.SUBMITTER,
        description="A viewer reads. A submitter also runs code on the workers. An admin also manages "
        "schedules and users.",
    )


@pages.route("", methods=["GET", "POST"])
@needs(Role.ADMIN)
def index() -> ResponseReturnValue:
    form = UserForm()
    if form.validate_on_submit():
        with refusal_shown_in(form):
            return _show_new_link(accounts.add_user(db(), form.text("name"), form.role.data))
    return render_template("account/users.html", form=form, users=accounts.users(db()), admin=accounts.ADMIN)


@pages.post("/<int:user_id>/link")
@needs(Role.ADMIN)
def link(user_id: int) -> ResponseReturnValue:
    page = _show_new_link(accounts.find(db(), user_id))
    db().commit()
    return page


@pages.post("/<int:user_id>/role")
@needs(Role.ADMIN)
def set_role(user_id: int) -> ResponseReturnValue:
    form = UserForm()
    del form.name
    if not form.validate():
        raise BadRequest(f"The roles are {', '.join(Role)}.")
    user = accounts.set_role(db(), user_id, form.role.data)
    db().commit()
    flash(f"The role of {user.name} is now {user.role}.", "success")
    return redirect(url_for(".index"))


@pages.post("/<int:user_id>/remove")
@needs(Role.ADMIN)
def remove(user_id: int) -> ResponseReturnValue:
    accounts.remove_user(db(), user_id)
    db().commit()
    flash("The user is removed, with their tokens.", "success")
    return redirect(url_for(".index"))


def _show_new_link(user: User) -> str:
    return render_template("account/link.html", owner=user, secret=accounts.new_login_link(db(), user))

"""An admin's list of users. Nobody chooses another's password: each user gets a login link."""

from collections.abc import Mapping

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from wtforms import SelectField, StringField

from lab.errors import LabError
from lab.service.ops import accounts
from lab.service.records import Role, User
from lab.web import access
from lab.web.access import needs
from lab.web.database import db
from lab.web.pages.forms import Table, refusal_shown_in
from lab.web.posting import drafts, tickets
from lab.web.posting.questions import confirm

pages = Blueprint("users", __name__, url_prefix="/users")


class UsersForm(Table):
    """A new user, and a field for each one's role. Any of its buttons saves them all."""

    name = StringField("Name")
    role = SelectField(
        "Role",
        choices=list(Role),
        coerce=Role,
        default=Role.SUBMITTER,
        description="A viewer reads. A submitter also runs code on the workers. An admin also manages "
        "schedules and users.",
    )

    def is_submitted(self) -> bool:
        """A script sends the new user alone."""
        return request.method == "POST"


@pages.route("", methods=["GET", "POST"])
@needs(Role.ADMIN)
def index() -> ResponseReturnValue:
    users = accounts.users(db())
    rows = {f"role-{user.id}": user for user in users if user.name != accounts.ADMIN}
    form = UsersForm.of(
        {name: SelectField(f"Role of {user.name}", choices=list(Role)) for name, user in rows.items()},
        {name: user.role for name, user in rows.items()},
    )
    if form.validate_on_submit():
        with refusal_shown_in(form):
            roles = {rows[name].id: Role(form.text(name)) for name in form.edited}
            if "set" in request.form and not form.text("name"):
                return _set_roles(roles)
            if access.user().id in roles:
                raise LabError("Add the user first, and then change your own role.")
            user = accounts.add_user(db(), form.text("name"), form["role"].data)
            if roles:
                _set_roles(roles)
            return _show_new_link(user, url_for(".index"))
    return render_template("account/users.html", form=form, users=users)


@pages.post("/<int:user_id>/link")
@needs(Role.ADMIN)
def link(user_id: int) -> ResponseReturnValue:
    page = _show_new_link(accounts.find(db(), user_id), _unsaved_roles())
    db().commit()
    return page


@pages.post("/<int:user_id>/role")
@needs(Role.ADMIN)
def set_role(user_id: int) -> ResponseReturnValue:
    form = UsersForm()
    if not form.validate():
        raise BadRequest(f"The roles are {', '.join(Role)}.")
    return _set_roles({user_id: form.role.data})


@pages.post("/<int:user_id>/remove")
@needs(Role.ADMIN)
def remove(user_id: int) -> ResponseReturnValue:
    name = accounts.find(db(), user_id).name
    confirm(
        f"Remove yourself, {name}?" if user_id == access.user().id else f"Remove the user {name}?",
        "Their sign-ins and tokens end, and so do the login links that they made. "
        "Their jobs and decisions stay, under their name.",
        "Remove",
    )
    accounts.remove_user(db(), user_id)
    db().commit()
    flash(f"The user {name} is removed, with their tokens.", "success")
    return _onward(_unsaved_roles())


def _set_roles(roles: Mapping[int, Role]) -> ResponseReturnValue:
    if (own := roles.get(access.user().id, Role.ADMIN)) is not Role.ADMIN:
        confirm(
            f"Make yourself a {own}?",
            "You can then no longer manage users, schedules or builds, and the login links that you made "
            "end. Only another admin can undo this.",
            "Change my role",
        )
    changed = [accounts.set_role(db(), user_id, role) for user_id, role in roles.items()]
    db().commit()
    told = [f"The role of {user.name} is now {user.role}." for user in changed]
    flash(" ".join(told) or "No role was changed.", "success")
    return _onward(url_for(".index"))


def _unsaved_roles() -> str:
    """The address of the list, with what was chosen in it before another of its buttons was pressed."""
    return drafts.way_back() if "seen" in request.form and tickets.sent() else url_for(".index")


def _onward(address: str) -> ResponseReturnValue:
    return redirect(address if access.may(Role.ADMIN) else url_for("overview.front"))


def _show_new_link(user: User, way_back: str) -> str:
    secret = accounts.new_login_link(db(), user, made_by=access.user())
    return render_template("account/link.html", owner=user, secret=secret, way_back=way_back)

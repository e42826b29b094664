"""Tokens and users."""

from collections.abc import Sequence
from datetime import datetime

from apiflask import APIBlueprint, EmptySchema
from flask import url_for
from pydantic import Field

from lab.service import records
from lab.service.ops import accounts
from lab.service.records import Role
from lab.web import access
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_accounts", __name__, tag="Accounts")


class TokenRequest(schemas.Input):
    name: str = Field(min_length=1, max_length=100)


class RoleRequest(schemas.Input):
    role: Role


class UserRequest(RoleRequest):
    name: str


class Token(schemas.Output):
    id: int
    name: str
    user: schemas.User
    created_at: datetime
    last_used_at: datetime | None


class NewToken(schemas.Output):
    id: int
    secret: str


class LoginLink(schemas.Output):
    url: str


@api.get("/tokens")
@needs(Role.VIEWER)
@api.output(schemas.many(Token))
def tokens() -> Sequence[records.Token]:
    """List your tokens, or as an admin everyone's."""
    return accounts.tokens(db(), access.user())


@api.post("/tokens")
@needs(Role.VIEWER)
@api.input(TokenRequest, arg_name="wanted")
@api.output(NewToken, status_code=201)
def issue_token(wanted: TokenRequest) -> NewToken:
    """Issue a token. Its secret is never given again."""
    token, secret = accounts.issue_token(db(), access.user(), wanted.name)
    db().commit()
    return NewToken(id=token.id, secret=secret)


@api.delete("/tokens/<int:token_id>")
@needs(Role.VIEWER)
@api.output(EmptySchema, status_code=204)
def revoke_token(token_id: int) -> None:
    """Revoke a token."""
    accounts.revoke_token(db(), access.user(), token_id)
    db().commit()


@api.get("/users")
@needs(Role.ADMIN)
@api.output(schemas.many(schemas.User))
def users() -> Sequence[records.User]:
    """List the users. For admins."""
    return accounts.users(db())


@api.post("/users")
@needs(Role.ADMIN)
@api.input(UserRequest, arg_name="wanted")
@api.output(schemas.User, status_code=201)
def add_user(wanted: UserRequest) -> records.User:
    """Add a user, who then needs a login link. For admins."""
    user = accounts.add_user(db(), wanted.name, wanted.role)
    db().commit()
    return user


@api.patch("/users/<int:user_id>")
@needs(Role.ADMIN)
@api.input(RoleRequest, arg_name="wanted")
@api.output(schemas.User)
def set_role(user_id: int, wanted: RoleRequest) -> records.User:
    """Change a user's role. For admins."""
    user = accounts.set_role(db(), user_id, wanted.role)
    db().commit()
    return user


@api.delete("/users/<int:user_id>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def remove_user(user_id: int) -> None:
    """Remove a user, with their tokens. For admins."""
    accounts.remove_user(db(), user_id)
    db().commit()


@api.post("/users/<int:user_id>/link")
@needs(Role.ADMIN)
@api.output(LoginLink, status_code=201)
def login_link(user_id: int) -> LoginLink:
    """Make a one-time link that sets a user's password, and end their older ones. For admins."""
    secret = accounts.new_login_link(db(), accounts.find(db(), user_id), access.user())
    db().commit()
    return LoginLink(url=url_for("account.welcome", secret=secret, _external=True))

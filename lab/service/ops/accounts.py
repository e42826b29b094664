"""Users, their passwords, tokens and login links. The database holds only hashes of these."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import cache

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, joinedload
from werkzeug.security import check_password_hash, generate_password_hash

from lab.errors import LabError, NotFound
from lab.store.columns import utcnow
from lab.store.database import get, transaction, upsert
from lab.store.models import LoginLink, Role, SignInAttempt, Token, User

ADMIN = "admin"
SHORTEST_PASSWORD = 8
LINK_LIFETIME = timedelta(hours=24)
ATTEMPT_WINDOW = timedelta(minutes=5)
ATTEMPTS_FOR_A_NAME = 10
ATTEMPTS_FROM_AN_ADDRESS = 30
# Noting every use of a token would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


class TooManyAttempts(LabError):
    pass


def may(user: User, role: Role) -> bool:
    """Each role includes those before it."""
    return list(Role).index(user.role) >= list(Role).index(role)


def users(session: Session) -> Sequence[User]:
    return session.scalars(select(User).order_by(User.name)).all()


def find(session: Session, user_id: int) -> User:
    return get(session, User, user_id)


def admin(session: Session) -> User:
    """The user whom `lab login-link` lets in. It cannot be removed or demoted."""
    _insert_user(session, ADMIN, Role.ADMIN)
    return session.scalars(select(User).filter_by(name=ADMIN)).one()


def add_user(session: Session, name: str, role: Role) -> User:
    name = _canonical(name)
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
        raise LabError("A user's name is up to 64 letters, digits and the signs . @ + - _")
    if user := _insert_user(session, name, role):
        return user
    raise LabError(f"There is a user {name} already.")


def set_role(session: Session, user_id: int, role: Role) -> User:
    user = _other_than_admin(session, user_id)
    user.role = role
    return user


def remove_user(session: Session, user_id: int) -> None:
    session.delete(_other_than_admin(session, user_id))


def new_login_link(session: Session, user: User) -> str:
    """Return the secret of a link that sets this user's password."""
    secret = secrets.token_urlsafe(32)
    session.add(LoginLink(user=user, secret_hash=_digest(secret), expires_at=utcnow() + LINK_LIFETIME))
    return secret


def owner_of_link(session: Session, secret: str) -> User:
    valid = select(LoginLink).where(LoginLink.secret_hash == _digest(secret), LoginLink.expires_at > utcnow())
    if link := session.scalar(valid):
        return link.user
    raise _spent_link()


def use_login_link(session: Session, secret: str, password: str) -> User:
    user = owner_of_link(session, secret)
    spend = delete(LoginLink).filter_by(secret_hash=_digest(secret)).returning(LoginLink.id)
    if session.scalar(spend) is None:  # Another request was quicker.
        raise _spent_link()
    set_password(session, user, password)
    return user


def set_password(session: Session, user: User, password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise LabError(f"A password has at least {SHORTEST_PASSWORD} characters.")
    user.password_hash = generate_password_hash(password)
    session.execute(delete(LoginLink).filter_by(user_id=user.id))
    session.execute(delete(SignInAttempt).filter_by(name_hash=_digest(user.name)))


def sign_in(session: Session, name: str, password: str, address: str) -> User:
    name = _canonical(name)
    _count_attempt(_digest(name), address)
    user = session.scalar(select(User).filter_by(name=name))
    # An unknown name takes as long to refuse as a wrong password.
    matches = check_password_hash((user and user.password_hash) or _hash_of_no_password(), password)
    if not (user and matches):
        raise LabError("The name or the password is wrong.")
    session.execute(delete(SignInAttempt).filter_by(name_hash=_digest(name)))
    return user


def session_key(user: User) -> str:
    """What a browser's cookie holds. A new password signs every other browser out."""
    return f"{user.id}:{_digest(user.password_hash or '')}"


def owner_of_session(session: Session, key: str) -> User | None:
    user = session.get(User, int(key.partition(":")[0]))
    return user if user and secrets.compare_digest(key, session_key(user)) else None


def tokens(session: Session, viewer: User) -> Sequence[Token]:
    """The tokens in force that `viewer` may revoke: their own, or for an admin everyone's."""
    query = select(Token).filter_by(revoked_at=None).options(joinedload(Token.user)).order_by(Token.id.desc())
    return session.scalars(query if may(viewer, Role.ADMIN) else query.filter_by(user_id=viewer.id)).all()


def issue_token(session: Session, user: User, name: str) -> tuple[Token, str]:
    """Return the token and its secret, which can never be read again."""
    secret = f"lab_{secrets.token_hex(24)}"
    token = Token(user=user, name=name, secret_hash=_digest(secret))
    session.add(token)
    session.flush()
    return token, secret


def revoke_token(session: Session, viewer: User, token_id: int) -> None:
    token = get(session, Token, token_id)
    if token.user_id != viewer.id and not may(viewer, Role.ADMIN):
        raise NotFound(f"There is no token {token_id}.")
    token.revoked_at = token.revoked_at or utcnow()


def owner_of_token(session: Session, secret: str) -> User | None:
    token = session.scalar(select(Token).filter_by(secret_hash=_digest(secret), revoked_at=None))
    if token is None:
        return None
    if token.last_used_at is None or utcnow() - token.last_used_at > LAST_USE_PRECISION:
        with transaction() as own:
            get(own, Token, token.id).last_used_at = utcnow()
    return token.user


def _count_attempt(name_hash: str, address: str) -> None:
    """Committed before the password is looked at, so that attempts made in parallel count too."""
    attempts = select(func.count(SignInAttempt.id))
    with transaction() as session:
        session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < utcnow() - ATTEMPT_WINDOW))
        attempt = SignInAttempt(name_hash=name_hash, address=address)
        session.add(attempt)
        session.commit()
        if (
            session.scalars(attempts.filter_by(name_hash=name_hash)).one() > ATTEMPTS_FOR_A_NAME
            or session.scalars(attempts.filter_by(address=address)).one() > ATTEMPTS_FROM_AN_ADDRESS
        ):
            session.delete(attempt)  # A refusal does not make the wait longer.
            session.commit()
            raise TooManyAttempts(f"Too many attempts. Try again in {ATTEMPT_WINDOW.seconds // 60} minutes.")


def _insert_user(session: Session, name: str, role: Role) -> User | None:
    insert = upsert(session, User).values(name=name, role=role).on_conflict_do_nothing()
    return session.scalar(insert.returning(User))


def _other_than_admin(session: Session, user_id: int) -> User:
    user = get(session, User, user_id)
    if user.name == ADMIN:
        raise LabError(f"The user {ADMIN} stays an admin, so that `lab login-link` always gives a way in.")
    return user


def _spent_link() -> NotFound:
    return NotFound(
        "This link has been used or has expired. Sign in, or ask an admin for a new link. "
        "`lab login-link` prints one for the admin."
    )


def _canonical(name: str) -> str:
    return name.strip().casefold()


def _digest(secret: str) -> str:
    """Enough for a long random secret, which cannot be guessed however fast the hash is."""
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _hash_of_no_password() -> str:
    return generate_password_hash(secrets.token_hex())

"""Users, their passwords, sign-ins, tokens and login links. The database holds only hashes of these."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import cache

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session, joinedload
from werkzeug.security import check_password_hash, generate_password_hash

from lab.errors import LabError, NotFound
from lab.store.columns import utcnow
from lab.store.database import get, hold, transaction, upsert
from lab.store.models import LoginLink, Role, SignIn, SignInAttempt, Token, User

ADMIN = "admin"
SHORTEST_PASSWORD = 8
LINK_LIFETIME = timedelta(hours=24)
SIGN_IN_LIFETIME = timedelta(days=30)  # From when it was last renewed.
RENEW_SIGN_IN_AFTER = timedelta(days=1)
ATTEMPT_WINDOW = timedelta(minutes=5)
ATTEMPTS_FOR_A_NAME = 10
ATTEMPTS_FROM_AN_ADDRESS = 30
# Noting every use of a token would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)

_PRESENT = select(User).filter_by(removed_at=None)


class TooManyAttempts(LabError):
    pass


def may(user: User, role: Role) -> bool:
    """Each role includes those before it."""
    return list(Role).index(user.role) >= list(Role).index(role)


def users(session: Session) -> Sequence[User]:
    return session.scalars(_PRESENT.order_by(User.name)).all()


def find(session: Session, user_id: int) -> User:
    user = get(session, User, user_id)
    if user.removed_at:
        raise NotFound(f"The user {user.name} has been removed.")
    return user


def admin(session: Session) -> User:
    """The user whom `lab login-link` lets in. It cannot be removed or demoted."""
    _insert_user(session, ADMIN, Role.ADMIN)
    return session.scalars(_PRESENT.filter_by(name=ADMIN)).one()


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
    if role is not Role.ADMIN:
        session.execute(delete(LoginLink).filter_by(made_by_id=user.id))
    return user


def remove_user(session: Session, user_id: int) -> None:
    """End every way in that they have, or have made for others."""
    user = set_role(session, user_id, Role.VIEWER)
    user.removed_at = utcnow()
    _replace_password(session, user, None)
    session.execute(update(Token).filter_by(user_id=user.id, revoked_at=None).values(revoked_at=utcnow()))


def new_login_link(session: Session, user: User, made_by: User | None = None) -> str:
    """Return the secret of a link that sets this user's password. Their older links end."""
    hold(session, User, user.id)
    session.execute(delete(LoginLink).filter_by(user_id=user.id))
    secret = secrets.token_urlsafe(32)
    link = LoginLink(user=user, secret_hash=_digest(secret), expires_at=utcnow() + LINK_LIFETIME)
    link.made_by_id = made_by.id if made_by else None
    session.add(link)
    return secret


def owner_of_link(session: Session, secret: str) -> User:
    valid = select(LoginLink).where(LoginLink.secret_hash == _digest(secret), LoginLink.expires_at > utcnow())
    if (link := session.scalar(valid)) and not link.user.removed_at:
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
    _replace_password(session, user, generate_password_hash(password))
    session.execute(delete(SignInAttempt).filter_by(name_hash=_digest(user.name)))


def sign_in(session: Session, name: str, password: str, address: str) -> User:
    name = _canonical(name)
    _count_attempt(_digest(name), address)
    user = session.scalar(_PRESENT.filter_by(name=name))
    # An unknown name takes as long to refuse as a wrong password.
    matches = check_password_hash((user and user.password_hash) or _hash_of_no_password(), password)
    if not (user and matches):
        raise LabError("The name or the password is wrong.")
    session.execute(delete(SignInAttempt).filter_by(name_hash=_digest(name)))
    return user


def begin_sign_in(session: Session, user: User) -> str:
    """Return the secret for a browser's cookie."""
    session.execute(delete(SignIn).where(SignIn.renewed_at < utcnow() - SIGN_IN_LIFETIME))
    secret = secrets.token_urlsafe(32)
    session.add(SignIn(user_id=user.id, secret_hash=_digest(secret)))
    return secret


def find_sign_in(session: Session, secret: str) -> SignIn | None:
    valid = SignIn.secret_hash == _digest(secret), SignIn.renewed_at > utcnow() - SIGN_IN_LIFETIME
    found = session.scalar(select(SignIn).where(*valid))
    return found if found and not found.user.removed_at else None


def renew_sign_in(session: Session, found: SignIn) -> bool:
    """Whether that was due. It never brings back one that has ended meanwhile."""
    if is_due := utcnow() - found.renewed_at > RENEW_SIGN_IN_AFTER:
        session.execute(update(SignIn).filter_by(id=found.id).values(renewed_at=utcnow()))
    return is_due


def end_sign_in(session: Session, secret: str) -> None:
    session.execute(delete(SignIn).filter_by(secret_hash=_digest(secret)))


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


def find_token(session: Session, viewer: User, token_id: int) -> Token:
    token = get(session, Token, token_id)
    if token.user_id != viewer.id and not may(viewer, Role.ADMIN):
        raise NotFound(f"There is no token {token_id}.")
    return token


def revoke_token(session: Session, viewer: User, token_id: int) -> None:
    token = find_token(session, viewer, token_id)
    token.revoked_at = token.revoked_at or utcnow()


def owner_of_token(session: Session, secret: str) -> User | None:
    token = session.scalar(select(Token).filter_by(secret_hash=_digest(secret), revoked_at=None))
    if token is None or token.user.removed_at:
        return None
    if token.last_used_at is None or utcnow() - token.last_used_at > LAST_USE_PRECISION:
        with transaction() as own:
            get(own, Token, token.id).last_used_at = utcnow()
    return token.user


def _replace_password(session: Session, user: User, password_hash: str | None) -> None:
    user.password_hash = password_hash
    for way_in in (LoginLink, SignIn):
        session.execute(delete(way_in).filter_by(user_id=user.id))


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
    user = find(session, user_id)
    if user.name == ADMIN:
        raise LabError(f"The user {ADMIN} stays an admin, so that `lab login-link` always gives a way in.")
    return user


def _spent_link() -> NotFound:
    return NotFound(
        "This link has been used, has expired or was withdrawn. Sign in, or ask an admin for a new link. "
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

"""One database session for each request. A view that writes commits it; anything else is rolled back."""

from flask import g
from sqlalchemy.orm import Session

from lab.service.records import new_session


def db() -> Session:
    if "db" not in g:
        g.db = new_session()
    session: Session = g.db
    return session


def close_db(_error: BaseException | None) -> None:
    if session := g.pop("db", None):
        session.close()

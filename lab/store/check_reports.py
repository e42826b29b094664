"""What compilers gave for checks, by a key that holds all that it depends on."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.store.database import upsert
from lab.store.models import CheckReport


def load(session: Session, key: str) -> Any:
    """None if there is none."""
    return session.scalar(select(CheckReport.content).filter_by(key=key))


def save(session: Session, reports: Mapping[str, Any]) -> None:
    # In one order, so that two workers with the same keys cannot deadlock.
    for key in sorted(reports):
        session.execute(
            upsert(session, CheckReport).values(key=key, content=reports[key]).on_conflict_do_nothing()
        )

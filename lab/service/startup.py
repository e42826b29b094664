"""Making a lab ready, on its first start and on every later one."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service import broker, corpora, demo, schedules
from lab.store.columns import utcnow
from lab.store.database import migrate, one_at_a_time, transaction, upsert
from lab.store.models import Mark

log = logging.getLogger(__name__)


def prepare(*, with_demo: bool = False) -> None:
    """Migrate, and give a new lab the bundled corpus, a nightly schedule and, if wanted, the demo."""
    migrate()
    with one_at_a_time():
        broker.prepare()
    try:
        with transaction() as session:
            _add_bundled_corpus(session)
            if _first_time(session, "first schedule"):
                schedules.add_to_nightly(session, corpora.BUNDLED)
        with transaction() as session:
            if with_demo and _first_time(session, "demo"):
                demo.queue(session)
    except LabError as error:
        # A checkout whose compiler is broken just now must not keep the lab from starting.
        log.warning("The bundled corpus or the demo is left for the next start. %s", error)


def _add_bundled_corpus(session: Session) -> None:
    """Once for each jar that is shipped, so that a user's own version of that name stays the newest."""
    mark = f"bundled corpus {corpora.bundled_digest()}"
    if not session.scalar(select(Mark.name).where(Mark.name == mark)):
        corpora.add_bundled(session)
        _first_time(session, mark)


def _first_time(session: Session, name: str) -> bool:
    new = upsert(session, Mark).values(name=name, at=utcnow()).on_conflict_do_nothing()
    return session.scalar(new.returning(Mark.name)) is not None

"""Making a lab ready, on its first start and on every later one."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service.catalog import corpora
from lab.service.measure import broker
from lab.service.nightly import schedules
from lab.service.ops import demo
from lab.store.columns import utcnow
from lab.store.database import engine, migrate, one_at_a_time, transaction, upsert
from lab.store.models import Mark

log = logging.getLogger(__name__)


def upgrade() -> None:
    """Only the schema, for a command that needs nothing else."""
    migrate()


def location() -> str:
    """Of the database, with no password."""
    url = engine().url
    return str(url if url.host else url.database)


def prepare(*, with_demo: bool = False) -> None:
    """Migrate, and give a new lab the bundled corpus, a nightly schedule and, if wanted, the demo."""
    migrate()
    with one_at_a_time():
        broker.prepare()
    try:
        _add_bundled_corpus()
        with transaction() as session:
            if _first_time(session, "first schedule"):
                schedules.add_to_nightly(session, corpora.BUNDLED)
        if with_demo and not _has_happened("demo"):
            steps = demo.drafts()
            with transaction() as session:
                if _first_time(session, "demo"):
                    demo.queue(session, steps)
    except LabError as error:
        # A checkout whose compiler is broken just now must not keep the lab from starting.
        log.warning("The bundled corpus or the demo is left for the next start. %s", error)


def _add_bundled_corpus() -> None:
    """Once for each jar that is shipped, so that a user's own version of that name stays the newest."""
    if not _has_happened(mark := f"bundled corpus {corpora.bundled_digest()}"):
        with transaction() as session:
            corpora.add_bundled(session)
            _first_time(session, mark)


def _has_happened(name: str) -> bool:
    with transaction() as session:
        return session.scalar(select(Mark.name).filter_by(name=name)) is not None


def _first_time(session: Session, name: str) -> bool:
    new = upsert(session, Mark).values(name=name, at=utcnow()).on_conflict_do_nothing()
    return session.scalar(new.returning(Mark.name)) is not None

"""Which workers are up, answered in time whatever the database does. It imports little, to start quickly."""

import logging
from concurrent.futures import Future
from threading import Thread

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from lab.errors import LabError
from lab.store.database import engine, transaction
from lab.store.models import Worker

PATIENCE_SECONDS = 2  # With the start of a process, a check still takes under 5.

log = logging.getLogger(__name__)


class Unavailable(LabError):
    """The database refuses, or is silent."""


def workers_up() -> list[str]:
    """Their names. No driver's timeout covers every wait, so a thread asks, and may be left behind."""
    answer: Future[list[str]] = Future()

    def ask() -> None:
        try:
            with transaction() as session:
                names = [*session.scalars(select(Worker.name).where(Worker.is_up()))]
            answer.set_result(names)
        except Exception as error:
            answer.set_exception(error)

    engine()  # Importing its driver is no wait for the database.
    Thread(target=ask, daemon=True).start()
    try:
        return answer.result(PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable(f"The database has not answered for {PATIENCE_SECONDS} seconds.") from None
    except DBAPIError as error:
        log.error("The database cannot be used: %s", error.orig)
        raise Unavailable("The lab cannot reach its database. Try again shortly.") from None

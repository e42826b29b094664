"""What a process asks of the database to know that all is well. It imports little, to start quickly."""

import logging
import sys
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError, OperationalError

from lab.errors import LabError
from lab.store.database import check_release, engine, transaction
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


def exit_unless_fit() -> None:
    """For a server that starts without migrating. A database that is down is waited for."""
    try:
        with suppress(OperationalError), engine().connect() as connection:
            check_release(connection)
            connection.invalidate()  # The server's forks must not inherit it.
    except LabError as error:
        sys.exit(f"Error: {error}")  # Celery would log any other exception, and go on.

"""The Celery application. Its messages carry nothing: they only wake a worker, which asks the database.

So a message that is lost or delivered twice does no harm, and priorities work on any broker.
"""

import logging
import os
import sqlite3
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from celery import Celery
from kombu.connection import ConnectionPool
from sqlalchemy import NullPool, create_engine

from lab.errors import LabError
from lab.settings import settings, sqlite_file

WORK = "lab.work"
SWEEP = "lab.sweep"
FIRE_SCHEDULES = "lab.fire_schedules"
TIDY = "lab.tidy"

_EMBEDDED = "sqla+"
_SOCKET_SECONDS = 5
_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


def application() -> Celery:
    url = settings().broker_url
    app = Celery("lab", broker=url, set_as_current=False)
    app.conf.update(
        # With late acknowledgement a restart of Redis kills the worker. Leases do that job instead.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        beat_scheduler="celery.beat:Scheduler",
        **(_embedded_options() if url.startswith(_EMBEDDED) else _server_options()),
    )
    return app


def top_up(wanted: int) -> None:
    """Send WORK until that many messages wait. A surplus would pass from shard to shard, and only grow."""
    app, connections = _sender(settings().broker_url, os.getpid())
    with connections.acquire() as connection:  # type: ignore[no-untyped-call]
        connection.ensure_connection(max_retries=0)
        waiting = connection.default_channel.queue_declare(app.conf.task_default_queue).message_count
        for _ in range(wanted - waiting):
            app.send_task(WORK, connection=connection)


def prepare() -> None:
    """Create the embedded broker's tables and queue, which processes that start together would race for."""
    if _is_sqlite():
        _remove_if_damaged()
        _execute("PRAGMA journal_mode = WAL")
        app = application()
        with app.connection_for_write() as connection:
            connection.SimpleQueue(app.conf.task_default_queue).close()
        prune()


def prune() -> None:
    """The embedded broker only marks a message that it has delivered."""
    if _is_sqlite():
        _execute("DELETE FROM kombu_message WHERE NOT visible")


def _remove_if_damaged() -> None:
    """Nothing is lost with it, unless someone has made it the lab's database too."""
    path, database = sqlite_file(settings().broker_url), sqlite_file(settings().database_url)
    if path and path.resolve() != (database and database.resolve()) and _is_damaged(path):
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        log.warning("%s was damaged, and has been replaced. It only wakes workers, so no job is lost.", path)


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            return connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]
    except sqlite3.OperationalError as error:  # The machine's fault, which a new file would not cure.
        raise LabError(f"Cannot use the broker {path}: {error}.") from None
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return True


def _is_sqlite() -> bool:
    return settings().broker_url.startswith(f"{_EMBEDDED}sqlite")


def _execute(statement: str) -> None:
    url = settings().broker_url.removeprefix(_EMBEDDED)
    with create_engine(url, poolclass=NullPool, connect_args={"timeout": 60}).begin() as connection:
        connection.exec_driver_sql(statement)


@lru_cache(maxsize=1)
def _sender(_url: str, _process: int) -> tuple[Celery, ConnectionPool]:
    app = application()
    return app, app.connection_for_write().Pool()


def _embedded_options() -> dict[str, Any]:
    from kombu.transport.sqlalchemy import Transport

    Transport.polling_interval = _POLL_SECONDS  # It refuses this as an option.
    # No pool, so that a forked child never inherits a connection.
    return {"broker_transport_options": {"poolclass": NullPool, "connect_args": {"timeout": 60}}}


def _server_options() -> dict[str, Any]:
    timeouts = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS}
    return {"broker_transport_options": timeouts, "worker_disable_prefetch": True}

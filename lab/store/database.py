"""Engines, transactions and migration.

Both databases run at READ COMMITTED: Python's SQLite driver begins a transaction only at the first write.
So code that reads, decides and writes calls `lock` first, or puts its condition into the UPDATE.

Locks are taken in this order, so no two transactions wait for each other:

    a schedule, a job, its bisection, a subject, a run, its shards

A subject's lock guards all that jobs share: its patches, the choice of its runs, and its alerts. So whoever
touches several of those takes it first, and may then touch them in any order.
"""

import fcntl
import os
import selectors
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, TypeVar

from sqlalchemy import (
    Connection,
    Engine,
    Update,
    bindparam,
    create_engine,
    event,
    func,
    inspect,
    select,
    text,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import DBAPIError, InvalidatePoolError
from sqlalchemy.orm import Session

from lab.errors import LabError, NotFound
from lab.settings import settings
from lab.store.columns import read_json
from lab.store.models import Base, Record

R = TypeVar("R", bound=Record)

_IDS = range(1, 2**31)  # PostgreSQL raises an error for a number that its column cannot hold.
_OLDEST_SQLITE = 3, 35  # The first with RETURNING.
_PING_SECONDS = 3
_MIGRATION_LOCK = int.from_bytes(b"jitlab")


def engine() -> Engine:
    """The engine for the current settings. A forked process gets its own, never its parent's connections."""
    return _engine(settings().database_url, os.getpid())


@lru_cache(maxsize=4)
def _engine(url: str, _process: int) -> Engine:
    if not url.startswith(("sqlite:///", "postgresql://", "postgresql+psycopg://")):
        raise LabError("LAB_DATABASE_URL must start with sqlite:///, postgresql:// or postgresql+psycopg://.")
    if not url.startswith("sqlite"):
        url = url.replace("postgresql://", "postgresql+psycopg://", 1)
        patience = {"connect_timeout": 10}
        server = create_engine(url, connect_args=patience, json_deserializer=read_json)
        event.listen(server, "checkout", _ping)
        return server
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise LabError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the lab needs 3.35 or later. "
            "Use a newer Python, or set LAB_DATABASE_URL to PostgreSQL."
        )
    embedded = create_engine(url, connect_args={"timeout": 60}, json_deserializer=read_json)

    @event.listens_for(embedded, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")

    return embedded


def _ping(connection: Any, _record: object, _proxy: object) -> None:
    """SQLAlchemy's own ping would wait for ever for a server that has gone silent."""
    import psycopg

    line = connection.pgconn
    try:
        line.send_query(b"")
        with selectors.DefaultSelector() as answers:
            answers.register(line.socket, selectors.EVENT_READ)
            while line.is_busy():
                if not answers.select(_PING_SECONDS):
                    raise InvalidatePoolError("The database does not answer.")
                line.consume_input()
        if any(it.status != psycopg.pq.ExecStatus.EMPTY_QUERY for it in [*iter(line.get_result, None)]):
            raise InvalidatePoolError("The database has ended the connection.")
    except psycopg.Error as error:
        raise InvalidatePoolError(str(error)) from error


def end_idle_transactions(seconds: float) -> None:
    """Have PostgreSQL drop the locks of this process, and of its forks, if it freezes in a transaction."""

    @event.listens_for(Engine, "connect")
    def limit(connection: DBAPIConnection, _record: object) -> None:
        if not isinstance(connection, sqlite3.Connection):
            connection.cursor().execute(f"SET idle_in_transaction_session_timeout = {1000 * seconds:.0f}")
            connection.commit()


def new_session() -> Session:
    """A session that the caller commits and closes. Objects stay readable after a commit."""
    return Session(engine(), expire_on_commit=False)


@contextmanager
def transaction() -> Iterator[Session]:
    """Commit on the way out, or roll back after an exception."""
    with new_session() as session:
        yield session
        session.commit()


def after_commit(session: Session, action: Callable[[], None]) -> None:
    event.listen(session, "after_commit", lambda _: action(), once=True)


def get(session: Session, model: type[R], record_id: int, *, afresh: bool = False) -> R:
    record = session.get(model, record_id, populate_existing=afresh) if record_id in _IDS else None
    if record is None:
        raise NotFound(f"There is no {model.__name__.lower()} {record_id}.")
    return record


def lock(session: Session, model: type[R], record_id: int) -> R:
    """Return a record as it is now, and keep other writers from it until the transaction ends."""
    hold(session, model, record_id)
    return get(session, model, record_id, afresh=True)


def hold(session: Session, model: type[Record], record_id: int) -> None:
    """Take a record's lock, without reading it."""
    if record_id in _IDS:
        session.execute(_touch(model), {"record_id": record_id})


@cache
def _touch(model: type[Record]) -> Update:
    unchanged = update(model).where(model.id == bindparam("record_id")).values(created_at=model.created_at)
    return unchanged.execution_options(synchronize_session=False)


def upsert(session: Session, model: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(model) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(model)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Create LAB_HOME, and keep other processes that start with it waiting."""
    home = settings().home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        turn = (home / "start.lock").open("w")
    except OSError as error:
        raise LabError(f"LAB_HOME: cannot write to {home}: {error.strerror}.") from None
    with turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


def _first_connection() -> Connection:
    try:
        return engine().connect()
    except DBAPIError as error:
        raise LabError(f"Cannot reach the database {engine().url}: {error.orig}") from None


def check_release(connection: Connection) -> bool:
    """Refuse a database that a later release has migrated, and return whether this one has done so.

    Each of the lab's processes asks, and Alembic is slow to import. So the files' names tell the revisions.
    """
    scripts = (each.name for each in (files("migrations") / "versions").iterdir())
    known = {name.partition("_")[0] for name in scripts if name[0].isdigit()}
    is_new = not inspect(connection).has_table("alembic_version")
    schema = None if is_new else connection.scalar(text("SELECT version_num FROM alembic_version"))
    if schema and schema not in known:
        raise LabError(
            f"The database is from a newer release of the lab, whose schema is {schema}. "
            "Upgrade the lab, or restore a backup from before that release."
        )
    return schema == max(known)


def migrate() -> None:
    """Create or upgrade the schema. Several processes may call this at once."""
    with one_at_a_time(), _first_connection() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # To alter a table is to copy it and drop the old one, which must not cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.detach()
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        if not check_release(connection):
            _upgrade(connection)
        connection.commit()


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")

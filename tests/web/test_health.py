"""Health checks of a lab whose PostgreSQL has stopped answering, with its connections still open."""

import os
import runpy
import signal
from contextlib import contextmanager

import pytest
from sqlalchemy import func, select

from lab.service.ops import health
from lab.store import database

pytestmark = pytest.mark.parametrize("lab_environment", ["postgresql"], indirect=True)


def backend():
    """The process of the test's own server that answers the pool's next connection."""
    with database.transaction() as session:
        return session.scalar(select(func.pg_backend_pid()))


@contextmanager
def frozen_backend():
    os.kill(process := backend(), signal.SIGSTOP)
    try:
        yield process
    finally:
        os.kill(process, signal.SIGCONT)


@pytest.fixture
def one_connection(app):
    database.engine().dispose()


def test_both_checks_give_up_on_a_silent_database(app, api, one_connection, monkeypatch):
    assert api.get("/api/health").json == {"workers": 0}
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(database, "_PING_SECONDS", 600)
    with frozen_backend():
        answer = api.get("/api/health")
    assert (answer.status_code, "has not answered" in answer.json["message"]) == (503, True)

    database.engine().dispose()
    with frozen_backend(), pytest.raises(SystemExit, match="has not answered"):
        runpy.run_module("workers.health", run_name="__main__")


def test_a_connection_that_is_silent_or_ended_is_replaced(one_connection, postgres, monkeypatch):
    monkeypatch.setattr(database, "_PING_SECONDS", 1)
    with frozen_backend() as silent:
        other = backend()
    assert other != silent
    postgres.execute(f"SELECT pg_terminate_backend({other}, 60000)")
    assert backend() != other

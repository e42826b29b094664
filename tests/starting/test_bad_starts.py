"""Labs that cannot start as they are, or that start in odd places."""

import sqlite3
import subprocess
import sys

import pytest
from sqlalchemy import text

from lab.errors import LabError
from lab.service.measure import broker
from lab.service.ops import startup
from lab.settings import settings
from lab.store.database import migrate, transaction
from tests.scripted.fixtures import only_sqlite

NEWER = "The database is from a newer release of the lab, whose schema is 9999"


def migrate_as_a_later_release():
    migrate()
    with transaction() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))


def test_a_database_from_a_newer_release_is_refused(lab_environment):
    migrate_as_a_later_release()
    with pytest.raises(LabError, match=NEWER):
        startup.prepare()


@only_sqlite
@pytest.mark.parametrize(
    "server",
    [
        "workers --quiet worker --concurrency=1",
        "workers --quiet beat",
        "gunicorn --config=python:lab.web.gunicorn_config --bind=127.0.0.1:0",
    ],
)
def test_a_server_that_is_started_directly_refuses_it_too(lab_environment, server):
    migrate_as_a_later_release()
    command = [sys.executable, "-m", *server.split()]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, NEWER in ended.stderr, "Traceback" in ended.stderr) == (1, True, False)


@only_sqlite
def test_an_old_sqlite_is_refused(lab_environment, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(LabError, match=r"has SQLite 3\.34\.1, and the lab needs 3\.35"):
        startup.prepare()


@only_sqlite
@pytest.mark.parametrize("intact_bytes", [0, 4096])
def test_a_damaged_broker_is_replaced(lab_environment, intact_bytes, caplog):
    path = settings().home / "broker.sqlite"
    earlier = sqlite3.connect(path)
    earlier.execute("CREATE TABLE kombu_message (id)")
    earlier.close()
    path.write_bytes(path.read_bytes()[:intact_bytes].ljust(8192, b"x"))

    broker.prepare()
    broker.top_up(2)
    broker.prepare()
    assert caplog.text.count("broker.sqlite was damaged, and has been replaced") == 1
    assert sqlite3.connect(path).execute("SELECT count(*) FROM kombu_message").fetchone() == (2,)


@pytest.fixture
def odd_home(lab_environment, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", str(home := tmp_path / "odd" / "a%2Fb?c=d #e;f"))
    monkeypatch.delenv("LAB_DATABASE_URL")
    monkeypatch.delenv("LAB_BROKER_URL")
    return home


@only_sqlite
def test_a_home_may_have_any_name(odd_home, scripted_lab):
    assert scripted_lab.compare(flags=["-XX:Rounds=2"], method="*.small").status == "done"
    assert [*odd_home.parent.iterdir()] == [odd_home]
    files = {odd_home / "lab.sqlite", odd_home / "broker.sqlite"}
    assert files <= {*odd_home.iterdir()} & {*settings().private_paths()}

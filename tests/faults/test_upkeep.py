"""What docs/upkeep.md tells an operator to do, and a fault that needs an exact moment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from lab.service.measure import fleet
from lab.service.ops import startup, sweeper
from lab.store.database import transaction
from lab.store.models import Shard
from lab.subjects.sandbox.confinement import isolation
from tests.scripted.fixtures import CASES, only_postgresql, only_sqlite
from tests.servers import postgres_program, running, wait_until

NO_PRUNING = ["-XX:-ProfileExceptionHandlers"]


@only_postgresql
def test_a_worker_that_shares_no_folder_with_the_server(scripted_lab, checkout, tmp_path):
    job = scripted_lab.submit(diff=checkout.diff("EXPANSION = 4", "EXPANSION = 5"))
    for entry in tmp_path.iterdir():  # The server's LAB_HOME, its checkout and the corpus.
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    (host := tmp_path / "another host").mkdir()
    # Without the last three, the worker would check, count and time the scripted compiler, for a minute.
    names = "LAB_DATABASE_URL", "LAB_BROKER_URL", "LAB_CHECKS", "LAB_COUNTER", "LAB_TIMING_SECONDS"
    variables = {name: os.environ[name] for name in names}
    variables |= {"PATH": os.environ["PATH"], "HOME": str(host), "TMPDIR": str(host)}
    celery = Path(sys.executable).with_name("celery")
    with running([celery, "--app=workers", "worker", "--concurrency=2"], env=variables, cwd=host):
        wait_until(lambda: scripted_lab.report(job).ended, "the job", pause=0.25)
        assert [worker.isolation for worker in scripted_lab.call(fleet.live_workers)] == [isolation()]
    report = scripted_lab.report(job)
    assert (report.verdict, report.cases.compared) == ("regression", CASES)
    assert list(tmp_path.iterdir()) == [host]


def survives(lab, back_up_and_restore):
    """A backup made with one job done and another waiting keeps the first and finishes the second."""
    done = lab.compare(flags=NO_PRUNING)
    waiting = lab.submit(flags=["-XX:Rounds=2"])
    back_up_and_restore()
    startup.prepare()
    lab.work()
    return (lab.report(done.job), lab.report(waiting).verdict) == (done, "unchanged")


@only_postgresql
def test_a_dump_of_postgresql_is_a_whole_backup(
    scripted_lab, lab_environment, postgres, monkeypatch, tmp_path
):
    def back_up_and_restore():
        old, new = (
            url.replace("+psycopg", "")
            for url in (lab_environment["LAB_DATABASE_URL"], postgres.new_database())
        )
        dump = subprocess.check_output([postgres_program("pg_dump"), "-Fc", old])
        subprocess.run(
            [postgres_program("pg_restore"), "-d", new, "--clean", "--if-exists"], input=dump, check=True
        )
        monkeypatch.setenv("LAB_DATABASE_URL", new)
        monkeypatch.setenv("LAB_HOME", str(tmp_path / "restored"))

    assert survives(scripted_lab, back_up_and_restore)


@only_sqlite
def test_a_copy_of_the_sqlite_file_is_a_whole_backup(scripted_lab, monkeypatch, tmp_path):
    def back_up_and_restore():
        (tmp_path / "restored").mkdir()
        script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).backup(sqlite3.connect(sys.argv[2]))"
        subprocess.run(
            [sys.executable, "-c", script, "home/lab.sqlite", "restored/lab.sqlite"], cwd=tmp_path, check=True
        )
        monkeypatch.delenv("LAB_DATABASE_URL")
        monkeypatch.delenv("LAB_BROKER_URL")
        monkeypatch.setenv("LAB_HOME", str(tmp_path / "restored"))

    assert survives(scripted_lab, back_up_and_restore)


FREEZES_IN_A_TRANSACTION = """
import time
from celery import signals
import workers.celery
from lab.service.measure import fleet, leases
from lab.store.database import transaction

signals.worker_init.send(type("Worker", (), {"options": {}})())
with transaction() as session:
    lease = leases.claim(session, "frozen", fleet.offered_here())
with transaction() as session:
    leases.renew(session, lease, 0)
    print(lease.shard_id, flush=True)
    time.sleep(600)
"""


@only_postgresql
def test_a_worker_that_freezes_while_it_holds_a_lock_loses_it(scripted_lab, monkeypatch):
    scripted_lab.submit(flags=NO_PRUNING)
    monkeypatch.setenv("LAB_LEASE_SECONDS", "0.5")
    monkeypatch.setenv("PGOPTIONS", "-c lock_timeout=60s")  # So that a failure is not a hang.
    with running([sys.executable, "-c", FREEZES_IN_A_TRANSACTION], stdout=subprocess.PIPE) as frozen:
        shard_id = int(frozen.stdout.readline())

        def is_queued_again():
            sweeper.sweep()
            with transaction() as session:
                return session.get(Shard, shard_id).status == "queued"

        wait_until(is_queued_again, "the shard to be taken back")

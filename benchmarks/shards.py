"""How many shards a second pass through Redis and PostgreSQL, when the subject does nothing.

All else is real: Celery's worker processes, leases, and a subject in its sandbox.
"""

import json
import os
import sys
import time
from pathlib import Path

from benchmarks.harness import empty_lab, row, timed
from lab.service.catalog import builds, corpora
from lab.service.jobs import submission
from lab.service.measure import fleet
from lab.store.database import get, migrate, transaction
from lab.store.models import ACTIVE, Job, Status
from lab.subjects.sandbox.confinement import isolation
from tests.servers import postgres_server, redis_server, running, wait_until

PROCESSES = 16
SHARDS_A_RUN = 200
# So large that each case is a shard.
CASES = [{"case": f"c{number}", "size": 10**6} for number in range(SHARDS_A_RUN)]
SUBJECT = f"""
echo '{{"type": "hello", "protocol": 1}}'
while read -r request; do
    case $request in
    *'"open"'*) echo '{{"type": "ready"}}' ;;
    *'"list"'*) echo '{json.dumps({"type": "cases", "cases": CASES})}' ;;
    *) echo '{{"type": "result", "status": "ok", "metrics": {{"code_size": 1}},' "${{request#*,}}" ;;
    esac
done
"""


def shards_a_second(scratch: Path) -> None:
    worker = [sys.executable, "-m", "workers", "--quiet", "worker", f"--concurrency={PROCESSES}"]
    with (
        postgres_server(durable=True) as postgres,
        redis_server() as redis,
        empty_lab(scratch / "home", database_url=postgres.new_database(), broker_url=redis.url),
    ):
        _set_up(scratch)
        with running(worker):
            wait_until(_has_worker, "the worker")
            _measure("warm-up", method="c?")
            busy = _busy_seconds()
            with timed() as seconds:
                _measure("measured")
            busy = _busy_seconds() - busy
    shards = 2 * SHARDS_A_RUN
    beside = f"{1000 * busy / shards:.0f} ms of the machine's CPU a shard; isolation: {isolation()}"
    row(f"Shards, with {PROCESSES} processes", shards / seconds.wall, "a second", least=50, beside=beside)


def _set_up(scratch: Path) -> None:
    script, files = scratch / "nothing.sh", scratch / "files"
    script.write_text(SUBJECT)
    files.mkdir()
    (files / "unread").write_text("unread")
    migrate()
    with transaction() as session:
        command = ["/bin/sh", str(script)]
        builds.register(session, builds.BuildRequest(subject="nothing", name="1", command=command))
    with transaction() as session:
        corpora.add(session, corpora.CorpusRequest("unread", [files], files=True))


def _has_worker() -> bool:
    with transaction() as session:
        return bool(fleet.live_workers(session))


def _measure(flag: str, method: str | None = None) -> None:
    request = submission.JobRequest(subject="nothing", corpora=["unread"], flags=[flag], method=method)
    with transaction() as session:
        job = submission.submit(session, request)
    while job.status in ACTIVE:
        time.sleep(0.1)
        with transaction() as session:
            job = get(session, Job, job.id)
    assert job.status is Status.DONE, job.error


def _busy_seconds() -> float:
    """Of all cores: the servers and the subjects count too."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")

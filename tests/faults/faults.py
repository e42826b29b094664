"""What can happen to a team's lab. Each is given the lab and a busy worker, and leaves all running again."""

import os
import signal
import time
from contextlib import suppress

from sqlalchemy import select

from lab.service.measure import broker
from lab.store.models import Shard, Status
from tests.faults.labs import BEAT, call
from tests.servers import wait_until

OUTAGE_SECONDS = 1.5  # Longer than a worker takes to renew its lease, so that each meets the outage.


def kill_a_worker(lab, worker):
    worker.kill()
    worker.start()


def kill_the_compiler(lab, worker):
    for compiler in worker.compilers():
        with suppress(ProcessLookupError):
            os.kill(compiler, signal.SIGKILL)


def restart_redis(lab, worker):
    with lab.redis.outage():
        time.sleep(OUTAGE_SECONDS)


def flush_redis(lab, worker):
    """Over and over, to catch messages on their way."""
    deadline = time.monotonic() + OUTAGE_SECONDS
    while time.monotonic() < deadline:
        lab.redis.flush()
        time.sleep(0.01)


def restart_postgresql(lab, worker):
    with lab.postgres.outage():
        time.sleep(OUTAGE_SECONDS)


def deliver_tasks_twice(lab, worker):
    """Messages carry nothing, so these are copies of all that were sent."""
    app = broker.application()
    for task in (broker.WORK, broker.SWEEP, broker.FIRE_SCHEDULES):
        for _ in range(10):
            app.send_task(task)


def freeze_a_worker_past_its_lease(lab, worker):
    held = select(Shard.id).filter_by(worker=worker.name, status=Status.RUNNING)
    worker.signal_all(signal.SIGSTOP)
    try:
        wait_until(lambda: not call(lambda session: session.scalar(held)), "its leases to be taken")
    finally:
        worker.signal_all(signal.SIGCONT)


def run_two_beats(lab, worker):
    """The second goes on for as long as the lab does."""
    second = lab.run("beat", BEAT)
    wait_until(lambda: "Sending due task" in second.log, "the second beat's first tick")


def restart_the_dashboard(lab, worker):
    lab.dashboard.close()
    lab.dashboard.start()


FAULTS = [
    kill_a_worker,
    kill_the_compiler,
    restart_redis,
    flush_redis,
    restart_postgresql,
    deliver_tasks_twice,
    freeze_a_worker_past_its_lease,
    restart_the_dashboard,
    run_two_beats,
]

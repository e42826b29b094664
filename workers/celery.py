"""The application, under the name that `celery -A workers` looks for."""

import logging
from typing import Any

from celery import Task, signals

from lab.service.measure import broker, fleet
from lab.service.nightly import schedules
from lab.service.ops import health, retention, sweeper
from lab.service.ops.worker import work_once
from lab.service.results.comparing import tune_collector
from lab.settings import settings
from lab.store.database import end_idle_transactions, transaction
from lab.subjects.protocol import standby
from workers.heartbeat import Heartbeat

SWEEP_SECONDS = min(settings().lease_seconds / 4, 5)
SCHEDULE_SECONDS = 10
TIDY_SECONDS = 600
# Comparing two large runs is the longest that a healthy worker leaves a transaction idle.
IDLE_SECONDS = 4 * settings().lease_seconds

app = broker.application()
app.steps["worker"].add(Heartbeat)
# A tick that waited for a free worker is dropped, since a newer one is behind it.
app.conf.beat_schedule = {
    task: {"task": task, "schedule": seconds, "options": {"expires": 120}}
    for task, seconds in (
        (broker.SWEEP, SWEEP_SECONDS),
        (broker.FIRE_SCHEDULES, SCHEDULE_SECONDS),
        (broker.TIDY, TIDY_SECONDS),
    )
}


def _keep_to_itself(sender: Any, **_: object) -> None:
    """Workers learn nothing from each other, and looking for neighbours delays each start by a second."""
    sender.options.update(without_mingle=True, without_gossip=True, without_heartbeat=True)


def _start_notifying(**_: object) -> None:
    from lab.service.triage import notifications  # Apprise is slow to import, and workers have no use for it.

    notifications.start()


def _refuse_unfit_database(**_: object) -> None:
    health.exit_unless_fit()


def _prepare(**_: object) -> None:
    tune_collector()
    end_idle_transactions(IDLE_SECONDS)
    for name in ("celery.worker.strategy", "celery.app.trace"):  # Two lines a tick would bury the rest.
        logging.getLogger(name).setLevel(logging.WARNING)


def _dismiss_subject(**_: object) -> None:
    standby.dismiss()


def work(task: Task) -> None:
    work_once(task.request.hostname)


def fire_schedules() -> None:
    with transaction() as session:
        fleet.record_beat(session)
    schedules.fire_due()


def _wake_the_next(sender: Task, **_: object) -> None:
    """A tick that was waiting counted as a message, so its slot was sent none."""
    if sender.name in (broker.FIRE_SCHEDULES, broker.TIDY):
        with transaction() as session:
            fleet.wake(session)


signals.worker_init.connect(_keep_to_itself)
signals.worker_init.connect(_prepare)
signals.worker_init.connect(_refuse_unfit_database)
signals.task_postrun.connect(_wake_the_next)
signals.worker_process_shutdown.connect(_dismiss_subject)
signals.beat_init.connect(_refuse_unfit_database)
signals.beat_init.connect(_start_notifying)
app.task(work, name=broker.WORK, bind=True)
app.task(sweeper.sweep, name=broker.SWEEP)
app.task(retention.tidy, name=broker.TIDY)
app.task(fire_schedules, name=broker.FIRE_SCHEDULES)

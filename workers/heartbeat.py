"""A worker tells the database that it is up."""

import logging
from typing import Any

from celery import bootsteps
from sqlalchemy.exc import DBAPIError

from lab.service.measure import fleet
from lab.store.database import transaction

log = logging.getLogger(__name__)


class Heartbeat(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Timer", "celery.worker.components:Pool")
    _timer: Any = None

    def start(self, worker: Any) -> None:
        self._beat(worker)
        self._timer = worker.timer.call_repeatedly(fleet.HEARTBEAT_SECONDS, self._beat, (worker,))

    def stop(self, worker: Any) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            with transaction() as session:
                fleet.leave(session, worker.hostname)

    terminate = stop

    def _beat(self, worker: Any) -> None:
        try:
            with transaction() as session:
                fleet.heartbeat(session, worker.hostname, worker.concurrency)
                fleet.wake(session)  # For work that was queued while no worker was up.
        except DBAPIError as error:
            log.warning("The database cannot be reached: %s", error.orig)

"""Gives a command a worker of its own, for as long as it waits for a lab that has none."""

import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sqlalchemy.exc import OperationalError

from lab.cli import programs
from lab.cli.supervisor import Program, supervised
from lab.service.measure import fleet, leases
from lab.service.ops import sweeper
from lab.service.records import transaction

SWEEP_SECONDS = 2

log = logging.getLogger(__name__)


@contextmanager
def when_needed() -> Iterator[None]:
    """Run one from the moment that the lab has no worker, until the block ends.

    That moment may come later, since the workers that are up may belong to another command.
    There is no beat, because a comparison should not set off a nightly.
    """
    ended = threading.Event()
    keeper = threading.Thread(target=_keep_work_going, args=[ended], daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join()


def _keep_work_going(ended: threading.Event) -> None:
    started = False
    with ExitStack() as own:
        while not ended.is_set():
            try:
                if not started and (started := _nobody_works()):
                    own.enter_context(_running())
                sweeper.sweep()
            except OperationalError as error:
                log.warning("The database cannot be reached: %s", error.orig)
            ended.wait(SWEEP_SECONDS)


def _nobody_works() -> bool:
    with transaction() as session:
        return not fleet.live_workers(session)


@contextmanager
def _running() -> Iterator[None]:
    """Celery takes seconds to stop in good order, so this worker is killed, and cleared up after."""
    command = programs.worker(programs.DEFAULT_SLOTS).command
    with (
        tempfile.TemporaryDirectory(prefix="lab-worker-", ignore_cleanup_errors=True) as scratch,
        supervised([Program("worker", ["env", f"TMPDIR={scratch}", *command])], gently=False),
    ):
        yield
    with transaction() as session:
        leases.release(session, programs.worker_name())  # It may have been busy with another command's job.
        fleet.leave(session, programs.worker_name())

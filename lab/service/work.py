"""What a worker does when it is woken: lease a shard, have the subject do it, and store the outcome."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from sqlalchemy.exc import OperationalError

from lab.service import builds, comparisons, fleet, leases, nights, runs
from lab.service.leases import Lease, LeaseLost
from lab.service.stages import Attempt
from lab.store.database import transaction
from lab.store.models import ACTIVE, Status
from lab.subjects import standby
from lab.subjects.process import SubjectError

T = TypeVar("T")

_OUTAGE_SECONDS = 120
_SHORT_SHARD_SECONDS = 10

log = logging.getLogger(__name__)


def work_once(worker: str) -> bool:
    """Whether there was a shard to do."""
    with transaction() as session:
        contents = [*builds.here(session).values()]
        lease = leases.claim(session, worker, fleet.SUBJECTS, contents, standby.run_id())
        if lease is None:
            return False
        name = leases.describe(session, lease)
    log.info("%s: started", name)
    run_goes_on = False
    try:
        run_goes_on = _attempt(lease, name)
    except LeaseLost:
        log.info("%s: the lease is gone, so the work is dropped", name)
    with transaction() as session:
        # A spare message hides the broker's delay. With long shards, it would hold up ticks.
        fleet.wake(session, spare=int(time.monotonic() - lease.taken_at < _SHORT_SHARD_SECONDS))
    if not run_goes_on:
        standby.dismiss()
        comparisons.settle_jobs_of(lease.run_id)
        nights.follow_up()
    return True


def _attempt(lease: Lease, name: str) -> bool:
    """Whether the shard was done, and its run has more."""
    try:
        attempt = Attempt(lease)
        output = _patiently(lambda: _perform(attempt, lease))
        run_goes_on = _patiently(lambda: _store(lease, output, attempt.cases_done))
        log.info("%s: done", name)
        return run_goes_on
    except LeaseLost:
        raise
    except SubjectError as error:
        log.info("%s: the subject failed: %r", name, str(error))
        with transaction() as session:
            leases.fail(session, lease, str(error))
    except Exception as error:
        log.exception("%s: failed", name)
        with transaction() as session:
            leases.give_back(session, lease, f"its worker raised {type(error).__name__}: {error}")
    return False


def _perform(attempt: Attempt, lease: Lease) -> object:
    with transaction() as session:
        shard = leases.shard(session, lease)
        if is_first := shard.run.status is Status.QUEUED:
            runs.mark_started(session, lease.run_id)
    if is_first:
        comparisons.settle_jobs_of(lease.run_id)
    return attempt.perform(shard)


def _store(lease: Lease, output: object, cases_done: int) -> bool:
    with transaction() as session:
        return leases.complete(session, lease, output, cases_done).status in ACTIVE


def _patiently(step: Callable[[], T]) -> T:
    """Wait for a database that is restarting, so that neither the work nor an attempt is lost."""
    for _ in range(_OUTAGE_SECONDS):
        with suppress(OperationalError):
            return step()
        time.sleep(1)
    return step()

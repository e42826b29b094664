"""What a worker does when it is woken: lease a shard, have the subject do it, and store the outcome."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from sqlalchemy.exc import OperationalError

from lab.service.jobs import driver
from lab.service.measure import fleet, leases, pipeline
from lab.service.measure.leases import Lease, LeaseLost
from lab.service.measure.stages import STAGES
from lab.service.measure.stages.stage import Attempt
from lab.service.nightly import nights
from lab.store.database import transaction
from lab.store.models import ACTIVE, Status
from lab.subjects.protocol import standby
from lab.subjects.sandbox.machine import MachineFault
from lab.subjects.sandbox.process import SubjectError

T = TypeVar("T")

_OUTAGE_SECONDS = 120
_SHORT_SHARD_SECONDS = 10

log = logging.getLogger(__name__)

_last_was_aside = False


def work_once(worker: str) -> bool:
    """Whether there was a shard to do. Readers get at most every other turn, so they cannot starve jobs."""
    global _last_was_aside
    if not fleet.may_work_here():
        return False
    offers = fleet.offered_here()
    with transaction() as session:
        lease = leases.claim(
            session, worker, offers, warm_run=standby.run_id(), asides_first=not _last_was_aside
        )
        _last_was_aside = lease is not None and lease.aside
        if lease is None:
            return False
        name = pipeline.describe(session, lease)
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
        driver.advance_jobs_of(lease.run_id)
        nights.follow_up()
    return True


def _attempt(lease: Lease, name: str) -> bool:
    """Whether the shard was done, and its run has more."""
    try:
        output, cases_done = _patiently(lambda: _perform(lease))
        run_goes_on = _patiently(lambda: _store(lease, output, cases_done))
        log.info("%s: done", name)
        return run_goes_on
    except LeaseLost:
        raise
    except SubjectError as error:
        log.info("%s: the subject failed: %r", name, str(error))
        how, cause = leases.fail, str(error)
    except MachineFault as fault:
        log.warning("%s: the machine failed: %s", name, fault)
        how, cause = leases.give_back, f"its worker's machine failed: {fault}."
    except Exception as error:
        log.exception("%s: failed", name)
        how, cause = leases.give_back, f"its worker raised {type(error).__name__}: {error}"
    with transaction() as session:
        pipeline.abandon(session, how, lease, cause)
    return False


def _perform(lease: Lease) -> tuple[object, int]:
    with transaction() as session:
        shard = leases.shard(session, lease)
        if is_first := shard.run.status is Status.QUEUED:
            pipeline.mark_started(session, lease.run_id)
    if is_first:
        driver.advance_jobs_of(lease.run_id)
    attempt = Attempt(lease, shard)
    return STAGES[lease.stage].perform(attempt), attempt.cases_done


def _store(lease: Lease, output: object, cases_done: int) -> bool:
    with transaction() as session:
        return pipeline.complete(session, lease, output, cases_done).status in ACTIVE


def _patiently(step: Callable[[], T]) -> T:
    """Wait for a database that is restarting, so that neither the work nor an attempt is lost."""
    for _ in range(_OUTAGE_SECONDS):
        with suppress(OperationalError):
            return step()
        time.sleep(1)
    return step()

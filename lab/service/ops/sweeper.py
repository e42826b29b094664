"""Whatever a dead worker or a lost message left undone is found here, from the database alone."""

import logging
from contextlib import suppress

from sqlalchemy import select

from lab.service.jobs import driver
from lab.service.measure import fleet, leases, pipeline
from lab.service.nightly import nights
from lab.store.database import transaction
from lab.store.models import ACTIVE, Job

log = logging.getLogger(__name__)


def sweep() -> None:
    """Safe to call at any time, and from many processes at once."""
    with transaction() as session:
        expired = leases.expired(session)
        unfinished = session.scalars(select(Job.id).where(Job.status.in_(ACTIVE)).order_by(Job.id)).all()
    for lease, worker in expired:
        with suppress(leases.LeaseLost), transaction() as session:
            name, cause = pipeline.describe(session, lease), f"the worker {worker} died or stopped answering."
            pipeline.abandon(session, leases.take_back, lease, cause)
            log.warning("%s: %s", name, cause)
    with transaction() as session:
        fleet.wake(session)
    for job_id in unfinished:
        try:
            with transaction() as session:
                driver.advance(session, job_id)
        except Exception:  # One job that cannot be compared must not hold up those behind it.
            log.exception("job=%d: it cannot be brought up to date", job_id)
    nights.follow_up()

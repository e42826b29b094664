"""Whatever a dead worker or a lost message left undone is found here, from the database alone."""

from contextlib import suppress

from sqlalchemy import select

from lab.service import comparisons, explanations, fleet, leases, nights
from lab.store.database import transaction
from lab.store.models import ACTIVE, Job


def sweep() -> None:
    """Safe to call at any time, and from many processes at once."""
    with transaction() as session:
        expired = leases.expired(session)
        unfinished = session.scalars(select(Job.id).where(Job.status.in_(ACTIVE)).order_by(Job.id)).all()
    for lease, worker in expired:
        with suppress(leases.LeaseLost), transaction() as session:
            leases.give_back(session, lease, f"the worker {worker} died or stopped answering.")
    with transaction() as session:
        explanations.take_back_expired(session)
        fleet.wake(session)
    for job_id in unfinished:
        with transaction() as session:
            comparisons.settle(session, job_id)
    nights.follow_up()

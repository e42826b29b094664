"""Tell people of each alert that a schedule raises, through Apprise.

The scheduler's process does this, with a thread for each endpoint. So a dead endpoint holds up neither a
worker nor another endpoint, and the URLs, which hold secrets, are not needed where patches run.
"""

import logging
import time
from datetime import datetime, timedelta
from hashlib import sha256
from threading import Thread

from apprise import Apprise, NotifyFormat, NotifyType
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.service.results import comparisons
from lab.service.triage.alerts import UNRESOLVED
from lab.settings import settings
from lab.store.columns import utcnow
from lab.store.database import get, transaction, upsert
from lab.store.models import ACTIVE, Alert, Delivery, Job, Status
from lab.wording import gaps

POLL_SECONDS = 5
# An alert is told only once, so it waits this long for its culprit.
WAIT_FOR_CAUSE = timedelta(minutes=15)
RETRY_AFTER = timedelta(minutes=10)
# Also keeps an endpoint that is added later from hearing of every old alert.
GIVE_UP_AFTER = timedelta(days=1)
_GAPS = 10  # The headline counts them all.

log = logging.getLogger(__name__)


class Endpoint:
    def __init__(self, url: str, number: int) -> None:
        self._name = f"URL {number} of LAB_NOTIFY_URLS"
        self._hash = sha256(url.encode()).hexdigest()
        self._apprise = Apprise()
        if not self._apprise.add(url):
            raise LabError(f"{self._name} is not one that Apprise can send to.")

    def deliver(self, now: datetime | None = None) -> None:
        """Send what is due. Safe to call from many processes at once."""
        now = now or utcnow()
        with transaction() as session:
            due = self._due(session, now)
        for alert_id in due:
            with transaction() as session:
                delivery_id = self._claim(session, alert_id, now)
                title, body = _message(get(session, Alert, alert_id))
            if delivery_id is None:
                continue
            if self._apprise.notify(body, title, NotifyType.FAILURE, body_format=NotifyFormat.TEXT):
                with transaction() as session:
                    get(session, Delivery, delivery_id).retry_at = None
            else:
                log.warning("Alert %d did not reach %s, and will be sent again.", alert_id, self._name)

    def deliver_for_ever(self) -> None:
        while True:
            try:
                self.deliver()
            except Exception:  # Such as a database that is restarting. The thread must outlive it.
                log.exception("Cannot notify %s", self._name)
            time.sleep(POLL_SECONDS)

    def _due(self, session: Session, now: datetime) -> list[int]:
        waiting = Delivery.retry_at.is_(None) | (Delivery.retry_at > now)
        not_due = select(Delivery.alert_id).where(Delivery.endpoint_hash == self._hash, waiting)
        raised = func.coalesce(Job.finished_at, Alert.created_at)
        scheduled = func.coalesce(Alert.schedule_id, Job.schedule_id).is_not(None)
        untold = (
            select(Alert, raised > now - WAIT_FOR_CAUSE)
            .outerjoin(Alert.job)
            .where(Alert.state.in_(UNRESOLVED), scheduled, Alert.id.not_in(not_due))
            .where(raised > now - GIVE_UP_AFTER)
        )
        found = session.execute(untold.order_by(Alert.id)).all()
        return [alert.id for alert, may_wait in found if not (may_wait and _is_awaited(alert))]

    def _claim(self, session: Session, alert_id: int, now: datetime) -> int | None:
        later = now + RETRY_AFTER
        first = upsert(session, Delivery).values(
            alert_id=alert_id, endpoint_hash=self._hash, attempts=1, retry_at=later
        )
        claim = first.on_conflict_do_update(
            index_elements=["alert_id", "endpoint_hash"],
            set_={"attempts": Delivery.attempts + 1, "retry_at": later},
            where=Delivery.retry_at <= now,
        )
        return session.scalar(claim.returning(Delivery.id))


def endpoints() -> list[Endpoint]:
    return [Endpoint(url, number) for number, url in enumerate(settings().notify_urls.split(), 1)]


def start() -> None:
    """A wrong URL costs only itself."""
    for number, url in enumerate(settings().notify_urls.split(), 1):
        try:
            Thread(target=Endpoint(url, number).deliver_for_ever, daemon=True).start()
        except LabError as error:
            log.error("%s It is left out.", error)


def _is_awaited(alert: Alert) -> bool:
    """Whether its night, or the bisection that follows, may yet have more to say."""
    night = alert.job
    if night is None or night.history is None:
        return False
    unexamined = night.status in ACTIVE or (night.status is not Status.CANCELLED and not night.followed_up)
    return unexamined or (alert.cause is not None and alert.culprits is None)


def _message(alert: Alert) -> tuple[str, str]:
    lines, job = [*filter(None, [alert.headline, alert.cause])], alert.job
    if job:
        lines.append(comparisons.checked(job))
        summary = comparisons.job_summary(job)
        lines += map(gaps.describe, summary.gaps[:_GAPS] if summary else ())
        lines.append(f"{job.patch.label} against {job.baseline.label}")
    if url := settings().url:
        lines.append(f"{url}/jobs/{job.id}" if job else f"{url}/alerts")
    return f"jitlab: {job.title if job else 'a schedule could not run'}", "\n".join(lines)

"""The lab's state as Prometheus metrics. They are read from the database, so every dashboard agrees."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import TypeVar

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from lab.service.ops.status import status
from lab.store.columns import utcnow
from lab.store.models import Alert, AlertState, Job, Status
from lab.subjects.sandbox.confinement import Isolation

K = TypeVar("K", bound=str)


def exposition(session: Session) -> bytes:
    return generate_latest(_Lab(session))


class _Lab(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        now = status(self._session)
        workers = {how: sum(worker.isolation == how for worker in now.workers) for how in Isolation}
        shards = {Status.QUEUED: now.shards_queued, Status.RUNNING: now.shards_running}
        jobs = dict.fromkeys(Status, 0) | self._counts(Job.status)
        alerts = dict.fromkeys(AlertState, 0) | self._counts(Alert.state)
        yield _by("isolation", "lab_workers", "Workers that are up.", workers)
        yield _by("status", "lab_shards", "Shards of unfinished runs.", shards)
        yield _by("status", "lab_jobs", "Jobs.", jobs)
        yield _by("state", "lab_alerts", "Alerts.", alerts)
        yield GaugeMetricFamily(
            "lab_slots", "Shards that can run at once.", sum(w.slots for w in now.workers)
        )
        oldest = _age(now.oldest_job_at) if now.oldest_job_at else 0
        yield GaugeMetricFamily("lab_oldest_job_seconds", "The age of the oldest unfinished job.", oldest)
        if now.last_beat:
            yield GaugeMetricFamily("lab_beat_age_seconds", "Time since the last beat.", _age(now.last_beat))

    def _counts(self, column: InstrumentedAttribute[K]) -> dict[K, int]:
        return dict(iter(self._session.execute(select(column, func.count()).group_by(column))))


def _by(label: str, name: str, description: str, counts: Mapping[K, int]) -> Metric:
    family = GaugeMetricFamily(name, description, labels=[label])
    for key, count in counts.items():
        family.add_metric([str(key)], count)
    return family


def _age(moment: datetime) -> float:
    return (utcnow() - moment).total_seconds()

"""Whether the lab itself is well."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.service import fleet
from lab.store.columns import utcnow
from lab.store.models import ACTIVE, Job, Status, Worker

# A tick waits for a free worker, so on a busy lab it is late by as long as a shard takes.
BEAT_SILENCE = timedelta(minutes=10)


@dataclass(frozen=True)
class LabStatus:
    workers: Sequence[Worker]
    queue: Sequence[Job]  # Unfinished jobs, in the order in which workers take them.
    shards_queued: int
    shards_running: int
    last_beat: datetime | None

    @property
    def oldest_job_at(self) -> datetime | None:
        return min((job.created_at for job in self.queue), default=None)

    @property
    def problems(self) -> list[str]:
        if not self.workers:
            return ["No worker is up, so jobs wait and schedules do not fire."]
        if self.last_beat and utcnow() - self.last_beat > BEAT_SILENCE:
            return ["The scheduler has gone silent, so schedules do not fire."]
        return []


def status(session: Session) -> LabStatus:
    unfinished = select(Job).where(Job.status.in_(ACTIVE)).order_by(Job.priority.desc(), Job.id)
    return LabStatus(
        workers=fleet.live_workers(session),
        queue=session.scalars(unfinished).all(),
        shards_queued=fleet.shard_count(session, Status.QUEUED),
        shards_running=fleet.shard_count(session, Status.RUNNING),
        last_beat=fleet.last_beat(session),
    )

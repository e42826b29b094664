"""Whether the lab itself is well."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from lab.service.jobs import lists
from lab.service.measure import fleet
from lab.store.columns import utcnow
from lab.store.models import Job, Status, Worker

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
        if not any(worker.slots for worker in self.workers):
            return ["No worker takes jobs: LAB_REQUIRE_SANDBOX is set, and none has a sandbox."]
        if self.last_beat and utcnow() - self.last_beat > BEAT_SILENCE:
            return ["The scheduler has gone silent, so schedules do not fire."]
        return []


def status(session: Session) -> LabStatus:
    return LabStatus(
        workers=fleet.live_workers(session),
        queue=lists.unfinished(session),
        shards_queued=fleet.shard_count(session, Status.QUEUED),
        shards_running=fleet.shard_count(session, Status.RUNNING),
        last_beat=fleet.last_beat(session),
    )

"""For monitoring."""

from datetime import datetime

from apiflask import APIBlueprint
from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from lab.service.ops import monitoring
from lab.service.ops.health import workers_up
from lab.service.ops.status import LabStatus, status
from lab.subjects.sandbox.confinement import Isolation
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_status", __name__, tag="Status")


class Health(schemas.Output):
    workers: int


class Worker(schemas.Output):
    name: str
    slots: int
    subjects: list[str]
    isolation: Isolation
    seen_at: datetime


class Status(schemas.Output):
    problems: list[str]
    workers: list[Worker]
    queue: list[schemas.Job]
    shards_queued: int
    shards_running: int
    oldest_job_at: datetime | None
    last_beat: datetime | None


@api.get("/health")
@needs(None)
@api.output(Health)
def health() -> Health:
    """Answer 200 if the database can be read, and else 503 within 5 seconds. It never needs a token."""
    return Health(workers=len(workers_up()))


@api.get("/status")
@api.output(Status)
def full_status() -> LabStatus:
    """Get the workers, the queue and the last beat."""
    return status(db())


@api.get("/metrics")
@api.doc(responses=schemas.file_response("Prometheus's text format.", "text/plain"))
def metrics() -> Response:
    """Get the lab's own state, for Prometheus."""
    return Response(monitoring.exposition(db()), content_type=CONTENT_TYPE_PLAIN_0_0_4)

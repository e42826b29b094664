"""Nightly runs."""

from collections.abc import Sequence
from datetime import datetime

from apiflask import APIBlueprint, EmptySchema
from pydantic import ConfigDict

from lab.service import records
from lab.service.jobs import reports
from lab.service.nightly import schedules
from lab.service.nightly.schedules import ScheduleRequest
from lab.service.records import Role
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.api.jobs import committed_report
from lab.web.database import db

api = APIBlueprint("api_schedules", __name__, tag="Schedules")


class Schedule(ScheduleRequest):
    model_config = ConfigDict(from_attributes=True)

    id: int
    due_at: datetime


@api.get("/schedules")
@api.output(schemas.many(Schedule))
def every() -> Sequence[records.Schedule]:
    """List the schedules."""
    return schedules.every(db())


@api.post("/schedules")
@needs(Role.ADMIN)
@api.input(schedules.NewSchedule, arg_name="wanted")
@api.output(Schedule, status_code=201)
def create(wanted: schedules.NewSchedule) -> records.Schedule:
    """Create a schedule. For admins."""
    schedule = schedules.save(db(), wanted)
    db().commit()
    return schedule


@api.put("/schedules/<int:schedule_id>")
@needs(Role.ADMIN)
@api.input(ScheduleRequest, arg_name="wanted")
@api.output(Schedule)
def replace(schedule_id: int, wanted: ScheduleRequest) -> records.Schedule:
    """Replace a schedule. For admins."""
    schedule = schedules.save(db(), wanted, schedule_id)
    db().commit()
    return schedule


@api.delete("/schedules/<int:schedule_id>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def delete(schedule_id: int) -> None:
    """Delete a schedule, and keep its history. For admins."""
    schedules.delete(db(), schedule_id)
    db().commit()


@api.post("/schedules/<int:schedule_id>/run")
@api.output(reports.Report, status_code=201)
def run(schedule_id: int) -> reports.Report:
    """Run a schedule now, as an extra night."""
    return committed_report(schedules.run_now(db(), schedule_id))

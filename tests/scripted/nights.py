"""Commits to the scripted compiler, the nights that measure them, and the alerts that those leave."""

from lab.service.nightly import nights, schedules
from lab.service.triage import alerts

SIZE = "size * tuning.EXPANSION"


def night(lab, schedule=1):
    job = lab.call(schedules.run_now, schedule).id
    nights.follow_up()
    lab.work()
    return lab.report(job)


def commit(checkout, old, new, file="tuning.py"):
    checkout.edit(old, new, file)
    return checkout.commit(f"Make it {new}")


def harmless(checkout):
    return commit(checkout, "GREETING =", "# A remark.\nGREETING =")


def the_alert(lab):
    [alert] = lab.call(alerts.recent).items
    return alert


def states(lab):
    """Of all alerts, oldest first."""
    return [alert.state for alert in reversed(lab.call(alerts.recent).items)]
